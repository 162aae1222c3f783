import json

import msgspec
import pytest
from server.toy import toy_model

import srldb
from srldb.allennlp import Predictor
from srldb.server.messages import LabelReply, ModelsReply, PredictReply

TEXTS = ["Ann called Bo. Cy liked singing songs.", "", "No verb here", "😀 é  kicked\n\nit\0 jumped"]


def senses(reply):
    sentences = [sentence for result in reply.json()["results"] for sentence in result["sentences"]]
    return [each["sense"] for sentence in sentences for each in sentence["predicates"]]


def test_texts_get_one_result_each_with_the_records_of_the_python_api(client):
    expected = [{"sentences": [each.to_dict() for each in toy_model().label_text(text)]} for text in TEXTS]
    assert [len(each["sentences"]) for each in expected] == [2, 0, 1, 2]
    assert client.post("/v1/label", json={"texts": TEXTS}).json() == {"model": "toy", "results": expected}
    assert client.post("/v1/label", json={"texts": []}).json()["results"] == []


def test_a_text_in_an_unknown_script_does_not_fail_the_others(client):
    reply = client.post("/v1/label", json={"texts": ["我们今天去了北京的一家书店", "I walked"]})
    assert senses(reply) == ["walked.01"]
    assert "script without spaces" in reply.json()["results"][0]["sentences"][0]["error"]


def test_tokens_stay_as_given(client):
    tokens = [["New York", "banned", "e-bikes"], [], ["Hi"]]
    results = client.post("/v1/label", json={"tokens": tokens}).json()["results"]
    assert [[each["tokens"] for each in result["sentences"]] for result in results] == [[each] for each in tokens]
    assert results[0]["sentences"][0]["predicates"][0]["tags"] == ["B-ARG0", "B-V", "B-ARG1"]


def test_verbs_only_leaves_out_nouns(client):
    for given in ({"texts": ["Cy liked singing"]}, {"tokens": [["Cy", "liked", "singing"]]}):
        assert senses(client.post("/v1/label", json=given)) == ["liked.01", "singing.01"]
        assert senses(client.post("/v1/label", json=given | {"verbs_only": True})) == ["liked.01"]


def test_min_probability_leaves_out_less_probable_arguments(client):
    for given in ({"texts": ["Cy liked Bo"]}, {"tokens": [["Cy", "liked", "Bo"]]}):
        for least, tags in [(0.5, ["B-ARG0", "B-V", "B-ARG1"]), (1, ["O", "B-V", "O"])]:
            (result,) = client.post("/v1/label", json=given | {"min_probability": least}).json()["results"]
            assert result["sentences"][0]["predicates"][0]["tags"] == tags


def test_predict_answers_as_the_predictor_does(client):
    for text in TEXTS:
        reply = client.post("/predict", json={"sentence": text, "id": [7]}).json()
        assert reply == Predictor(toy_model()).predict(text)


def test_the_body_is_json_whatever_its_content_type(client):
    body, headers = b'\xef\xbb\xbf{"texts": ["Ann left"]}', {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.post("/v1/label", content=body, headers=headers).status_code == 200


def test_a_request_chooses_among_the_models(serve):
    old, new, file = toy_model("en", "01", 1), toy_model("en", "02", 2), toy_model("de", "03")
    client = serve({"en": new, "en@old": old, "en:2": new, "models/de.srlmodel": file})
    listed = client.get("/v1/models").json()["models"]
    assert [(each["model"], each["sha256"]) for each in listed] == [
        ("en:2", new.sha256),
        ("en:1", old.sha256),
        ("de", file.sha256),
    ]
    chosen = {None: "02", "en": "02", "en:2": "02", "en:1": "01", "en@old": "01", "de": "03"}
    for name, sense in chosen.items():
        assert senses(client.post("/v1/label", json={"texts": ["I walked"], "model": name})) == [f"walked.{sense}"]
    unknown = client.post("/predict", json={"sentence": "I walked", "model": "fr"})
    assert unknown.status_code == 422
    assert unknown.json() == {"detail": "There is no model 'fr'. This server has en:2, en:1, de."}


def test_two_models_cannot_share_a_name(serve):
    with pytest.raises(srldb.SrldbError, match="would both be served as en"):
        serve({"a/en.srlmodel": toy_model("en", "01"), "b/en.srlmodel": toy_model("en", "02")})


def test_the_schema_describes_every_field_of_the_replies(client):
    texts = ["Ann called Bo.", "a " * 2001]
    replies = {
        LabelReply: client.post("/v1/label", json={"texts": texts}),
        PredictReply: client.post("/predict", json={"sentence": texts[0]}),
        ModelsReply: client.get("/v1/models"),
    }
    assert "2,000 tokens" in replies[LabelReply].json()["results"][1]["sentences"][0]["error"]
    for kind, reply in replies.items():
        assert msgspec.json.decode(reply.content, type=kind) == reply.json()


def test_the_limits_are_stated(serve):
    client = serve(max_body=5_000, max_inputs=3, max_characters=70, max_queue=9)
    schema, limits = client.get("/openapi.json").json(), client.get("/v1/models").json()["limits"]
    assert limits == schema["info"]["x-limits"]
    assert limits.items() >= {"max_body": 5_000, "max_inputs": 3, "max_characters": 70, "max_queue": 9}.items()
    texts = schema["components"]["schemas"]["LabelRequest"]["properties"]["texts"]
    assert (texts["maxItems"], texts["items"]["maxLength"]) == (3, 70)
    assert set(schema["paths"]) == {"/v1/label", "/predict", "/v1/models", "/healthz"}
    assert "9 requests" in json.dumps(schema["paths"]["/v1/label"]["post"]["responses"]["503"])


def test_there_is_no_swagger_page(client):
    assert [client.get(path).status_code for path in ("/docs", "/redoc", "/healthz")] == [404, 404, 200]
