"""Labelling with an encoder, and its place in the rest of srldb."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import duckdb
import pytest
from small_corpora import propositions

import srldb
from srldb.corpus.sentence import Layer
from srldb.models.model import Model
from srldb.sample import SAMPLE
from srldb.systems.combined import choose_weight
from srldb.systems.encoder.graphs import Graphs
from srldb.systems.protocol import File

TEXT = "The baker gave the children  warm bread.\r\nShe didn't sell it. 🙂\n\nNo verb"


def spans_of(sentence, predicate):
    return sorted(
        [(predicate.token, predicate.token), *{a.span for a in predicate.arguments if a.head != predicate.token}]
    )


def test_raw_text_gets_exact_offsets_tags_lemmas_and_trees(encoder):
    sentences = encoder.label_text(TEXT)
    assert [len(each) for each in sentences] == [8, 7, 2]
    arguments = [a for each in sentences for predicate in each.predicates for a in predicate.arguments]
    assert arguments and all(TEXT[each.start : each.end] == each.text for each in arguments)
    first = sentences[0]
    assert (first.gold.lemma[2], first.gold.upos[2], first.gold.xpos[2]) == ("give", "VERB", "VBD")
    assert all(list(each.gold.head).count(0) == 1 for each in sentences)
    assert first.predicates[0].sense == "give.01"
    assert ("ARG0", "The baker", "giver") in [(a.label, a.text, a.description) for a in first.predicates[0].arguments]
    srldb.write(sentences, "out.conllu")
    assert propositions(srldb.read("out.conllu")) == propositions(sentences)


def test_a_sentence_gets_the_same_result_alone_and_in_any_batch(encoder):
    with_trees = list(srldb.read(SAMPLE))[:30]
    mixed = [each if at % 2 else replace(each, gold=Layer.empty(len(each))) for at, each in enumerate(with_trees)]
    together = encoder.label(mixed, predicates="find")
    assert together == encoder.label(mixed[::-1], predicates="find")[::-1]
    assert together[:6] == [encoder.label([each], predicates="find")[0] for each in mixed[:6]]
    for sentence in together:
        for predicate in sentence.predicates:
            assert all(a[1] < b[0] for a, b in pairwise(spans_of(sentence, predicate)))


def test_the_inputs_tree_is_kept_and_used_unless_it_follows_another_scheme(encoder, caplog):
    given = list(srldb.read(SAMPLE))[:10]

    def labelled(change):
        return encoder.label([replace(each, gold=change(each.gold)) for each in given])

    with_trees, without = (
        encoder.label(given),
        labelled(lambda x: x._replace(head=[None] * len(x.head), deprel=[None] * len(x.head))),
    )
    assert [each.gold for each in with_trees] == [each.gold for each in given]
    assert [each.gold.lemma for each in without] == [each.gold.lemma for each in given]
    assert [each.predicates for each in with_trees] != [each.predicates for each in without]
    assert not caplog.text
    foreign = labelled(lambda layer: layer._replace(deprel=[each.upper() for each in layer.deprel]))
    assert [each.predicates for each in foreign] == [each.predicates for each in without]
    assert "from the words and its own trees instead" in caplog.text


def test_long_sentences_and_words_that_the_tokenizer_drops_keep_their_places(encoder):
    clause = ["The", "baker", "gave", "the", "children", "warm", "bread", "."]
    words = ["\u200b", "[SEP]", "x" * 5000, "\U000e0001", *clause * 40]
    (sentence,) = encoder.label_tokens([words])
    assert sentence.forms == words and sentence.gold.has_tree
    marks = [srldb.Predicate(token, None) for token in range(7, len(words), 8)]
    (given,) = encoder.label([sentence.with_predicates(marks)], predicates="given")
    assert [each.token for each in given.predicates if each.sense] == [each.token for each in marks]
    late = [(each.token, argument) for each in given.predicates[-5:] for argument in each.arguments]
    assert late and all(abs(token - a.head) < 256 and a.span[0] <= a.head <= a.span[1] for token, a in late)


def test_each_word_is_read_from_a_window_that_holds_it(encoder):
    subwords = encoder.system.subwords
    for length in (1, 27, 28, 29, 56, 57, 200):
        forms = [["a", "the", "zq", "gave"][at * at % 7 % 4] for at in range(length)]
        windows = subwords.windows(forms)
        assert windows.subwords.shape[1] <= subwords.window + 2
        assert windows.subwords.ravel()[windows.first].tolist() == [subwords.of_word(each)[0] for each in forms]
        assert windows.subwords.ravel()[windows.last].tolist() == [subwords.of_word(each)[-1] for each in forms]


def test_every_kind_of_input_gives_the_same_roles(encoded, cli):
    words = ["The", "baker", "gave", "the", "children", "warm", "bread", "."]
    inputs = {
        "--text": "The baker gave the children warm bread.",
        "--tokenized": " ".join(words),
        "--input-format=conllu": "".join(f"{at}\t{word}" + "\t_" * 8 + "\n" for at, word in enumerate(words, 1)),
        "--predicates=given": "".join(
            f"{at}\t{word}" + "\t_" * 10 + f"\t{'Y' if at == 3 else '_'}\t_\n" for at, word in enumerate(words, 1)
        ),
        "--predicates=find": "".join(f"d 0 {at} {word} - * - -\n" for at, word in enumerate(words)),
    }
    results = {}
    for option, text in inputs.items():
        out = cli("parse", "-", option, "--model", "e", "--format", "jsonl", stdin=text.encode()).out
        (predicate,) = json.loads(out)["predicates"]
        results[option] = {(each["label"], each["head"]) for each in predicate["arguments"]}
        Path("again.txt").write_text(cli("parse", "-", option, "--model", "e", stdin=text.encode()).out)
        assert [each.sense for each in next(srldb.read("again.txt")).predicates] == ["give.01"]
    given, found = results.pop("--predicates=given"), results["--text"]
    assert found and all(each == found for each in results.values())
    assert found <= given  # a doubt about the predicate lowers the probabilities of its arguments


def test_saved_text_is_a_whole_corpus(encoded, cli):
    cli("parse", "-", "--text", "--model", "e", "--save-as", "mine", stdin=TEXT.encode())
    assert encoded.sql("SELECT DISTINCT span_source FROM phrases WHERE corpus = 'mine'") == [("model",)]
    assert encoded.corpus("mine").has_trees
    cli("db", "check")


def test_runs_from_words_alone_work_in_every_analysis(encoded, cli):
    scores = cli("eval", "e", "spans-dev", "--layer", "none", "--predicates", "find", "--json").json
    (run,) = encoded.sql("SELECT run, layer, las, span_f1 FROM runs WHERE run = 3")
    assert scores and run.layer == "none" and 20 < run.las < 100 and run.span_f1 > 10
    with duckdb.connect(encoded.path, read_only=True) as plain:  # its optimiser has failed on this query
        assert plain.sql("FROM errors WHERE run = 3 AND pred_lemma IS NOT NULL AND NOT path_correct").fetchall()
    for unit in ("head", "span"):
        assert "label" in cli("errors", 3, "--unit", unit).out
        assert "layer" in cli("compare", 2, 3, "--unit", unit, "--resamples", 10).out
        cli("report", 2, 3, "--unit", unit, "-o", "report.html")
        assert "words alone" in Path("report.html").read_text()
    assert "cannot explain" in cli("explain", 3, 1, 1, status=1).err
    assert "no pool" in cli("eval", "e", "spans-dev", "--oracle", status=1).err
    assert "no rows for an encoder (e)" in cli("sql", "FROM weights WHERE model = 'e'").err
    assert "--layer none needs" in cli("eval", "m", "spans-dev", "--layer", "none", status=1).err
    cli("db", "check")


def test_an_exported_model_labels_without_torch_spacy_or_a_store(encoder):
    encoder.save("e.srlmodel")
    script = """import sys, srldb
