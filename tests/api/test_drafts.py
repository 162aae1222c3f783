from dataclasses import replace

import pytest

import srldb
from srldb.corpus.drafts import Draft, Phrase, Proposition
from srldb.sample import SAMPLE

LABELS = "SELECT predicate, sense, label, span_first, span_last FROM phrases WHERE corpus = ? AND sentence = 1"


@pytest.fixture
def small(store):
    store.add_corpus(list(srldb.read(SAMPLE))[:3], "c")
    return store


def draft(store, id, label="ARG4", corpus="c", number=1, span=(1, 1), sense="new.01"):
    """Return a draft whose only predicate is the third word, with one argument."""
    (stored,) = store.sentences(corpus, [number])
    return replace(Draft.of(id, stored, stored), propositions=[Proposition(3, sense, (3, 3), [Phrase(label, span)])])


@pytest.mark.parametrize("format", ["conllu", "up1", "up2", "conll09", "conll2012"])
@pytest.mark.slow
def test_a_commit_stores_the_changes_that_were_shown_in_any_format(small, format):
    small.export_corpus("c", "c.txt", format)
    small.import_corpus("c.txt", "other")
    small.save_draft("other", draft(small, "a", corpus="other", span=(1, 2)))
    (shown,) = small.review_drafts("other")
    assert small.commit_drafts("other", message="Mend").revision == 2
    assert small.sql(LABELS, ["other"]) == [(3, "new.01", "ARG4", 1, 2)]
    stored = small.sql("SELECT kind, before, after FROM edits WHERE corpus = 'other' AND predicate IS NOT NULL")
    assert sorted(stored, key=str) == sorted(((each.kind, each.before, each.after) for each in shown.changes), key=str)
    assert not small.drafts("other") and not small.check().problems


def test_saving_replaces_only_the_drafts_that_it_names(small):
    small.save_draft("c", draft(small, "a"))
    assert not small.save_draft("c", draft(small, "b", "ARG3"), ["a"]).has_conflict
    assert not small.save_draft("c", draft(small, "b", "ARG3"), ["a"]).has_conflict  # sent again
    assert small.save_draft("c", draft(small, "other tab", "ARG2"), ["a"]).has_conflict
    small.compact()
    assert [each.id for each in small.drafts("c")] == ["b", "other tab"]
    for ids in (None, ["b"], ["a"]):
        with pytest.raises(srldb.ConflictError):
            small.commit_drafts("c", ids)
    (stored,) = small.sentences("c", [1])
    assert not small.save_draft("c", Draft.of("undone", stored, stored), ["b", "other tab"]).drafts


def test_a_sentence_that_changed_meanwhile_holds_up_only_its_own_draft(small):
    small.save_draft("c", draft(small, "a"))
    small.save_draft("c", draft(small, "b", number=2))
    small.update_corpus("c", [draft(small, "", "ARG3").as_correction()])
    assert [each.has_conflict for each in small.review_drafts("c")] == [True, False]
    with pytest.raises(srldb.ConflictError):
        small.commit_drafts("c")
    assert small.commit_drafts("c", ["b"]).changed == 1
    assert small.sql(LABELS, ["c"]) == [(3, "new.01", "ARG3", 1, 1)]
    small.add_corpus(list(small.sentences("c", [3])), "c", replace=True)
    (orphan,) = small.review_drafts("c")
    assert orphan.has_conflict and orphan.stored is None and orphan.drafts[0].id == "a"


@pytest.mark.parametrize(("fault", "cause"), [({"span": (1, 99)}, "outside the sentence"), ({"sense": "a\tb"}, "tab")])
def test_labels_that_the_corpus_cannot_hold_stay_a_draft(small, fault, cause):
    assert cause in small.save_draft("c", draft(small, "a", **fault)).problem
    with pytest.raises(srldb.SrldbError, match=cause):
        small.commit_drafts("c")
    assert small.sql("SELECT corpus, checked FROM drafts") == [("c", False)]


def test_removing_a_corpus_with_drafts_needs_force(small):
    small.save_draft("c", draft(small, "a"))
    with pytest.raises(srldb.SrldbError, match="drafts of 1 sentence"):
        small.remove_corpus("c")
    small.remove_corpus("c", force=True)
    assert not small.sql("FROM drafts")
