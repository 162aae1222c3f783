"""Training an encoder: its inputs, its record, resuming, and going on from a model."""

import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import srldb
from srldb.corpus.batch import Batch
from srldb.systems.encoder.options import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, default_encoder
from srldb.systems.protocol import Decoding


@pytest.fixture
def train(encoded, tiny_encoder):
    """Trains briefly, by default on the corpus `few`."""
    encoded.subset_corpus("spans-train", "few", "sentence <= 24")

    def run(corpus="few", **options):
        defaults = {"system": "encoder", "encoder": str(tiny_encoder), "epochs": 2, "jobs": 1, "name": "new"}
        return encoded.train(corpus, **defaults | options)

    return run


def steps(store, name):
    return store.sql("SELECT epoch, loss, dev_score FROM training_steps WHERE model = ? ORDER BY ALL", [name])


def test_each_epoch_is_recorded_and_the_best_is_kept(encoded, encoder):
    epochs, losses, scores = zip(*steps(encoded, "e"), strict=True)
    assert epochs == tuple(range(1, 11))
    assert losses[-1] < losses[0] / 2
    assert encoded.sql("SELECT arg_f1 FROM runs WHERE model = 'e'")[0][0] == pytest.approx(max(scores))
    assert max(scores) > 50
    assert encoder.parameters["encoder"] == "tiny-bert"  # a model file holds no path
    assert not Path("srl.duckdb.checkpoints").exists()
    encoded.remove_model("e", force=True)
    assert not encoded.sql("FROM stored_training_steps")


@pytest.mark.parametrize(("language", "is_english"), [("en", True), ("en_GB", True), ("de", False), (None, False)])
def test_the_default_encoder_follows_the_language(language, is_english):
    assert default_encoder(language) == (ENGLISH_ENCODER if is_english else MULTILINGUAL_ENCODER)


@pytest.mark.slow
def test_a_small_corpus_learns_more_from_its_trees_than_the_settings_for_a_large_one_would(train, monkeypatch):
    small = train(dev="spans-dev", epochs=6)
    monkeypatch.setattr("srldb.systems.encoder.training.fitting._SMALL_CORPUS", 0)
    large = train(dev="spans-dev", epochs=6)
    assert small.run.scores.arg_f1 > large.run.scores.arg_f1 + 10
    systems = small.model.system, large.model.system
    assert [(len(each.path_features.conjunctions), each.threshold) for each in systems] == [(42, 0.35), (24, 0.5)]


def test_a_predicate_without_a_sense_is_still_learnt_as_a_predicate(encoded, train, monkeypatch):
    from srldb.systems.encoder.training import loss

    def with_one_sense(sentence):
        first, *others = sentence.predicates
        return sentence.with_predicates([first, *(each._replace(sense=None, arguments=[]) for each in others)])

    corpus = encoded.add_corpus(map(with_one_sense, encoded.sentences("few")), "marks")
    targets, entropy = [], loss.binary_cross_entropy_with_logits
    monkeypatch.setattr(
        loss, "binary_cross_entropy_with_logits", lambda a, b, **options: targets.extend(b) or entropy(a, b, **options)
    )
    train("marks", epochs=1, dev="few")
    assert sum(targets) == encoded.corpus("few").predicates > corpus.sentences


@pytest.mark.slow
def test_a_stopped_training_resumes_and_gives_the_same_model(encoded, train, monkeypatch, caplog):
    from srldb.systems.encoder.training import loop

    whole, step, done = train(), loop.Loop._step, []

    def counted(*arguments):
        done.append(1)
        if len(done) == 5:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(loop.Loop, "_step", counted)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(name="resumed")
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 60)
    with caplog.at_level("INFO", "srldb"):
        resumed = train(name="resumed")
    assert "Resuming the training" in caplog.text
    assert resumed.model.sha256 == whole.model.sha256
    assert steps(encoded, "resumed") == steps(encoded, "new")
    assert train(seed=1).model.sha256 != whole.model.sha256


