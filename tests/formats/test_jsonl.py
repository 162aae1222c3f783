import gzip
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import PREDICATES, TEXTS, corpora, read_text, saved, written

import srldb
from srldb import Argument, FormatError, Predicate
from srldb.corpus.edits import checked
from srldb.formats.corrections import corrected, has_only_labels

WORDS = ["Old", "cats", "give", "up"]


def line(*arguments, predicate=(), **keys):
    predicates = [{"index": 3, "sense": "give.01", "arguments": list(arguments), **dict(predicate)}]
    return json.dumps({"tokens": WORDS, "predicates": predicates} | keys) + "\n"


def without_tags(sentence):
    """The record without the BIO tags, which depend on the order of overlapping arguments."""
    record = sentence.to_dict()
    return record | {"predicates": [each | {"tags": None} for each in record["predicates"]]}


@pytest.mark.parametrize("layout", ["conll09", "up1-english", "up2-merged", "fipb"])
@settings(max_examples=15)
@given(drawn=st.data())
def test_records_are_read_back_as_they_were_written_and_correct_nothing(layout, drawn):
    sentences = [checked(each) for each in drawn.draw(corpora(layout))]
    text = written(sentences, "jsonl")
    found = read_text(text)
    assert list(map(without_tags, found)) == list(map(without_tags, sentences))
    assert all(corrected(stored, given) is stored for stored, given in zip(sentences, found, strict=True))


def test_a_record_needs_only_tokens_and_an_argument_a_head_or_a_span():
    arguments = {"label": "A0", "span": [1, 2]}, {"label": "A1|A2", "head": 4}, {"label": "V", "span": [3, 4]}
    bare, labelled, empty = read_text('{"tokens": ["Hi"]}\n\n' + line(*arguments) + line(predicates=[]))
    assert (bare.annotated, empty.annotated, has_only_labels(labelled)) == (False, True, True)
    expected = [Argument(1, "A0", span=(1, 2)), Argument(4, "A1"), Argument(4, "A2")]
    assert (labelled.predicates, labelled.extents) == ([Predicate(3, "give.01", expected)], {3: (3, 4)})
    assert labelled.place == "corpus.txt, line 3"


def test_the_results_of_lines_are_read_as_their_sentences():
    results = [{"input": "x", "sentences": [json.loads(line())] * count} for count in (2, 0, 1)]
    assert [each.origin.line for each in read_text("\n".join(map(json.dumps, results)))] == [1, 1, 3]


def test_a_file_as_windows_or_gzip_saves_it():
    clean = line({"label": "A0", "head": 2}) * 2
    packed = saved(gzip.compress(("\ufeff" + clean.replace("\n", "\r\n")).encode() * 2), "joined.gz")
    assert list(srldb.read(packed)) == read_text(clean * 2)


def test_an_edited_index_does_not_keep_the_old_token_as_its_extent():
    (sentence,) = read_text(line(predicate={"index": 4, "span": [3, 3], "text": "give"}))
    assert (sentence.predicates[0].token, sentence.extents) == (4, {})


def test_a_stored_corpus_of_records_exports_them_again(store, tmp_path):
    argument = {"label": "A0", "head": 2, "span": [1, 2], "probability": 0.25, "other_heads": [1]}
    keys = {"document": "a b.txt", "start": 7, "sent_id": "s1", "text": "Old\n cats gup", "uid": "u1"}
    keys |= {"provenance": "model:m:1", "multiword_tokens": [{"span": [3, 4], "text": "gup"}]}
    (sentence,) = read_text(line(argument, predicate={"span": [3, 4], "probability": 0.5}, **keys))
    assert store.import_corpus("corpus.txt").format == "jsonl"
    store.export_corpus("corpus", "again")
    record = json.loads((tmp_path / "again").read_text())
    assert record["predicates"] == sentence.to_dict()["predicates"]
    assert record.items() >= {key: keys[key] for key in keys if key not in ("uid", "provenance")}.items()
    assert record["predicates"][0]["arguments"][0].items() >= (argument | {"start": 7, "end": 16}).items()


def test_a_stored_sentence_has_its_uid_and_provenance_and_an_unlabelled_one_stays_so(store):
    (sentence,) = read_text(TEXTS["up1-english"])
    assert not {"uid", "provenance"} & sentence.to_dict().keys()
    store.add_corpus([replace(sentence, uid="u1")], "c", labelled_by="m:1")
    assert next(store.sentences("c")).to_dict().items() >= {"uid": "u1", "provenance": "model:m:1"}.items()
    assert not read_text(written(read_text(TEXTS["conllu"]), "jsonl"))[0].annotated


def test_records_are_scored_against_a_file_of_heads():
    gold = saved(TEXTS["up1-english"], "gold.conllu")
    assert srldb.score(gold, saved(written(srldb.read(gold), "jsonl"))).sem_f1 == 100
    wrong = [each.with_predicates([PREDICATES[0]._replace(arguments=[]), PREDICATES[1]]) for each in srldb.read(gold)]
    assert srldb.score(gold, saved(written(wrong, "jsonl"))).arg_f1 == 50


def test_an_encoder_labels_records_and_answers_with_records(encoded, cli):
    saved('{"tokens": ["Dogs", "chase", "cats"], "uid": "u1"}\n', "words.jsonl")
    found = cli("parse", "words.jsonl", "--model", "e")
    assert "found by the model" in found.err
    assert (found.json["uid"], found.json["tokens"]) == ("u1", ["Dogs", "chase", "cats"])
    saved(line(), "marked.jsonl")
    assert [each["index"] for each in cli("parse", "marked.jsonl", "--model", "e").json["predicates"]] == [3]
    srldb.write(srldb.read("marked.jsonl"), "folder", "brat")
    assert [each["index"] for each in cli("parse", "folder", "--model", "e").json["predicates"]] == [3]
    assert "no dependency trees" in cli("parse", "marked.jsonl", "--model", "m", status=1).err
    assert "would be overwritten" in cli("parse", "marked.jsonl", "--model", "e", "-o", "marked.jsonl", status=1).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (line()[:-9], "not JSON"),
        ("[1]", "one JSON object"),
        ('{"text": "Hi"}', "no 'tokens'.*--text-field"),
        (line(tokens="Old cats"), "list of words"),
        (line(tokens=["a", "b\tc", "d"]), "a token contains"),
        (line(sent_id="a\n1\tb"), "'sent_id' contains"),
        (line(predicate={"index": 0}), "counted from 1, not 0"),
        (line(predicates=[{"index": 3, "args": []}]), "'args', but no 'arguments'"),
        (line(predicates=[{"index": 3}, {"index": 3}]), "twice"),
        (line({"label": "A0"}), "needs a 'head' or a 'span'"),
        (line({"label": "_", "head": 1}), "not a label"),
        (line({"label": "A0", "span": [1, 5]}), "among the 4 tokens"),
        (line({"label": "A0", "span": [2, 1]}), "ends before it begins"),
        (line({"label": "A0", "head": 1, "probability": 7}), "from 0 to 1"),
        (line(*({"label": "A0", "head": 1, "span": [1, last]} for last in (1, 2))), "two A0 arguments on token 1"),
    ],
)
def test_a_faulty_record_is_refused_with_its_line_or_skipped(content, cause):
    text = f"{line()}{content.strip()}\n{line()}"
    with pytest.raises(FormatError, match=f"line 2: .*{cause}"):
        read_text(text)
    assert len(read_text(text, skip_invalid=True)) == 2
