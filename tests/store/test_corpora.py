import shutil
from pathlib import Path

import pytest
from strategies import TEXTS, numbered, saved

import srldb


@pytest.fixture(scope="module")
def filled_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    srldb.open(folder / "srl.duckdb").import_corpus(saved(numbered(1, 40), folder / "first.txt"), "c", language="en")
    return folder


@pytest.fixture
def filled(store, filled_folder):
    """The store with the corpus c, and the file first.txt that it came from."""
    shutil.copytree(filled_folder, ".", dirs_exist_ok=True)
    return store


def names(store):
    return [corpus.name for corpus in store.corpora()]


def members(store, corpus):
    return [int(sentence.forms[0].removeprefix("Cats")) for sentence in store.sentences(corpus)]


def test_the_same_content_changes_nothing_however_it_was_saved(filled):
    before = filled.corpus("c")
    file = saved("\ufeff" + numbered(1, 40).replace("\n", "\t\r\n"))
    for options in ({}, {"replace": True}, {"append": True}):
        assert filled.import_corpus(file, "c", **options) == before
    assert filled.corpora() == [before]


def test_spaces_at_the_ends_of_lines_are_no_content(filled):
    text = "# sent_id = 1\n" + TEXTS["conllu"]
    plain = filled.import_corpus(saved(text), "plain")
    assert filled.import_corpus(saved(text.replace("\n", " \n")), "plain") == plain


def test_the_same_content_under_a_new_name_is_a_new_corpus(filled):
    assert filled.import_corpus("first.txt").fingerprint == filled.corpus("c").fingerprint
    assert names(filled) == ["c", "first"]


@pytest.mark.parametrize(("old", "new"), [("A1", "A2"), ("try.01", "try.02"), ("xcomp", "obj"), ("NOUN", "X")])
def test_other_content_under_a_taken_name_is_refused(filled, old, new):
    before = filled.corpora()
    with pytest.raises(srldb.SrldbError, match="--replace or another name"):
        filled.import_corpus(saved(numbered(1, 40).replace(old, new, 1)), "c")
    assert filled.corpora() == before


def test_the_views_leave_out_replaced_content_that_no_run_needs(filled):
    assert filled.import_corpus(saved(numbered(7, 8)), "c", replace=True).language == "en"
    assert (names(filled), members(filled, "c")) == (["c"], [7, 8])
    assert filled.sql("SELECT count(*) FROM tokens") == [(6,)]
    assert members(filled, "c:1") == list(range(1, 41))


def test_appending_gives_the_corpus_of_the_files_together(filled):
    appended = filled.import_corpus(saved(numbered(41, 42)), "c", append=True)
    assert members(filled, "c") == list(range(1, 43))
    assert appended.fingerprint == filled.import_corpus(["first.txt", "corpus.txt"], "both").fingerprint


def test_one_corpus_has_one_format(filled):
    with pytest.raises(srldb.SrldbError, match="conll09, and the corpus is up1"):
        filled.import_corpus(saved(TEXTS["conll09"]), "c", append=True)
    assert filled.corpus("c").sentences == 40


def test_a_faulty_file_stores_nothing(filled):
    before = filled.path.read_bytes()
    with pytest.raises(srldb.FormatError):
        filled.import_corpus(["first.txt", saved(numbered(1, 2) + "1\tcut")], "c", replace=True)
    assert filled.path.read_bytes() == before


@pytest.mark.parametrize("option", ["replace", "append"])
def test_earlier_content_stays_while_a_run_needs_it(filled, option):
    filled.save_score("first.txt", saved(numbered(1, 40).replace("A1", "A2", 1)))
    filled.import_corpus(saved(numbered(50, 51)), "c", **{option: True})
    assert (names(filled), filled.corpus().name) == (["c", "c:1"], "c")
    assert filled.sql("SELECT corpus, text FROM errors") == [("c:1", "Cats1 try sleeping")]
    assert members(filled, "c:1") == list(range(1, 41))


def test_removing_a_corpus_with_runs_needs_force(trained):
    with pytest.raises(srldb.SrldbError, match=r"run 1.*--force"):
        trained.remove_corpus("sample-dev")
    assert "sample-dev" in names(trained)
    trained.remove_corpus("sample-dev", force=True)
    assert names(trained) == ["sample", "sample-train"]
    assert trained.sql("SELECT (SELECT count(*) FROM stored_runs), count(*) FROM stored_outcomes") == [(0, 0)]
    assert trained.sql("SELECT model FROM models") == [("m",)]


@pytest.mark.parametrize("name", ["", " ", "c:1"])
def test_a_name_cannot_be_empty_or_look_like_earlier_content(store, name):
    with pytest.raises(srldb.SrldbError, match="cannot name a corpus"):
        store.import_corpus(saved(TEXTS["conllu"]), name)


def test_a_split_is_a_partition_that_holds_as_the_corpus_grows(filled):
    def parts(**options):
        return [members(filled, part.name) for part in filled.split_corpus("c", dev=0.2, test=0.2, **options)]

    before = parts()
    assert sorted(number for part in before for number in part) == list(range(1, 41))
    filled.import_corpus(saved(numbered(41, 400)), "c", append=True)
    after = parts(replace=True)
    assert [[number for number in part if number <= 40] for part in after] == before
    assert [len(part) for part in after] == pytest.approx([240, 80, 80], abs=25)
    assert parts(replace=True, seed=1) != after


