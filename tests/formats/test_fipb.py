import pytest
from strategies import ENTRY_TEXTS, PREDICATES, TEXTS, read_text, saved, with_cell, written

import srldb
from srldb import Argument, Predicate

FIPB = ENTRY_TEXTS["fipb"]


def test_semantic_entries_are_separated_from_deps_and_misc():
    (sentence,) = read_text(FIPB)
    assert sentence.predicates == [
        Predicate(2, "try.1", [Argument(1, "PBArg_0"), Argument(3, "PBArg_1")]),
        Predicate(3, "sleep.1", [Argument(1, "PBArg_0")]),
    ]
    assert (sentence.deps, sentence.misc) == (["3:nsubj", None, None], [None, None, "SpaceAfter=No"])
    assert "PB" not in written([sentence], "conllu")


def test_new_predicates_change_the_semantic_entries_alone():
    (other,) = read_text(FIPB.replace("PBArg_0", "PBArg_4").replace("try.1", "try.2"))
    assert written([other.with_predicates(read_text(FIPB)[0].predicates)]) == FIPB


def test_a_predicate_without_a_sense_stays_a_predicate():
    marked = [Predicate(2, None, [])]
    assert read_text(written([read_text(FIPB)[0].with_predicates(marked)]))[0].predicates == marked


def test_what_fipb_cannot_spell_is_renamed_with_a_warning(caplog):
    text = TEXTS["up1-english"].replace("A1", "AM-TMP|ACT").replace("try.01", "a|b.01")
    predicate = read_text(written(read_text(text), "fipb"))[0].predicates[0]
    assert predicate.sense == "a/b.01"
    assert [each.label for each in predicate.arguments] == ["PBArg_0", "PBArgM_tmp", "PBArg_ACT"]
    assert "A0 is written PBArg_0" in caplog.text and "a|b.01 is written a/b.01" in caplog.text


def test_a_stored_corpus_has_the_labels_of_its_export(store, caplog):
    store.add_corpus([read_text(FIPB)[0].with_predicates(PREDICATES)], "c")
    assert store.sql("SELECT DISTINCT label FROM arguments ORDER BY ALL") == [("PBArg_0",), ("PBArg_1",)]
    assert "A0 is written PBArg_0" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_cell(FIPB, 3, 8, "1:PBArg_1"), "line 3: '1:PBArg_1' has no predicate"),
        (with_cell(FIPB, 3, 8, "4:PBArg_1"), "line 3: '4:PBArg_1' must point at"),
        (with_cell(FIPB, 2, 9, "PBSENSE=a.1|PBSENSE=a.2"), "line 2: MISC can hold one sense"),
        (FIPB + TEXTS["up1-english"], "line 5: .* other semantics"),
        (TEXTS["up1-english"] + FIPB, "line 5: this row is fipb"),
    ],
)
def test_a_faulty_file(text, message):
    with pytest.raises(srldb.FormatError, match=message):
        list(srldb.read(saved(text)))
