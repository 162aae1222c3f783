"""Revisions of a corpus, against a plain list that holds a full copy of each."""

import io
import shutil
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from strategies import read_text, saved, tabbed

import srldb
from srldb.store.database import Database


def block(number, label):
    return f"# sent_id = s{number}\n" + tabbed(
        f"1 Cats{number} cat NOUN NNS _ 2 nsubj _ _ _ {label}", "2 sleep sleep VERB VBP _ 0 root _ _ sleep.01 V"
    )


def text_of(content):
    return "".join(block(*each) for each in content.items())


def exported(store, corpus):
    store.export_corpus(corpus, stream := io.StringIO())
    return stream.getvalue()


contents = st.dictionaries(st.integers(1, 4), st.sampled_from(["A0", "A1", "_"]), min_size=1)
steps = st.tuples(st.sampled_from(["update", "replace", "append"]), contents) | st.tuples(
    st.sampled_from(["revert", "remove"]), st.integers(0, 9)
)


@pytest.fixture(scope="module")
def first_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "c.conllu").write_text(text_of({1: "A0", 2: "A0"}))
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(folder / "c.conllu")
    return store.path


@pytest.fixture
def first(store, first_file):
    shutil.copy(first_file, store.path)
    return store


@settings(max_examples=5)
@given(st.lists(steps, min_size=4, max_size=7))
@example([("update", {2: "A1"}), ("replace", {3: "_", 2: "A0"}), ("remove", 1), ("revert", 0), ("update", {2: "A1"})])
@pytest.mark.slow
def test_every_revision_exports_as_it_did_when_it_was_newest(first, first_file, steps):
    shutil.copy(first_file, first.path)
    history, uids, unused = {1: {1: "A0", 2: "A0"}}, {}, count(5)
    for action, value in steps:
        newest = max(history)
        content = history[newest]
        if action in ("revert", "remove"):
            revision = sorted(history)[value % len(history)]
            if action == "revert":
                first.revert_corpus(f"c:{revision}")
                content = history[revision]
            elif revision != newest:
                first.remove_corpus(f"c:{revision}")
                del history[revision]
        else:
            value = {next(unused): label for label in value.values()} if action == "append" else value
            first.import_corpus(saved(text_of(value)), "c", format="up1", **{action: True})
            content = value if action == "replace" else content | value
        if list(content.items()) != list(history[newest].items()):
            history[newest + 1] = content

    assert [row.revision for row in first.corpus_history("c")] == sorted(history)
    for revision, content in history.items():
        assert exported(first, f"c:{revision}") == text_of(content)
        assert all(uids.setdefault(each.sent_id, each.uid) == each.uid for each in first.sentences(f"c:{revision}"))
    fresh = first.import_corpus(saved(text_of(history[max(history)])), "fresh", format="up1")
    assert first.corpus("c").fingerprint == fresh.fingerprint
    assert first.check().problems == []


def test_a_revision_stores_only_what_it_changes_and_the_views_show_the_newest(first):
    def entries():
        with Database(first.path).reading() as session:
            return session.contents()["stored_entries"][0]

    first.update_corpus("c", read_text(block(2, "A1")))
    first.revert_corpus("c:1")
    first.update_corpus("c", read_text(block(2, "A1")))
    assert entries() == 3
    assert first.sql("SELECT corpus, sentence, label FROM arguments ORDER BY ALL") == [("c", 1, "A0"), ("c", 2, "A1")]
    first.compact()
    assert exported(first, "c:3") == text_of({1: "A0", 2: "A0"})
    first.remove_corpus("c")
    assert entries() == 0 and first.sql("FROM revisions") == first.sql("FROM edits") == []