print(srldb.load_model("e.srlmodel").label_text("The baker gave the children bread.")[0].predicates[0].sense)
assert not {"torch", "transformers", "spacy", "huggingface_hub", "liblinear"} & set(sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "give.01\n"
    assert pickle.loads(pickle.dumps(encoder)).label_text(TEXT) == encoder.label_text(TEXT)


def test_threads_and_worker_processes_give_the_same_output(encoded, cli, monkeypatch):
    from srldb.bulk import inputs
    from srldb.systems.encoder.system import Encoder

    monkeypatch.setattr(inputs, "PART_TOKENS", 30)
    Path("in.txt").write_text("\n\n".join(each.text for each in list(srldb.read(SAMPLE))[:20]))
    command = "parse", "in.txt", "--text", "--model", "e", "--format", "jsonl", "--jobs"
    one, threads = cli(*command, 1).out, cli(*command, 2).out
    monkeypatch.setattr(Encoder, "useful_threads", 1)
    assert one == threads == cli(*command, 2).out


def test_the_spacy_component_needs_no_parser(encoder):
    spacy = pytest.importorskip("spacy")
    encoder.save("e.srlmodel")
    nlp = spacy.blank("en")
    nlp.add_pipe("srldb", config={"model": "e.srlmodel"})
    doc = nlp("Dr. Bo sang.  The baker gave the children warm bread.")
    (gave,) = (each for each in doc._.srl if each["sense"] == "give.01")
    assert gave["span"] == [gave["index"]] * 2 and doc[gave["index"]].text == "gave"
    first, last = gave["arguments"][0]["span"]
    assert doc[first : last + 1].text == "The baker"
    assert nlp("")._.srl == []


@pytest.mark.parametrize("fault", ["external", "nested", "custom", "loop", "bytes"])
def test_a_graph_that_could_read_a_file_or_run_code_is_refused(encoder, fault):
    import onnx

    graph = onnx.load_model_from_string(bytes(encoder.system.graphs.files["spans"].content))
    outside = onnx.TensorProto(name="outside", data_type=onnx.TensorProto.UINT8, dims=[4], data_location="EXTERNAL")
    outside.external_data.add(key="location", value="secret.txt")
    if fault == "external":
        graph.graph.initializer.append(outside)
    elif fault == "nested":
        branch = onnx.helper.make_graph([onnx.helper.make_node("Constant", [], ["x"], value=outside)], "g", [], [])
        graph.graph.node.append(onnx.helper.make_node("If", ["owners"], ["y"], then_branch=branch))
    else:
        kind = {"domain": "ai.onnx.contrib"} if fault == "custom" else {}
        graph.graph.node.append(onnx.helper.make_node("Loop" if fault == "loop" else "PyOp", [], ["y"], **kind))
    content = b"\xff not a graph" if fault == "bytes" else graph.SerializeToString()
    graphs = Graphs(encoder.system.graphs.files | {"spans": File("spans.onnx", content)})
    Model.trained(encoder.description, replace(encoder.system, graphs=graphs)).save("bad.srlmodel")
    message = {"custom": "operator ai.onnx.contrib.PyOp", "loop": "operator Loop", "bytes": "not an ONNX graph"}
    with pytest.raises(srldb.ModelFileError, match=message.get(fault, "data in another file")):
        srldb.load_model("bad.srlmodel").label_text("It snowed.")


def test_a_combined_model_is_at_least_as_good_as_its_encoder_on_dev(encoded, encoder, cli):
    combined = cli("model", "combine", "m", "e", "--name", "both", "--dev", "spans-dev", "--json").json
    alone, pipeline = (encoded.evaluate(name, "spans-dev").scores.arg_f1 for name in ("e", "m"))
    assert pipeline > alone and combined["scores"]["arg_f1"] > alone
    model = encoded.model("both")
    assert model.parameters["weight"] > 0 and model.parameters["encoder"] == encoder.sha256
    assert model.label_text(TEXT)[0].predicates[0].sense == "give.01"
    assert model.label_tokens([["Ann", "gave", "bread"] * 100], predicates=[[2, 299]])[0].predicates[1].token == 299
    assert encoded.sql("FROM weights WHERE model = 'both' LIMIT 1")
    refused = cli("model", "combine", "m", "m", "--name", "x", "--dev", "spans-dev", status=1)
    assert "Only an encoder and a pipeline model" in refused.err


@pytest.mark.parametrize(("gain", "arguments", "weight"), [(1, 300, 0.6), (5, 300, 1.0), (0.01, 9_000, 1.0)])
def test_a_small_dev_set_changes_the_usual_weight_only_for_a_clear_gain(gain, arguments, weight):
    assert choose_weight({0.0: 70, 0.6: 80, 1.0: 80 + gain}, arguments) == weight
