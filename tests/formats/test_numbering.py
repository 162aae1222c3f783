"""up2 files whose positions count the empty nodes."""

import re

import pytest
from small_corpora import propositions
from strategies import UP2_COLUMNS, read_text, saved, tabbed, written

import srldb

SYNTAX = [
    "1 Ann Ann PROPN _ _ 0 root _ _",
    "2 too too ADV _ _ 1 orphan _ _",
    "2.1 left leave VERB _ _ _ _ 0:root _",
    "3 saying say VERB _ _ 1 advcl _ _",
    "4 goodbye goodbye NOUN _ _ 3 obj _ _",
    "5 sadly sadly ADV _ _ 3 advmod _ _",
]
HEADER = f"# global.columns = {UP2_COLUMNS}\n"
SAYS = [(3, "say.01", [(4, "A1"), (5, "AM-MNR")])]
BY_IDS = {"3": "say.01 A1:4|AM-MNR:5 A1:4-4|AM-MNR:5-5"}
BY_ROWS = {"3": "leave.11 A0:1 A0:1-1", "4": "say.01 A1:5|AM-MNR:6 A1:5-5|AM-MNR:6-6"}
IN_DOUBT = {"1": "name.01 A1:5 A1:3-5"}


def merged(semantics):
    return tabbed(*(f"{row} {semantics.get(row.split()[0], '_ _ _')}" for row in SYNTAX))


def test_a_position_past_the_last_token_proves_row_numbers(caplog):
    (sentence,) = read_text(HEADER + merged(BY_ROWS))
    assert propositions([sentence]) == [SAYS]
    assert [each.span for each in sentence.predicates[0].arguments] == [(4, 4), (5, 5)]
    assert "count empty nodes, such as 2.1, in 1 sentence" in caplog.text
    assert "line 5: left out 1 predicate on empty nodes" in caplog.text


def test_row_numbers_within_the_sentence_are_detected_from_the_tree():
    semantics = {"3": "leave.11 A0:1 _", "4": "say.01 A1:5 _"}
    assert propositions(read_text(HEADER + merged(semantics))) == [[(3, "say.01", [(4, "A1")])]]


def test_ids_are_read_as_they_are_without_a_warning(caplog):
    assert propositions(read_text(HEADER + merged(BY_IDS))) == [SAYS]
    assert not caplog.records


@pytest.mark.parametrize(("later", "head", "span"), [(BY_ROWS, 4, (3, 4)), (BY_IDS, 5, (3, 5))])
def test_a_later_sentence_settles_an_earlier_one(later, head, span, caplog):
    (argument,) = read_text(HEADER + merged(IN_DOUBT) + merged(later))[0].predicates[0].arguments
    assert (argument.head, argument.span) == (head, span) and "doubt" not in caplog.text


def test_doubt_names_the_empty_node_and_a_comment_settles_it(caplog):
    assert propositions(read_text(HEADER + merged(IN_DOUBT))) == [[(1, "name.01", [(5, "A1")])]]
    assert "the empty node 2.1 leaves in doubt" in caplog.text
    caplog.clear()
    (sentence,) = read_text(HEADER + "# numbering = rows\n" + merged(IN_DOUBT))
    assert propositions([sentence]) == [[(1, "name.01", [(4, "A1")])]] and not caplog.records


def test_positions_that_fit_neither_way_name_the_empty_node():
    with pytest.raises(srldb.FormatError, match=r"'A1:9' must point .* empty node 2\.1"):
        read_text(HEADER + merged({"3": "say.01 A1:9 _"}))


def test_labels_on_the_empty_node_itself_prove_ids(caplog):
    semantics = {"2.1": "leave.11 A0:1 _", "1": "name.01 A1:5|A2:2.1 _"}
    assert propositions(read_text(HEADER + merged(semantics))) == [[(1, "name.01", [(5, "A1")])]]
    assert "left out 1 predicate" in caplog.text and "left out 1 argument" in caplog.text


@pytest.mark.parametrize("own_node", [True, False])
def test_a_stand_off_file_is_stored_by_rows_and_exported_as_it_came(own_node, store, cli):
    identifiers = [row.split()[0] for row in SYNTAX if own_node or not row.startswith("2.1")]
    text = "# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS\n# sent_id = 1\n"
    text += tabbed(*(f"{each} {BY_ROWS.get(each, '_ _ _')}" for each in identifiers))
    store.import_corpus(saved(text), "c", syntax=saved("# sent_id = 1\n" + tabbed(*SYNTAX), "ud.conllu"))
    store.subset_corpus("c", "copy", "true")
    assert propositions(store.sentences("copy")) == [SAYS] and store.check().ok
    assert cli("export", "copy").out == text


def test_an_edited_sentence_is_read_right_among_those_that_count_rows():
    first, second = read_text(HEADER + merged(BY_ROWS) + merged(IN_DOUBT))
    sentences = [first, second.with_predicates(second.predicates)]
    assert read_text(written(sentences)) == sentences


@pytest.mark.parametrize("by_rows", [True, False])
def test_a_real_corpus_is_read_right_with_empty_nodes_in_one_sentence_of_twenty(data, by_rows):
    path = data / "up2/fr_sequoia-up-dev.conllup"
    sentences = list(srldb.read(path, syntax=data / "up2/fr_sequoia-ud-dev.conllu"))

    def with_node(sentence):
        after, last = len(sentence) // 2, len(sentence)

        def shift(token):
            return token + (by_rows and token > after)

        if sentence.nodes or any(shift(each.token) > last for each in sentence.predicates):
            return written([sentence], "up2-merged")
        rows = [line.split("\t") for line in written([sentence], "up2-merged").splitlines() if line[:1].isdigit()]
        semantics = {shift(int(row[0])): row[10:] for row in rows}
        for token, row in enumerate(rows, 1):
            sense, *labels = semantics.get(token, "___")
            row[10:] = [
                sense,
                *(re.sub(r"(?<=[:-])\d+", lambda match: str(shift(int(match[0]))), cell) for cell in labels),
            ]
        rows.insert(after, [f"{after}.1", *"_" * 12])
        return HEADER + "".join("\t".join(row) + "\n" for row in rows) + "\n"

    text = "".join(
        with_node(each) if at % 20 == 0 else written([each], "up2-merged") for at, each in enumerate(sentences)
    )
    assert text.count(".1\t_\t_\t_\t_") > 5
    assert [each.predicates for each in read_text(text)] == [each.predicates for each in sentences]


@pytest.mark.parametrize("before", ["", merged(BY_IDS)])
def test_an_ambiguous_sentence_written_alone_gets_a_numbering_comment(before):
    sentences = [
        *(read_text(HEADER + before) if before else []),
        read_text(HEADER + merged(BY_ROWS) + merged(IN_DOUBT))[1],
    ]
    assert read_text(written(sentences)) == sentences