def test_history_and_diff_say_who_changed_what(first, cli):
    saved(block(2, "A1") + block(3, "A0"), "fixes.conllu")
    done = cli("import", "fixes.conllu", "--name", "c", "--update", "--message", "Themes", "--author", "Ann")
    assert "c:2: 1 sentence changed, 1 sentence added" in done.err
    assert first.sql("SELECT revision, author, message, sentences FROM revisions WHERE revision = 2") == [
        (2, "Ann", "Themes", 3)
    ]
    assert first.sql("SELECT revision, sent_id, predicate, kind, before, after FROM edits ORDER BY sent_id") == [
        (2, "s2", 2, "label", "A0", "A1"),
        (2, "s3", None, "sentence_added", None, "Cats3 sleep"),
    ]
    assert [row["message"] for row in cli("corpus", "history", "c", "--json").json] == ["Import c.conllu", "Themes"]
    assert "sleep@2: label A0 -> A1 [Cats2]" in cli("corpus", "diff", "c").out
    assert cli("corpus", "diff", "c", "c:1", "--json").json["counts"] == {"label": 1, "sentence_removed": 1}
    assert "nothing changed" in cli("import", "fixes.conllu", "--name", "c", "--update").err
    assert cli("corpus", "revert", "c:1", "--json").json
    assert first.corpus("c").revision == 3 and first.diff_corpora("c:1", "c").edits == []


def test_a_uid_finds_its_sentence_after_the_sent_id_changed(first):
    _, stored = first.sentences("c")
    first.update_corpus("c", [replace(stored, comments=["# sent_id = renamed"])])
    assert [(each.sent_id, each.uid == stored.uid) for each in first.sentences("c")] == [
        ("s1", False),
        ("renamed", True),
    ]


def test_corrections_based_on_an_older_revision_overwrite_nothing(first):
    first.update_corpus("c", read_text(block(2, "A1")))
    with pytest.raises(srldb.ConflictError) as raised:
        first.update_corpus("c", read_text(block(1, "A1") + block(2, "_")), based_on=1)
    assert list(raised.value.uids) == [list(first.sentences("c"))[1].uid] and first.corpus("c").revision == 2
    assert first.update_corpus("c", read_text(block(1, "A1")), based_on=1).revision == 3


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c", block(1, "A1") + block(1, "_"), "not the only correction of sentence 1"),
        ("c:1", block(1, "A1"), "earlier revision"),
        ("d", block(1, "A1"), "no corpus 'd'"),
    ],
)
def test_an_update_that_is_unclear_is_refused(first, name, text, message):
    first.update_corpus("c", read_text(block(2, "A1")))
    with pytest.raises(srldb.SrldbError, match=message):
        first.update_corpus(name, read_text(text))
    assert first.corpus("c").revision == 2


def provenance(store, corpus):
    return dict(store.sql("SELECT uid, provenance FROM sentences WHERE corpus = ? ORDER BY sentence", [corpus]))


def test_provenance_follows_each_sentence_round_the_loop(trained):
    trained.export_corpus("sample-dev", "plain.conllu", "conllu")
    trained.import_corpus("plain.conllu", "mine")
    assert set(provenance(trained, "mine").values()) == {"unlabelled"}
    assert set(provenance(trained, "sample").values()) == {"checked"}

    trained.parse("mine", "m", save_as="mine", update=True, jobs=1)
    assert set(provenance(trained, "mine").values()) == {"model:m:1"}
    one, two, three, *_ = trained.sentences("mine")
    updated = trained.update_corpus("mine", [replace(one, predicates=one.predicates[1:]), two])
    assert (updated.changed, updated.unchanged) == (1, 1)
    assert trained.update_corpus("mine", [three], checked=True).marked_checked == 1
    expected = provenance(trained, "mine")
    assert list(expected.values())[:4] == ["checked", "model:m:1", "checked", "model:m:1"]

    trained.parse("plain.conllu", "m", save_as="mine", update=True, jobs=1)
    assert provenance(trained, "mine") == expected
    assert len(next(trained.sentences("mine")).predicates) == len(one.predicates) - 1

    trained.subset_corpus("mine", "part", "sentence <= 3")
    assert provenance(trained, "part") == dict(list(expected.items())[:3])
    trained.split_corpus("mine", dev=0.5, test=0, seed=1)
    assert provenance(trained, "mine-train") | provenance(trained, "mine-dev") == expected
    assert trained.check().problems == []