def test_training_goes_on_from_a_models_graphs_with_new_labels(encoded, encoder, cli):
    def relabelled(predicate):
        return predicate._replace(arguments=[a._replace(label="ARGM-NEW") for a in predicate.arguments], sense="new.01")

    first, *others = list(encoded.sentences("sample-train"))[:12]
    encoded.add_corpus([first.with_predicates([*map(relabelled, first.predicates)]), *others], "more")
    cli("train", "more", "--from", "e", "--name", "next", "--dev", "spans-dev", "--epochs", 1, "--jobs", 1)
    start, after = steps(encoded, "next")
    assert start == (0, None, pytest.approx(max(row.dev_score for row in steps(encoded, "e")), abs=0.2))
    assert after.loss > 0
    model = encoded.model("next")
    assert model.parameters["parent"] == encoder.sha256
    assert model.system.threshold == encoder.system.threshold
    assert model.system.vocabulary.labels == [*encoder.system.vocabulary.labels, "ARGM-NEW"]
    assert model.role("give.01", "ARG0") == "giver"
    assert encoded.evaluate("next", "spans-train").settings.training_overlap == encoded.corpus("spans-train").sentences


def test_the_exported_graphs_agree_with_the_torch_network(encoded, encoder):
    from dataclasses import replace

    from srldb.systems.encoder.training import export, network, optimisation, pretrained

    system = encoder.system
    rebuilt = network.Network(pretrained.untrained(system.configuration), system.vocabulary, system.path_features)
    export.load_weights(rebuilt, system.graphs)
    syntax, gold = encoded._workspace.columns(encoded.corpus("spans-dev"), "gold")
    batch = Batch(syntax, gold.predicate)
    with optimisation.repeatable(threads=1):
        exported, direct = (
            each.label(batch, Decoding(threads=1)).semantics
            for each in (system, replace(system, graphs=export.Unexported(rebuilt)))
        )
    rows = [{*zip(x.predicate[x.owner], x.label, *x.span.T, strict=True)} for x in (exported, direct)]
    assert len(rows[0]) > 50 and len(rows[0] ^ rows[1]) <= 4
    assert np.abs(exported.probability.mean() - direct.probability.mean()) < 0.01


@pytest.mark.slow
def test_spans_are_learnt_without_trees_or_lemmas(encoded, train):
    encoded.export_corpus("few", "few.txt", format="conll2012")
    encoded.import_corpus("few.txt", "brackets")
    trained = train("brackets", dev="brackets", epochs=12, learning_rate=0.005)
    assert trained.model.system.gives == {"predicates", "senses", "spans", "tags"}
    assert trained.run.scores.as_dict()["span_f1"] == pytest.approx(max(row[2] for row in steps(encoded, "new")))
    assert trained.run.scores.as_dict()["span_f1"] > 50
    assert trained.run.scores.pred_f1 > 70
    assert encoded.evaluate("new", "few").scores.arg_f1 > 50  # the heads come from the spans and that corpus's trees


@pytest.mark.slow
def test_heads_are_learnt_without_spans_and_cross_validated_from_words_alone(encoded, train):
    encoded.subset_corpus("sample-train", "heads", "sentence <= 12")
    trained = train("heads", cv=2, epochs=1, layer="none")
    assert "spans" not in trained.model.system.gives
    assert (trained.cv_run.settings.layer, trained.cv_run.settings.folds) == ("none", 2)
    assert 0 <= trained.cv_run.scores.las < 100
    assert len(steps(encoded, "new")) == 1


@pytest.mark.slow
def test_a_sentence_past_the_window_is_learnt_from(encoded, train, monkeypatch):
    monkeypatch.setattr("srldb.systems.encoder.training.network._MAX_KEPT_SUBWORDS", 50)
    words = ["Ann", "saw", *["a", "zebrafish"] * 30]
    rows = [f"{at}\t{word}\t{word}\tX\tX\t_\t{0 if at == 2 else 2}\tdep\t_\t_" for at, word in enumerate(words, 1)]
    labels = ["\t_\tARG0", "\tsee.01\tV", *["\t_\t_"] * 59, "\t_\tARG1"]
    Path("long.conllu").write_text("".join(f"{row}{cells}\n" for row, cells in zip(rows, labels, strict=True)))
    encoded.import_corpus("long.conllu", "long")
    assert train("long", dev="long", epochs=25, learning_rate=0.005).run.scores.arg_f1 == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--system encoder --c-ai 1", "--c-ai does not apply to --system encoder"),
        ("--epochs 2", "--epochs applies only to --system encoder"),
        ("--system crf --from e", "--from applies only to --system encoder"),
        ("--system encoder --from m", "m:1 is not one"),
        ("--from e --encoder x", "Choose either --encoder or --from"),
        ("--from e --device tpu", "There is no device 'tpu'"),
        ("--from e --device cuda:99", "finds no device 'cuda:99'"),
        ("--from e --learning-rate 0", "must be above 0"),
        ("--system encoder --encoder ./missing/folder", "neither a folder with a model nor"),
        ("--system combined", "srldb model combine"),
        ("--layer none", "--layer none needs a model that labels from words alone"),
    ],
)
def test_bad_options_are_refused(encoded, cli, arguments, message):
    assert message in cli("train", "spans-train", *arguments.split(), status=1).err


