"""`setup` from end to end, with a recipe made from the sample and a local mirror."""

import logging
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from sample_recipe import mirroring, part, write_clones, written
from small_corpora import FRAMES

import srldb
from srldb.api import setup
from srldb.recipes.recipe import recipe_for


@pytest.fixture
def mirror(tmp_path):
    with mirroring(tmp_path) as server:
        yield server


@pytest.fixture(scope="module")
def finished_file(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("set-up")
    with mirroring(folder):
        srldb.open(folder / "srl.duckdb").setup("xx", encoder=tiny_encoder, jobs=1)
    return folder / "srl.duckdb"


@pytest.fixture
def finished(store, finished_file):
    """The default store after `setup xx`."""
    shutil.copy(finished_file, store.path)
    return store


@pytest.fixture
def command(tiny_encoder, mirror):
    return "setup", "xx", "--encoder", tiny_encoder, "--jobs", 1


def test_it_stores_the_data_the_model_and_a_score_from_words_alone(finished):
    assert [(each.name, each.language) for each in finished.corpora()] == [("xx-dev", "xx"), ("xx-train", "xx")]
    assert finished.sql("SELECT bool_and(joined_spans), count(*) FROM sentences") == [(True, 40)]
    model = finished.model("xx")
    assert model.parameters["epochs"] == 2 and model.role("give.01", "ARG0") == "giver"
    runs = finished.sql("SELECT corpus, layer, predicates, span_f1 IS NOT NULL FROM runs ORDER BY run")
    assert runs == [("xx-dev", "gold", "given", True), ("xx-dev", "none", "find", True)]
    assert finished.check().problems == []


def test_a_finished_setup_repeats_nothing_and_its_next_commands_work(cli, finished, command, mirror):
    before = finished.path.read_bytes()
    again = cli(*command)
    assert again.err.startswith("Setting up Sample takes about 45 minutes") and "Licence of the spans" in again.err
    assert "The store has xx:1" in again.out and "\nThe baker gave the children bread.\n  " in again.out
    assert not mirror.asked and finished.path.read_bytes() == before
    parse, show = (shlex.split(line.partition("srldb ")[2]) for line in again.out.splitlines() if " srldb " in line)
    assert "Ann" in cli(*parse, stdin=b"Ann gave Bo bread.").out
    assert "Licence of the corpus" in cli(*show).out
    document = cli(*command, "--json").json
    assert (document["version"], document["trained"], document["run"]) == (1, False, 2)


@pytest.mark.slow
def test_a_stopped_setup_resumes(cli, store, tiny_encoder, mirror, monkeypatch, caplog):
    from srldb.api import training
    from srldb.systems.encoder.training import fitting

    def stop(*_, **__):
        raise KeyboardInterrupt

    caplog.set_level("INFO", "srldb")
    for module, step in [(fitting, "_calibration"), (training, "evaluate")]:  # before and after the model is stored
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(module, step, stop)
            store.setup("xx", quick=True, encoder=tiny_encoder, jobs=1)
    result = store.setup("xx", quick=True, encoder=tiny_encoder, jobs=1)
    assert "Resuming the training" in caplog.text and caplog.text.count("Epoch 1 of 1") == 1
    assert caplog.text.count("The corpus 'xx-train' has") == 1 and len(mirror.asked) == len(set(mirror.asked))
    assert (result.model.reference, result.train, result.run["layer"]) == ("xx:1", "xx-train-part", "none")
    assert store.corpus(result.train).sentences < 20 and not Path("srl.duckdb.checkpoints").exists()
    assert "trained with --quick" in store.model_card("xx")


@pytest.mark.slow
def test_other_data_makes_a_new_version_whose_card_warns_and_leaves_the_users_names_alone(
    cli, finished, command, mirror
):
    finished.alias_model("xx", "best")
    old = finished.corpus("xx-train")
    (write_clones("given") / "corpus/XX/xx-train.conllu").write_bytes(written(part("train")[5:]))
    Path("given/lexicon/frames/give.xml").write_text(FRAMES.replace("giver", "donor"))
    done = cli(*command, "--from", "given", "--epochs", 1, "--json")
    assert [done.json[key] for key in ("version", "train", "dev", "lexicon")] == [2, "xx-train-2", "xx-dev", "frames-2"]
    assert done.err.count("NOT THE PUBLISHED DATA") == 2 and "It is kept as xx:1" in done.err and not mirror.asked
    assert finished.corpus("xx-train") == old and finished.model("xx@best").version == 1
    assert finished.lexicon("frames").roles["give.01"]["A0"] == "giver"
    assert "in place of `XX/xx-train.conllu`, `frames`" in finished.model_card("xx")
    assert "Warning" not in finished.model_card("xx:1")
    assert "--model xx:1\n" in cli(*command).out


@pytest.mark.parametrize("published", [True, False])
def test_flaws_are_warned_of_only_in_data_that_is_not_as_published(store, mirror, monkeypatch, caplog, published):
    from srldb.api import setup_data, training
    from srldb.formats import span_files

    def train(*_, **__):
        logging.getLogger(training.__name__).warning("An overlap")
        raise KeyboardInterrupt

    def with_spans(sentences, *_):
        logging.getLogger(span_files.__name__).warning("Missing spans")
        return sentences

    monkeypatch.setattr(setup, "train", train)
    monkeypatch.setattr(setup_data, "with_spans", with_spans)
    folder = write_clones("given")
    if not published:
        (folder / "corpus/XX/xx-train.conllu").write_bytes(written(part("train")[5:]))
    with pytest.raises(KeyboardInterrupt):
        store.setup("xx", from_folder=folder)
    assert [caplog.text.count(each) for each in ("An overlap", "Missing spans")] == [0 if published else 1] * 2


def test_a_removed_corpus_is_imported_again(finished, mirror):
    from srldb.api.setup_data import store_data

    finished.remove_corpus("xx-dev", force=True)
    assert store_data(finished._workspace, recipe_for("xx"), None).dev.sentences == 10
    assert len(mirror.asked) == 4  # its file, its list and two documents


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--name", "a:b"], "cannot name a model"), (["--device", "abacus"], "no device"), (["--db", "."], "not a srldb")],
)
def test_a_mistake_is_reported_before_any_download(cli, command, mirror, options, message):
    assert message in cli(*command, *options, status=1).err
    assert not mirror.asked and not Path("srl.duckdb").exists()


