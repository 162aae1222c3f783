from pathlib import Path

import pytest
from strategies import ENTRY_TEXTS, PREDICATES, TEXTS, UD, UP2_COLUMNS, read_text, saved, with_cell, written

import srldb
from srldb import Argument, Predicate

MERGED, STAND_OFF = ENTRY_TEXTS["up2-merged"], ENTRY_TEXTS["up2-stand-off"]
WITH_SPANS = [
    Predicate(2, "try.01", [Argument(1, "A0", span=(1, 1)), Argument(3, "A1", span=(3, 3))]),
    Predicate(3, "sleep.01", [Argument(1, "A0", span=(1, 2))]),
]


def in_columns(names, text=MERGED):
    rows = [dict(zip(UP2_COLUMNS.split(), line.split("\t"), strict=True)) for line in text.split("\n")[1:-2]]
    lines = ["\t".join(row.get(name, "x") for name in names.split()) for row in rows]
    return "\n".join([f"# global.columns = {names}", *lines]) + "\n\n"


def joined(text=STAND_OFF, syntax=UD):
    return read_text(text, syntax=saved(syntax, "ud.conllu"))


def test_merged_and_stand_off_files_give_the_same_tree_and_spans():
    (merged,), (stand_off,) = read_text(MERGED), joined()
    assert merged.predicates == stand_off.predicates == WITH_SPANS
    assert merged.gold == stand_off.gold == read_text(UD)[0].gold
    assert stand_off.text == "Cats try sleeping"


def test_spans_are_in_the_view_and_in_the_fingerprint(store):
    first = store.import_corpus(saved(MERGED), "c")
    assert store.sql("SELECT span_first, span_last FROM arguments ORDER BY ALL") == [(1, 1), (1, 2), (3, 3)]
    assert store.import_corpus(saved(MERGED.replace("A0:1-2", "A0:1-1")), "d").fingerprint != first.fingerprint


@pytest.mark.parametrize("first", ["FORM ID", "UP:PRED FORM ID"])
def test_columns_may_come_in_any_order(first):
    names = " ".join(dict.fromkeys([*first.split(), *reversed(UP2_COLUMNS.split())]))
    usual = MERGED.replace("Cats", "#")
    assert read_text(in_columns(names, usual)[:-1] * 2) == read_text(usual) * 2


def test_labelling_keeps_the_order_of_columns_and_the_foreign_ones(caplog):
    names = "ID UP:ARGHEADS FORM MY:NOTE HEAD UP:PRED UP:ARGSPANS"
    (sentence,) = read_text(in_columns(names, MERGED.replace("A1", "A4")))
    assert written([sentence.with_predicates(WITH_SPANS)]) == in_columns(names)
    assert not caplog.records
    written([sentence], "up1")
    assert "the column MY:NOTE" in caplog.text and "argument spans" in caplog.text


def test_conllu_plus_without_semantics_is_conllu():
    text = in_columns("ID HEAD FORM LEMMA UPOS XPOS FEATS DEPREL DEPS MISC PARSEME:MWE")
    assert read_text(text) == read_text(TEXTS["conllu"])
    assert written(read_text(text)) == text


def test_a_declaration_of_ten_columns_stays_only_where_it_is_true():
    text = f"# global.columns = {' '.join(UP2_COLUMNS.split()[:10])}\n" + TEXTS["conllu"]
    assert written(read_text(text * 2)) == text + TEXTS["conllu"]
    assert written([read_text(text)[0].with_predicates(PREDICATES)]) == TEXTS["up1-english"]


def test_arguments_without_spans_and_predicates_without_senses_are_written():
    predicates = [Predicate(1, None, []), Predicate(2, "a|b:c", [Argument(1, "obl:tmod")])]
    assert read_text(written([read_text(MERGED)[0].with_predicates(predicates)]))[0].predicates == predicates


def test_a_lone_span_goes_to_the_head_that_it_covers():
    text = with_cell(with_cell(MERGED, 2, 11, "A1:1|V:2|A1:3"), 2, 12, "V:2-2|A1:2-3")
    assert read_text(text)[0].predicates[0].arguments == [Argument(1, "A1"), Argument(3, "A1", span=(2, 3))]


def test_the_declaration_heads_every_written_file_once(store):
    texts = [MERGED.replace("Cats", f"Cats{number}") for number in range(21)]
    backwards = " ".join(reversed(UP2_COLUMNS.split()))
    store.import_corpus(saved("".join(texts[:20])), "c")
    store.import_corpus(saved(in_columns(backwards, texts[20])), "c", append=True)
    store.subset_corpus("c", "late", "sentence > 19")
    store.split_corpus("c", dev=0.3, test=0.3)
    for corpus in store.corpora():
        store.export_corpus(corpus.name, "out.txt")
        text = Path("out.txt").read_text()
        assert text.startswith("# global.columns") and text.count("global.columns") == 1
        assert [each.predicates for each in read_text(text)] == [WITH_SPANS] * corpus.sentences


def test_a_stand_off_corpus_exports_as_either_file_or_merged(cli):
    cli("import", saved(STAND_OFF), "--syntax", "-", "--name", "c", stdin=(UD.replace("s1", "s0") + UD).encode())
    assert cli("export", "c").out == STAND_OFF
    assert cli("export", "c", "--format", "conllu").out == UD
    (merged,) = read_text(cli("export", "c", "--format", "up2-merged").out)
    assert (merged.layout, merged.sent_id, merged.predicates) == ("up2-merged", "s1", WITH_SPANS)