def test_a_missing_extra_is_named(encoded, cli, monkeypatch):
    from srldb._util import extras

    monkeypatch.setattr(extras, "find_spec", lambda name: name not in ("torch", "onnxruntime"))
    assert "pip install 'srldb[train]'" in cli("train", "spans-train", "--system", "encoder", status=1).err
    assert "pip install 'srldb[encoder]'" in cli("parse", "-", "--text", "--model", "e", stdin=b"Hi.", status=1).err


def test_a_full_disk_is_reported(train, monkeypatch):
    import torch

    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(torch, "save", no_room)
    with pytest.raises(srldb.SrldbError, match=r"Cannot write .*checkpoints.*No space left"):
        train(epochs=1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _, usage=shutil.disk_usage: usage(".")._replace(free=1000))
    with pytest.raises(srldb.SrldbError, match=r"Training needs .* MB for its checkpoints"):
        train(epochs=1)


@pytest.mark.parametrize(
    ("fault", "message"),
    [("tokenizer", "no tokenizer that fits"), ("layers", r"lacks \d+ of its weights"), ("cut", "cannot be loaded")],
)
def test_an_incomplete_encoder_folder_is_refused(train, tiny_encoder, fault, message):
    folder = Path(shutil.copytree(tiny_encoder, "bad", ignore=shutil.ignore_patterns(f"{fault}*")))
    if fault == "layers":
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    elif fault == "cut":
        (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:999])
    with pytest.raises(srldb.SrldbError, match=message):
        train(encoder="bad")


@pytest.mark.parametrize("kind", ["dpt", "bart", "unheard-of"])
def test_a_model_file_can_describe_only_a_plain_encoder(tiny_encoder, kind):
    from srldb.systems.encoder.training import pretrained

    with pytest.raises(srldb.SrldbError, match="needs an encoder like BERT"):
        pretrained.untrained(json.dumps({"model_type": kind}))


def test_going_on_with_brackets_keeps_the_heads_and_the_calibration(encoded, encoder, train):
    encoded.export_corpus("few", "few.txt", format="conll2012")
    encoded.import_corpus("few.txt", "brackets")
    model = train("brackets", encoder=None, from_model="e", epochs=1).model
    assert model.system.gives == encoder.system.gives
    assert model.system.argument_calibration == encoder.system.argument_calibration
    assert model.system.graphs.files["roles"].content != encoder.system.graphs.files["roles"].content


def test_heads_are_scored_against_brackets_by_the_rules_spans(encoded):
    from srldb.systems.dev_set import DevSet
    from srldb.systems.training import TrainingData

    encoded.export_corpus("sample-dev", "dev.txt", format="conll2012")
    brackets, heads = encoded.import_corpus("dev.txt", "brackets"), encoded.corpus("sample-dev")
    dev = DevSet.of(TrainingData.of(*encoded._workspace.columns(brackets, "gold"), 0))
    syntax, found = encoded._workspace.columns(heads, "gold")
    assert dev.f1(dev.comparable(found, syntax)) == 100


def test_brackets_without_words_are_refused(encoded, train, cli):
    Path("props.txt").write_text("- (A0*)\nrun (V*)\n\n- (A0*)\ngo (V*)\n- (A1*)\n")
    encoded.import_corpus("props.txt", "props")
    assert "words are masked or missing" in cli("parse", "props.txt", "--model", "e", status=1).err
    with pytest.raises(srldb.SrldbError, match="words are masked or missing"):
        train("props")
