"""Which sentences of a growing corpus a model learns from, and how it keeps track of their revision."""

import logging
import lzma
from pathlib import Path

import pytest
from small_corpora import SLEEPS, conll09, propositions

import srldb
from srldb.api import training_corpora

QUICK = {"reranker": False, "features": "thesis-en", "jobs": 1}
PINS = "SELECT model, version, corpus, revision FROM model_corpora WHERE model <> 'm' ORDER BY model, version, place"


@pytest.fixture
def growing(trained):
    """Adds `mine`, which is sample-dev as labelled by the model m. Revision 2 checks its first ten sentences."""
    trained.parse("sample-dev", "m", save_as="mine", jobs=1)
    trained.update_corpus("mine", trained.sentences("sample-dev", range(1, 11)), checked=True)
    return trained


def test_checked_only_learns_and_scores_the_checked_sentences_alone(growing, cli):
    growing.subset_corpus("mine", "ten", "provenance = 'checked'")
    flags = ["--no-reranker", "--features", "thesis-en", "--jobs", 1]
    finished = cli("train", "mine", "--checked-only", "--cv", 2, "--json", *flags)
    assert "10 sentences of mine:2: 10 checked, 0 labelled by a model. Left out: 22 with labels." in finished.err
    assert "its errors" not in finished.err
    assert finished.json["corpora"] == [
        {"corpus": "mine", "revision": 2, "checked": 10, "model_labelled": 0, "unlabelled": 0, "left_out": 22}
    ]
    ten = growing.train("ten", cv=2, **QUICK)
    assert finished.json["cv"][0]["spread"] == ten.cv[0].spread
    labelled = [growing.model(name).label(growing.sentences("sample-dev")) for name in ("mine", "ten")]
    assert propositions(labelled[0]) == propositions(labelled[1])
    assert growing.evaluate("mine", "sample-dev").settings.training_overlap == 10
    with pytest.raises(srldb.SrldbError, match="leaves nothing to learn from"):
        growing.train("mine:1", checked_only=True, **QUICK)


@pytest.mark.parametrize(("checked_only", "model"), [(True, None), (False, "m:1")])
@pytest.mark.slow
def test_folds_are_flagged_as_scored_on_a_models_output_only_if_they_were(growing, checked_only, model):
    run = growing.train("mine", checked_only=checked_only, cv=2, **QUICK).cv[0].run
    assert run.labelled_by == model
    assert growing.sql(f"SELECT labelled_by FROM runs WHERE run = {run.id}") == [(model,)]


def test_checked_labels_are_preferred_to_a_model_whatever_the_order(growing, cli):
    trained = growing.train(["sample-dev", "mine"], **QUICK)
    assert [(each.checked, each.model_labelled) for each in trained.corpora] == [(22, 0), (10, 0)]
    assert "sample-dev:1, mine:2" in cli("model", "list").out
    shown = cli("model", "show", trained.name, "--json").json["corpora"]
    assert [(each["corpus"], each["revision"]) for each in shown] == [("sample-dev", 1), ("mine", 2)]
    card = growing.model_card(trained.name)
    assert "`sample-dev`, revision 1; 22 sentences used" in card and "`mine`, revision 2; 10 sentences used" in card


def test_sentences_with_only_marked_predicates_are_unlabelled(store):
    store.import_corpus(conll09("c.txt", SLEEPS, SLEEPS.replace("sleep.01", "Y").replace("A0", "_")))
    (usage,) = store.train(**QUICK).corpora
    assert (usage.checked, usage.model_labelled, usage.unlabelled) == (1, 0, 1)


