import pickle

import pytest

import srldb
from srldb.allennlp import Predictor
from srldb.formats.labels import respelt

GAVE = "The baker gave the children warm rolls."
WORDS = ["The", "baker", "gave", "the", "children", "warm", "rolls", "."]
FRAME = {
    "verb": "gave",
    "description": "[ARG0: The baker] [V: gave] [ARG2: the children] [ARG1: warm rolls] .",
    "tags": ["B-ARG0", "I-ARG0", "B-V", "B-ARG2", "I-ARG2", "B-ARG1", "I-ARG1", "O"],
}
RESULT = {"verbs": [FRAME], "words": WORDS}


@pytest.fixture(scope="module")
def predictor(annotated_file):
    return Predictor(srldb.open(annotated_file).model("t"))


def change_texts(monkeypatch, change):
    label_texts = srldb.Model.label_texts
    monkeypatch.setattr(srldb.Model, "label_texts", lambda *a, **k: [[*change(each)] for each in label_texts(*a, **k)])


def test_each_call_takes_allennlps_arguments(predictor):
    assert predictor.predict(sentence=GAVE) == RESULT
    assert predictor.predict_json(inputs={"sentence": GAVE, "id": 1}) == RESULT
    assert predictor.predict_tokenized(tokenized_sentence=WORDS) == RESULT
    assert predictor.predict_batch_json(inputs=[{"sentence": GAVE}] * 2) == [RESULT] * 2


def test_an_input_without_verbs_keeps_its_place(predictor):
    results = predictor.predict_batch_json([{"sentence": text} for text in ("", "A cat", GAVE)])
    assert results == [{"verbs": [], "words": []}, {"verbs": [], "words": ["A", "cat"]}, RESULT]
    assert predictor.predict_tokenized([]) == results[0]
    assert predictor.predict_batch_json([]) == []


def test_several_sentences_are_one_list_of_words(predictor):
    result = predictor.predict(f"{GAVE}\n\n{GAVE}")
    assert result["words"] == WORDS * 2
    assert [each["tags"] for each in result["verbs"]] == [FRAME["tags"] + ["O"] * 8, ["O"] * 8 + FRAME["tags"]]


def test_verbs_that_the_model_passes_over_get_frames_and_modals_get_no_arguments(predictor, monkeypatch):
    change_texts(monkeypatch, lambda sentences: (each.with_predicates([]) for each in sentences))
    gave, sell = predictor.predict_batch_json([{"sentence": GAVE}, {"sentence": "Ann will sell her boat."}])
    assert gave == RESULT
    assert [each["verb"] for each in sell["verbs"]] == ["will", "sell"]
    assert sell["verbs"][0]["description"] == "Ann [V: will] sell her boat ."


def test_a_nul_beside_a_verb_that_the_model_passes_over_is_kept(predictor, monkeypatch):
    change_texts(monkeypatch, lambda sentences: (each.with_predicates([]) for each in sentences))
    result = predictor.predict("The baker gave the chil\0dren warm rolls.")
    assert "chil\0dren" in result["words"] and result["verbs"][0]["verb"] == "gave"


def test_short_labels_are_spelt_out(predictor, monkeypatch):
    change_texts(monkeypatch, lambda sentences: respelt(sentences, "short"))
    assert predictor.predict(GAVE) == RESULT


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("A0 ARG0 arg0-agt PBArg_0", "ARG0"),
        ("AM-TMP ARGM-TMP argM-tmp PBArgM_tmp", "ARGM-TMP"),
        ("R-AM-LOC R-ARGM-LOC", "R-ARGM-LOC"),
        ("AA ARGA", "ARGA"),
        ("C-V", "C-V"),
        ("Agent", "Agent"),
    ],
)
def test_the_spellings_of_a_label(labels, expected):
    assert set(map(srldb.propbank_label, labels.split())) == {expected}


def test_neighbouring_phrases_get_their_own_brackets():
    tags = ["B-ARG1", "B-ARG1", "I-ARG1", "O", "B-V"]
    assert Predictor.make_srl_string(list("abcde"), tags) == "[ARG1: a] [ARG1: b c] d [V: e]"


def test_a_file_is_loaded_with_allennlps_arguments(encoder, caplog):
    encoder.save("en.srlmodel")
    predictor = Predictor.from_path("en.srlmodel", "semantic_role_labeling", cuda_device=-1)
    assert pickle.loads(pickle.dumps(predictor)).predict(GAVE)["verbs"][0]["verb"] == "gave"
    assert not caplog.text
    Predictor.from_path(archive_path="en.srlmodel", cuda_device=0, frozen=True)
    assert "on the CPU" in caplog.text and "frozen" in caplog.text


def test_allennlps_archive_is_refused_with_the_next_step():
    with pytest.raises(srldb.SrldbError, match="srldb model export"):
        Predictor.from_path("structured-prediction-srl-bert.2020.12.15.tar.gz")
    with pytest.raises(srldb.SrldbError, match="srldb model import ADDRESS"):
        Predictor.from_path("hf://ann/srl/en.srlmodel")


@pytest.mark.parametrize(
    ("call", "given", "message"),
    [
        ("predict", None, "Text 1 must be a string"),
        ("predict", "\udc80", "lone surrogate"),
        ("predict_json", GAVE, "Input 1 must be a dictionary"),
        ("predict_batch_json", {"sentence": GAVE}, "Give a list of inputs"),
        ("predict_batch_json", [{"sentence": GAVE}, {"text": GAVE}], "Input 2 must be a dictionary"),
        ("predict_tokenized", GAVE, "use `predict`"),
        ("predict_tokenized", ["Go", 1], "word 2 must be a string"),
    ],
)
def test_bad_input_is_named(predictor, call, given, message):
    with pytest.raises(srldb.SrldbError, match=message):
        getattr(predictor, call)(given)


def test_json_lines_go_in_and_out(predictor):
    line = predictor.dump_line(predictor.predict_json(predictor.load_line(f'{{"sentence": "{GAVE}"}}')))
    assert line.endswith("}\n") and predictor.load_line(line) == RESULT


def test_a_path_in_place_of_a_model_is_refused():
    with pytest.raises(srldb.SrldbError, match="from_path"):
        Predictor("en.srlmodel")
