import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import TEXTS, corpora, numbered, read_text, words

import srldb
from srldb import FormatError, SrldbError
from srldb.corpus.edits import checked
from srldb.corpus.spans import with_phrases
from srldb.formats.brat.scheme import label_of, type_of
from srldb.formats.corrections import corrected, has_only_labels

ANN, TXT = Path("out/000001.ann"), Path("out/000001.txt")


@pytest.fixture
def exported():
    sentences = read_text(numbered(1, 2))
    sentences = [replace(each, uid=f"u{at}") for at, each in enumerate(sentences, 1)]
    srldb.write(sentences, "out", "brat")
    return sentences


def labels_of(sentence):
    """What brat shows of the labels."""
    return [
        [each.token, each.sense, list(sentence.extent(each)), sorted(map(list, phrases))]
        for each in sentence.predicates
        for phrases in [{(*argument.span, argument.label) for argument in each.arguments}]
    ]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def foreign(text, annotations):
    Path("doc.txt").write_bytes(text.encode())
    Path("doc.ann").write_bytes(annotations.encode())
    return list(srldb.read("."))


@pytest.mark.parametrize("layout", ["conll09", "up1-english", "up2-merged", "fipb"])
@settings(max_examples=15)
@given(drawn=st.data())
def test_a_folder_is_read_back_as_it_was_written_and_corrects_nothing(layout, drawn):
    sentences = [checked(each) for each in drawn.draw(corpora(layout))]
    folder = tempfile.mkdtemp(dir=".")
    srldb.write(sentences, folder, "brat")
    for stored, found in zip(sentences, srldb.read(folder), strict=True):
        assert (found.forms, labels_of(found)) == (stored.forms, labels_of(with_phrases(stored)))
        assert has_only_labels(found) and corrected(stored, found) is stored


@given(words | st.sampled_from(["_x41_", "_x4 ", "Predicate", "Argument", "---"]))
def test_any_label_is_a_valid_type(label):
    assert re.fullmatch(r"\w[\w-]*", type_of(label), re.ASCII) and type_of(label) != "Predicate"
    assert label_of(type_of(label)) == label


def test_a_predicate_is_an_event_and_its_sense_a_note(exported):
    assert TXT.read_text() == "Cats1 try sleeping\nCats2 try sleeping\n"
    lines = ANN.read_text().splitlines()
    assert lines[:3] == ["T1\tPredicate 6 9\ttry", "T2\tA0 0 5\tCats1", "T3\tA1 10 18\tsleeping"]
    assert {"E1\tPredicate:T1 Argument:T2 Argument2:T3", "#1\tAnnotatorNotes E1\ttry.01"} < set(lines)
    assert {"A0", "A4", "AM-TMP", "V"} < set(Path("out/annotation.conf").read_text().splitlines())


def test_edits_are_read_with_the_uid_of_their_sentence(exported):
    edit(ANN, "T2\tA0", "T2\tA2")
    edit(ANN, "E1\ttry.01", "E1\ttry.02 # or 03?")
    first, second = srldb.read("out")
    assert labels_of(first)[0] == [2, "try.02", [2, 2], [[1, 1, "A2"], [3, 3, "A1"]]]
    assert (first.uid, second.uid) == ("u1", "u2")


def test_a_large_corpus_is_several_documents_which_are_stored_in_order(store):
    sentences = read_text(numbered(1, 60))
    srldb.write(sentences, "out", "brat")
    assert sorted(each.name for each in Path("out").glob("*.ann")) == ["000001.ann", "000026.ann", "000051.ann"]
    assert store.import_corpus("out").format == "brat"
    assert [each.forms for each in store.sentences("out")] == [list(each.forms) for each in sentences]
    assert all(each.has_gold_spans for each in store.sentences("out"))