def test_a_model_keeps_the_revision_that_it_was_trained_on(growing, caplog):
    trained = growing.train("mine:1", **QUICK)
    assert "unchecked output of m:1 in 32 sentences" in caplog.text
    assert "32 of them labelled by a model" in growing.model_card("mine")
    growing.export_model("mine", "copy.srlmodel")
    growing.import_model("copy.srlmodel")
    assert growing.sql(PINS) == [("copy", 1, "mine", 1), ("mine", 1, "mine", 1)]
    assert [row.models for row in growing.corpus_history("mine")] == [["copy:1", "mine:1"], []]
    with pytest.raises(srldb.SrldbError, match="training data of mine:1, copy:1"):
        growing.remove_corpus("mine:1")
    old, new = (growing.evaluate(trained.model, name) for name in ("mine:1", "mine:2"))
    assert old.settings.on_training_data and new.settings.training_overlap == 32
    assert [[row.run for row in growing.runs(corpus=name)] for name in ("mine:1", "mine:2")] == [[old.id], [new.id]]
    growing.remove_model("copy")
    growing.remove_corpus("mine:1", force=True)
    assert not growing.sql(PINS) and not growing.sql("FROM stored_model_corpora WHERE model_id > 1")


def test_an_upgrade_links_the_released_models_to_their_corpora(store):
    store.path.write_bytes(
        lzma.decompress((Path(__file__).parents[1] / "fixtures/0.1-full/store.duckdb.xz").read_bytes())
    )
    store.upgrade()
    store.compact()
    wanted = (
        "SELECT DISTINCT model, version, fingerprint FROM models JOIN revisions ON corpus_fingerprint = fingerprint"
    )
    linked = store.sql("SELECT model, version, fingerprint FROM model_corpora ORDER BY ALL")
    assert linked and list(linked) == list(store.sql(f"{wanted} ORDER BY ALL"))


@pytest.mark.slow
def test_a_few_gold_spans_among_heads_teach_no_boundaries(trained, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "srldb")
    trained.subset_corpus("sample-dev", "few", "sentence <= 10")
    trained.export_corpus("few", "few.txt")
    trained.export_corpus("few", "brackets.txt", format="conll2012")
    trained.import_corpus("few.txt", "spans", spans="brackets.txt")
    assert trained.train(["sample-train", "spans"], **QUICK).model.system.boundaries is None
    assert "phrases will follow from the tree by rules" in caplog.text
    monkeypatch.setattr(training_corpora, "MIN_SPANS", 1)
    assert trained.train(["sample-train", "spans"], **QUICK).model.system.boundaries

    # A span that a correction adds to a corpus of heads is an exception to the rules, however many there are.
    edited = [
        each.with_predicates(
            [p._replace(arguments=[a._replace(span=(a.head, a.head)) for a in p.arguments]) for p in each.predicates]
        )
        for each in trained.sentences("few")
    ]
    trained.update_corpus("sample-dev", edited)
    assert trained.sql("FROM arguments WHERE corpus = 'sample-dev' AND span_source = 'gold'")
    assert trained.train("sample-dev", **QUICK).model.system.boundaries is None


def test_folds_by_document_keep_each_document_whole(trained, cli):
    text = "".join(
        f"# newdoc id = d{at}\n" * (at in (0, 5, 12)) + block + "\n\n"
        for at, block in enumerate(_blocks(trained, "sample-dev"))
    )
    Path("documents.conllu").write_text(text, "utf-8")
    trained.import_corpus("documents.conllu")
    flags = ["--no-reranker", "--features", "thesis-en", "--jobs", 1]
    (result,) = cli("train", "documents", "--cv", 3, "--cv-by", "document", "--json", *flags).json["cv"]
    assert sorted(fold["sentences"] for fold in result["folds"]) == [5, 7, 20]
    scores, spread = [fold["arg_f1"] for fold in result["folds"]], result["spread"]["arg_f1"]
    assert (spread["min"], spread["mean"], spread["max"]) == pytest.approx((min(scores), sum(scores) / 3, max(scores)))
    assert "'documents' has 3" in cli("train", "documents", "--cv", 4, "--cv-by", "document", status=1).err


def _blocks(store, corpus):
    store.export_corpus(corpus, "exported.conllu")
    return Path("exported.conllu").read_text("utf-8").strip().split("\n\n")