def test_duplicates_fall_in_one_part(store):
    store.import_corpus(saved(numbered(1, 30) * 2), "c")
    train, dev = (set(members(store, part.name)) for part in store.split_corpus("c", dev=0.5, test=0))
    assert not train & dev


def test_a_split_lands_whole_or_not_at_all(filled):
    filled.import_corpus("first.txt", "c-test")
    with pytest.raises(srldb.SrldbError, match="'c-test' exists"):
        filled.split_corpus("c", dev=0.2, test=0.2)
    assert names(filled) == ["c", "c-test"]


def test_a_part_left_from_an_earlier_split_gets_a_warning(filled, caplog):
    filled.split_corpus("c", dev=0.2, test=0.2)
    filled.split_corpus("c", dev=0.2, test=0, replace=True)
    assert set(members(filled, "c-test")) < set(members(filled, "c-train"))
    assert "'c-test' was not created by this split" in caplog.text


@pytest.mark.parametrize(
    ("dev", "test", "message"), [(0.5, 0.5, "fractions"), (0, 0, "fractions"), (1e-9, 0, "dev part")]
)
def test_impossible_shares_are_refused(filled, dev, test, message):
    with pytest.raises(srldb.SrldbError, match=message):
        filled.split_corpus("c", dev=dev, test=test)


def test_a_subset_holds_the_sentences_of_its_own_corpus_that_meet_the_condition(filled):
    filled.import_corpus(saved(numbered(30, 39)), "other")
    assert filled.subset_corpus("c", "s", "text LIKE 'Cats4%' OR text LIKE 'Cats39%' -- two kinds").language == "en"
    assert members(filled, "s") == [4, 39, 40]


@pytest.mark.parametrize(("where", "message"), [("false", "No sentence"), ("txt = ''", "txt"), ("1 +", "faulty")])
def test_a_useless_condition_stores_nothing(filled, where, message):
    with pytest.raises(srldb.SrldbError, match=message):
        filled.subset_corpus("c", "s", where)
    assert names(filled) == ["c"]


def test_statistics_count_labels_and_composite_classes(store):
    store.import_corpus(saved(TEXTS["conll09"] + TEXTS["conll09"].replace("A1", "A0|A1").replace("A0\n", "_\n")))
    found = store.corpus_statistics()
    assert (found["labels"], found["predicate_pos"]) == ({"A0": 4, "A1": 2}, {"VBG": 2, "VBP": 2})
    assert (found["argument_labels"], found["argument_classes"], found["empty_propositions"]) == (2, 3, 1)
    assert (found["senses"], found["tokens_per_sentence"], found["arguments_per_predicate"]) == (2, 3, 1.5)


def test_an_export_never_overwrites_the_store(filled):
    Path("link").symlink_to(filled.path)
    with pytest.raises(srldb.SrldbError, match="the store itself"):
        filled.export_corpus("c", "link")
    assert names(filled) == ["c"]


def test_a_repeated_sent_id_is_warned_of(store, caplog):
    store.import_corpus(saved("# sent_id = a\n" + numbered(1, 1)), "c")
    store.import_corpus(saved("# sent_id = b\n" + numbered(2, 2)), "c", append=True)
    assert not caplog.records
    store.import_corpus(saved("# sent_id = a\n" + numbered(3, 3)), "c", append=True)
    assert "sentences 1 and 3 are both 'a'" in caplog.text


@pytest.mark.parametrize("exists", [True, False])
def test_two_appends_at_once_both_land(store, exists, monkeypatch):
    if exists:
        store.import_corpus(saved(numbered(1, 1)), "c")
    writing = store._database.writing

    def after_another_append(**options):
        monkeypatch.undo()
        srldb.open(store.path).import_corpus(saved(numbered(2, 2), store.path.with_name("other.txt")), "c", append=True)
        return writing(**options)

    mine = list(srldb.read(saved(numbered(3, 3))))
    monkeypatch.setattr(store._database, "writing", after_another_append)
    store.add_corpus(mine, "c", append=True)
    assert [each.forms[0] for each in store.sentences("c")] == ["Cats1", "Cats2", "Cats3"][not exists :]


def test_sentences_with_and_without_trees_are_not_mixed(store):
    Path("bare.conllu").write_text("1\tHello" + "\t_" * 8 + "\n")
    Path("parsed.conllu").write_text("1\tHello\t_\t_\t_\t_\t0\troot\t_\t_\n")
    with pytest.raises(srldb.SrldbError, match=r"bare\.conllu, line 1: this sentence has no dependency tree"):
        store.import_corpus(["parsed.conllu", "bare.conllu"])
    store.import_corpus("bare.conllu")
    with pytest.raises(srldb.SrldbError, match="has a dependency tree, unlike"):
        store.import_corpus("parsed.conllu", "bare", append=True)
    assert [corpus.sentences for corpus in store.corpora()] == [1]