def test_a_sentence_that_was_never_annotated_stays_so():
    srldb.write(read_text(TEXTS["conllu"]), "out", "brat")
    assert not next(srldb.read("out")).annotated


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("A0 0 5\tCats1", "A0 0 4\tCats", 2, "'Cats'.* ends inside a token"),
        ("A0 0 5\tCats1", "A0 1 5\tats1", 2, "begins inside a token"),
        ("A0 0 5\tCats1", "A0 0 9\tCats1", 2, "the .txt file has 'Cats1 try'"),
        ("A0 0 5\tCats1", "A0 10 24\tsleeping Cats2", 2, "over the end of a sentence"),
        ("A0 0 5\tCats1", "A0 90 95\tCats1", 2, "outside the text"),
        ("A0 0 5\tCats1", "A0 19 24\tCats2", 11, "not in its predicate's sentence"),
        ("Predicate 6 9\ttry", "Predicate 10 18\tsleeping", 12, "twice"),
        ("E1\ttry.01", "E1\tnot sure", 15, "must be its sense"),
    ],
)
def test_a_faulty_annotation_is_refused_with_its_file_and_line_or_skipped(exported, old, new, line, cause):
    edit(ANN, old, new)
    with pytest.raises(FormatError, match=f"{ANN}, line {line}: .*{cause}"):
        list(srldb.read("out"))
    assert [each.uid for each in srldb.read("out", skip_invalid=True)] == ["u2"]


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (ANN, "Argument:T2", "Argument:T99", "line 11: .*T99"),
        (ANN, "T2\tA0 0 5", "T2\tA0 five", "line 2: this is not a brat annotation"),
        (ANN, "T2\t", "T1\t", "line 2: .*used twice"),
        (TXT, "Cats2", "Dogs2", "line 2: the words differ"),
        (TXT, "Cats2 try sleeping", "", "has 1 sentence"),
    ],
)
def test_a_damaged_document_is_refused(exported, path, old, new, cause):
    edit(path, old, new)
    with pytest.raises(FormatError, match=f"{path}.*{cause}"):
        list(srldb.read("out", skip_invalid=True))


def test_a_missing_file_is_refused_and_an_unlinked_span_or_an_emptied_file_reported(exported, caplog):
    edit(ANN, " Argument2:T3", "")
    list(srldb.read("out"))
    assert "line 3: left out 1 span that no predicate has" in caplog.text
    ANN.write_text("")
    list(srldb.read("out"))
    assert "1 document had predicates when exported" in caplog.text
    srldb.write(exported, "copy", "brat")
    Path("copy/000001.ann").unlink()
    with pytest.raises(FormatError, match=r"no \.ann file"):
        list(srldb.read("copy"))


def test_files_that_gained_a_byte_order_mark_and_crlf_are_read_the_same(exported):
    before = list(srldb.read("out"))
    for path in Path("out").glob("0*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert list(srldb.read("out")) == before


@pytest.mark.parametrize("start", [4, 5, 6])
def test_offsets_may_count_crlf_and_an_emoji_once_or_twice(start):
    annotations = f"T1\tVerb {start} {start + 3}\tRun\nE1\tVerb:T1\n"
    assert [labels_of(each) for each in foreign("😀 !\r\nRun now", annotations)] == [[], [[1, None, [1, 1], []]]]


def test_in_a_folder_from_elsewhere_roles_are_labels_and_further_pieces_continue_them():
    spans = "T1\tP 0 1;12 13\ta d\nT2\tVerb 2 9\tgave up\nT3\tP 10 11\tc\n"
    (sentence,) = foreign("a gave up c d\n", spans + "E1\tVerb:T2 ARG1:T1 ARG12:T3\n")
    assert labels_of(sentence) == [[2, None, [2, 3], [[1, 1, "ARG1"], [4, 4, "ARG1"], [5, 5, "C-ARG1"]]]]


def test_an_export_replaces_an_earlier_one_but_not_its_edits(exported):
    srldb.write(read_text(numbered(1, 30)), "out", "brat")
    Path("out/notes.md").write_text("mine")
    edit(Path("out/000026.ann"), "A0", "A2")
    with pytest.raises(SrldbError, match=r"000026\.ann was edited.*--force"):
        srldb.write(exported, "out", "brat")
    assert len(list(srldb.read("out"))) == 30
    srldb.write(exported, "out", "brat", force=True)
    assert len(list(srldb.read("out"))) == 2 and Path("out/notes.md").exists()
