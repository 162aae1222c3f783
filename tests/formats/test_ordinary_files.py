import gzip
import re

import pytest
from strategies import (
    HEAD,
    LABELLED,
    ODD_WORDS,
    PREDICATES,
    SENSE,
    TEXTS,
    read_text,
    saved,
    tabbed,
    with_cell,
    with_rows,
)

import srldb
from srldb import Argument, Predicate

each_layout = pytest.mark.parametrize("layout", TEXTS)
each_labelled_layout = pytest.mark.parametrize("layout", LABELLED)

SAVED_AS = {
    "byte-order mark": lambda text: "\ufeff" + text * 2,
    "CRLF": lambda text: (text * 2).replace("\n", "\r\n"),
    "CR": lambda text: (text * 2).replace("\n", "\r"),
    "joined with marks": lambda text: ("\ufeff" + text) * 2,
    "joined with no blank line": lambda text: text[:-1] * 2,
    "joined with marks and no blank line": lambda text: ("\ufeff" + text[:-1]) * 2,
    "no final newline": lambda text: (text * 2).rstrip("\n"),
    "several blank lines": lambda text: ("\n\n" + text) * 2,
    "separators of spaces and tabs": lambda text: (text[:-1] + " \t \n") * 2,
    "trailing tabs": lambda text: with_rows(text * 2, lambda row: [*row, "", ""]),
    "trailing spaces": lambda text: (text * 2).replace("\n", "  \n"),
    "spaces around tags": lambda text: re.sub("NNS|VERB|nsubj|A0", r" \g<0> ", text * 2),
    "empty cells": lambda text: (text * 2).replace("_", ""),
    "spaces for tabs": lambda text: (text * 2).replace("\t", " "),
    "aligned with spaces": lambda text: with_rows(text * 2, lambda row: ["".join(f"{cell:>9}" for cell in row)]),
}


@each_layout
def test_the_layout_is_detected_from_the_content(layout):
    (sentence,) = srldb.read(saved(TEXTS[layout], "misleading.json"))
    assert sentence.layout == layout
    assert sentence.forms == ["Cats", "try", "sleeping"]
    assert sentence.gold.lemma == ["cat", "try", "sleep"]
    assert sentence.gold.pos == ["NNS", "VBP", "VBG"]
    assert (sentence.gold.head, sentence.gold.deprel) == ([2, 0, 2], ["nsubj", "root", "xcomp"])
    assert list(sentence.predicates) == (PREDICATES if layout in LABELLED else [])


@each_layout
@pytest.mark.parametrize("way", SAVED_AS)
def test_how_a_file_was_saved_changes_nothing(layout, way, caplog):
    found = read_text(SAVED_AS[way](TEXTS[layout]))
    assert found == read_text(TEXTS[layout]) * 2
    assert {sentence.layout for sentence in found} == {layout}
    assert not caplog.records


def test_a_gzip_file_is_unpacked():
    packed = saved(gzip.compress(TEXTS["conll09"].encode()), "corpus.gz")
    assert list(srldb.read(packed)) == read_text(TEXTS["conll09"])


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_stated_encoding_is_used(encoding):
    content = TEXTS["conllu"].replace("Cats", "Bären").encode(encoding)
    assert read_text(content, encoding=encoding)[0].forms[0] == "Bären"


@each_layout
def test_comments_go_with_the_sentence_after_them(layout):
    first, second = read_text(TEXTS[layout][:-1] + "# sent_id = b 2\n# text = Cats try!\n" + TEXTS[layout])
    assert (first.sent_id, first.text) == (None, "Cats try sleeping")
    assert (second.sent_id, second.text) == ("b 2", "Cats try!")


@each_layout
@pytest.mark.parametrize("word", ODD_WORDS)
def test_odd_forms_and_lemmas_are_words(layout, word):
    (sentence,) = read_text(with_cell(with_cell(TEXTS[layout], 1, 1, word), 1, 2, word))
    assert (sentence.forms[0], sentence.gold.lemma[0]) == (word, word)


def test_words_that_a_spreadsheet_may_have_quoted_are_kept_with_one_warning(caplog):
    assert read_text(TEXTS["conll09"].replace("Cats", '","') * 2)[0].forms[0] == '","'
    (warning,) = caplog.messages
    assert "line 1" in warning and "spreadsheet" in warning


def test_an_underscore_is_a_form_but_no_lemma():
    (sentence,) = read_text(TEXTS["conllu"].replace("Cats\tcat", "_\t_"))
    assert (sentence.forms[0], sentence.gold.lemma[0]) == ("_", None)


def test_pos_is_upos_where_xpos_is_empty():
    assert read_text(TEXTS["conllu"].replace("VBP", "_"))[0].gold.pos == ["NNS", "VERB", "VBG"]