def test_a_stand_off_file_without_its_syntax_names_the_flag(cli, trained):
    path = saved(STAND_OFF)
    for command in (["import", path], ["score", path, path], ["parse", path, "--model", "m"]):
        assert "--syntax" in cli(*command, "--skip-invalid", status=1).err
        cli(*command, "--syntax", saved(UD, "ud.conllu"))


@pytest.mark.parametrize(
    ("text", "syntax", "message"),
    [
        (STAND_OFF, UD.replace("s1", "s2"), "corpus.txt, line 4: there is no sentence 's1' in ud.conllu"),
        (STAND_OFF.replace("# sent_id = s1\n", ""), UD, "line 3: the sentence has no '# sent_id'"),
        (STAND_OFF, UD + UD.replace("Cats", "Dogs"), "two different sentences"),
        (STAND_OFF[:-1] + "4\t_\t_\t_\n", UD, "4 tokens, but 3 in ud.conllu, line 3"),
        (STAND_OFF, with_cell(UD, 3, 6, "9"), "ud.conllu, line 5: HEAD 9"),
        (STAND_OFF, TEXTS["conllu"], "no '# sent_id' comments"),
        (STAND_OFF, TEXTS["conll09"], "ud.conllu is conll09"),
    ],
)
def test_a_faulty_join(text, syntax, message):
    with pytest.raises(srldb.SrldbError, match=message):
        joined(text, syntax)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_cell(MERGED, 2, 11, "A0:4"), "line 3: 'A0:4' must point at one of the sentence's 3"),
        (with_cell(MERGED, 2, 11, "A0"), "line 3: an entry of UP:ARGHEADS is like A0:2"),
        (with_cell(MERGED, 2, 12, "A0:2-1"), "line 3: .* ends before it begins"),
        (with_cell(MERGED, 2, 12, "A2:1-1"), "line 3: .* has no head"),
        (with_cell(MERGED, 2, 10, "_"), "line 3: .* has no predicate"),
        (with_cell(MERGED, 2, 13, "A0"), "line 3: .* beyond the declared columns"),
        (MERGED + "1\tCats\tcat\n", "line 6: the row is cut off"),
        (MERGED.replace(" UP:ARGHEADS", " UP:HEADS"), "does not name UP:ARGHEADS"),
        (MERGED.replace("ARGSPANS", "ARGSPAN"), "names UP:ARGSPAN, which is not one of"),
        (MERGED.replace("\t", ";"), "line 2: .* semicolons"),
        ("Title\n\n" + MERGED, "line 1: this comes before"),
        (MERGED.partition("\n")[2], "line 1: up2 must begin with"),
        (STAND_OFF.partition("\n")[2], "line 3: up2 must begin with"),
        (MERGED + STAND_OFF, "line 9: .* changes the layout"),
        (TEXTS["up1-english"] + MERGED, "line 6: .* changes the layout"),
    ],
)
def test_a_faulty_file(text, message):
    with pytest.raises(srldb.FormatError, match=message):
        read_text(text)


def test_source_sent_id_decides_the_join_and_the_sentence_keeps_its_own_id(cli):
    text = STAND_OFF.replace("# sent_id", "# source_sent_id = conllu . ud.conllu s2\n# sent_id")
    syntax = UD + UD.replace("s1", "s2").replace("Cats", "Dogs")
    (sentence,) = joined(text, syntax)
    assert (sentence.forms[0], sentence.sent_id) == ("Dogs", "s1")
    relabelled = [sentence.with_predicates(WITH_SPANS)]
    assert joined(written(relabelled), written(relabelled, "conllu")) == [sentence]
    with pytest.raises(srldb.FormatError, match="no sentence 's2'"):
        joined(text, UD)


def test_a_star_is_an_empty_value_and_beside_it_an_underscore_is_not_annotated():
    header, rows = MERGED.split("\n", 1)
    starred = rows.replace("\t_\t_\t_\n", "\t*\t*\t*\n")
    none, unknown = (TEXTS["conllu"].replace("\n", f"\t{cell}" * 3 + "\n", 3) for cell in "*_")
    sentences = read_text(f"{header}\n{unknown}{starred}{none}")
    assert [each.predicates for each in sentences] == [[], WITH_SPANS, []]
    assert [each.annotated for each in sentences] == [False, True, True]
    assert read_text(f"{header}\n{unknown}{rows}")[0].annotated


@pytest.mark.parametrize("more", ["STANZA:HEAD", "UP:FLAG", "STANZA:FORM STANZA:HEAD"])
def test_more_declared_columns_are_kept(more):
    text = in_columns(f"{UP2_COLUMNS} {more}")
    assert read_text(text) == read_text(MERGED) and written(read_text(text)) == text
    stand_off = in_columns(f"ID UP:PRED UP:ARGHEADS UP:ARGSPANS {more}").replace("\n", "\n# sent_id = s1\n", 1)
    assert joined(stand_off)[0].gold == joined()[0].gold


@pytest.mark.parametrize("identifier", ["ID", "STANZA:ID"])
def test_project_specific_columns_replace_missing_standard_ones(identifier, store):
    names = [
        identifier,
        *(f"STANZA:{name}" for name in UP2_COLUMNS.split()[1:10]),
        "GOLD:PRED",
        "GOLD:ARGHEADS",
        "GOLD:ARGSPANS",
    ]
    text = MERGED.replace(UP2_COLUMNS, " ".join(names))
    (sentence,) = read_text(text)
    assert [sentence] == read_text(MERGED) and written([sentence.with_predicates(WITH_SPANS)]) == text
    assert store.import_corpus(saved(text), "c").arguments == 3 and store.check().ok