@pytest.mark.parametrize("module", ["torch", "pooch"])
def test_a_missing_extra_is_reported_before_any_download(cli, mirror, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install 'srldb[train]'" in cli("setup", "xx", status=1).err
    assert not mirror.asked


def test_a_model_records_no_path(tiny_encoder):
    options = setup.SetupOptions(True, str(tiny_encoder), 3, "cpu", 2)
    assert options.command("xx") == "srldb setup xx --quick --encoder tiny-bert --epochs 3"


def test_credits_travel_with_the_file(cli, finished):
    finished.export_model("xx", "copy.srlmodel")
    finished.path.unlink()
    card = cli("model", "show", "copy.srlmodel", "--markdown").out
    assert "| [The spans](https://github.com/o/spans/tree/c0ffee) | Ann | Licence of the spans |" in card
    assert all(words in card for words in ("`tiny-bert`", "It is a toy.", "`xx`", "input.txt --text", "srldb setup xx"))
    assert "The trees (Licence of the trees)" in cli("model", "show", "copy.srlmodel").out


@pytest.mark.slow
def test_credits_are_inherited_and_say_when_there_was_other_data(finished):
    original = finished.model("xx").description.provenance
    finished.train("xx-train", name="linear", reranker=False, jobs=1)
    combined = finished.combine_models("linear", "xx", "both", dev="xx-dev").model.description.provenance
    assert (combined.sources, combined.complete, combined.command) == (original.sources, True, None)
    assert "`tiny-bert`" in finished.model_card("both")
    finished.subset_corpus("xx-train", "mine", "sentence <= 8")
    continued = finished.train("mine", from_model="xx", epochs=1, jobs=1).model.description.provenance
    assert (continued.sources, continued.complete) == (original.sources, False)
    assert "also learnt from other data" in finished.model_card("mine")