@each_labelled_layout
def test_a_dash_is_empty_in_the_semantic_columns(layout):
    start = SENSE[layout] - (layout != "up1-english")
    text = with_rows(TEXTS[layout], lambda row: row[:start] + [cell.replace("_", "-") for cell in row[start:]])
    assert read_text(text) == read_text(TEXTS[layout])


@each_labelled_layout
def test_surplus_label_columns_may_be_empty(layout):
    assert read_text(with_rows(TEXTS[layout], lambda row: [*row, "_", "", "-"]))[0].predicates == PREDICATES


@each_labelled_layout
def test_rows_short_of_label_cells_get_one_warning_that_counts_them(layout, caplog):
    text = with_rows(TEXTS[layout], lambda row: row[:-1] if row[0] == "2" else row)
    assert [sentence.predicates for sentence in read_text(TEXTS[layout] + text * 3)] == [PREDICATES] * 4
    (warning,) = caplog.messages
    assert "3 rows" in warning and "line 5" in warning


@each_layout
def test_ranges_and_empty_nodes_are_not_tokens(layout):
    text = "1-2\tCatstry" + "\t_" * 8 + "\n" + TEXTS[layout].replace("\n3\t", "\n2.1\tgap" + "\t_" * 8 + "\n3\t")
    sentences = read_text(text[:-1] + text)
    assert [sentence.forms for sentence in sentences] == [["Cats", "try", "sleeping"]] * 2
    assert sentences[1].predicates == read_text(TEXTS[layout])[0].predicates


@each_layout
def test_a_sentence_may_have_several_roots(layout):
    assert read_text(with_cell(TEXTS[layout], 3, HEAD[layout], "0"))[0].gold.head == [2, 0, 0]


@each_labelled_layout
def test_a_file_may_begin_with_sentences_that_have_no_predicate(layout):
    bare = with_rows(TEXTS[layout], lambda row: [*row[: SENSE[layout]], "_"]).replace("Y", "_")
    assert [sentence.predicates for sentence in read_text(bare * 3 + TEXTS[layout])] == [[], [], [], PREDICATES]


@pytest.mark.parametrize("layout", ["conll09", "up1-other"])
def test_a_sense_marks_a_predicate_without_fillpred(layout):
    assert read_text(TEXTS[layout].replace("\tY\t", "\t_\t"))[0].predicates == PREDICATES


@pytest.mark.parametrize("columns", [10, 13])
def test_free_text_in_misc_is_not_read_as_a_sense(columns):
    text = with_rows(with_cell(TEXTS["up1-english"], 1, 9, "checked"), lambda row: row[:columns])
    (sentence,) = read_text(text)
    assert sentence.misc == ["checked", None, None]
    assert list(sentence.predicates) == (PREDICATES if columns == 13 else [])


@each_labelled_layout
def test_a_composite_label_gives_an_argument_for_each_distinct_part_except_v(layout):
    text = with_cell(with_cell(TEXTS[layout], 1, SENSE[layout] + 1, "ACT|PAT|ACT"), 3, SENSE[layout] + 1, "C-V")
    assert read_text(text)[0].predicates[0].arguments == [Argument(1, "ACT"), Argument(1, "PAT"), Argument(3, "C-V")]


def test_conll09_keeps_its_two_layers_apart():
    (sentence,) = read_text(TEXTS["conll09"])
    assert (sentence.gold.head[0], sentence.predicted.head[0], sentence.default_layer) == (2, 3, "predicted")
    assert (sentence.predicted.lemma[0], sentence.predicted.pos[0], sentence.predicted.deprel[0]) == (
        "cats",
        "NN",
        "dep",
    )


def test_a_shared_task_test_file_has_marks_and_a_predicted_layer_alone():
    (sentence,) = read_text(tabbed("1 Cats _ cat _ NNS _ _ _ 2 _ SBJ _", "2 nap _ nap _ VBP _ _ _ 0 _ ROOT Y"))
    assert not sentence.gold.has_tree
    assert sentence.predicted.head == [2, 0]
    assert sentence.predicates == [Predicate(2, None, [])]


@each_labelled_layout
def test_input_to_a_labeller_needs_no_label_columns(layout):
    text = with_rows(TEXTS[layout], lambda row: row[:-2])
    assert [each.token for each in read_text(text, marks_only=True)[0].predicates] == [2, 3]


@pytest.mark.parametrize("layout", ["conll09", "up1-english", "up1-other"])
def test_a_file_without_trees_is_recognised_by_its_predicates(layout):
    columns = range(8, 12) if layout == "conll09" else range(6, 8)
    rows = [line.split("\t") for line in TEXTS[layout].split("\n")]
    bare = "\n".join("\t".join("_" if at in columns else cell for at, cell in enumerate(row)) for row in rows)
    for found, expected in zip(read_text(bare), read_text(TEXTS[layout]), strict=True):
        assert (found.layout, found.predicates) == (layout, expected.predicates)
        assert not found.written_layer.has_tree
