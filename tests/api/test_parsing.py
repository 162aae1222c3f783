from pathlib import Path

import pytest
from small_corpora import NO_PREDICATE, SLEEPS, conll09, propositions, stored_propositions, with_cells

import srldb
from srldb.corpus import columns
from srldb.sample import SAMPLE


def test_blanked_answers_change_neither_the_labels_nor_the_scores(trained):
    def blank(cells):
        return [*cells[:10], "_" if cells[10] == "_" else "todo.01", *["_"] * len(cells[11:])]

    trained.export_corpus("sample-dev", "gold.conllu")
    trained.parse("gold.conllu", "m", "from-gold.conllu")
    trained.parse(with_cells("gold.conllu", "blank.conllu", blank), "m", "from-blank.conllu")
    assert Path("from-blank.conllu").read_bytes() == Path("from-gold.conllu").read_bytes()
    run = trained.evaluate("m", "sample-dev")
    assert srldb.score("gold.conllu", "from-blank.conllu") == run.scores
    assert propositions(srldb.read("from-blank.conllu")) == stored_propositions(trained, run.id, run.scores.sentences)
    assert 50 < run.scores.arg_f1 < 100


@pytest.mark.parametrize("features", ["default", "thesis-es"])
@pytest.mark.slow
def test_a_test_file_of_the_shared_task_gets_the_labels_and_scores_of_the_gold_file(store, data, features):
    def blank(cells):
        return ["_" if at in (2, 4, 6, 8, 10) else cell for at, cell in enumerate(cells[:13])]

    gold = data / "conll09/es-trial.txt"
    store.import_corpus(gold, "es")
    store.add_corpus(list(srldb.read(gold))[:25], "half")
    run = store.train("half", dev="es", features=features, jobs=1).run
    store.parse(gold, "half", "from-gold.txt")
    store.parse(with_cells(gold, "test.txt", blank), "half", "submission.txt", submission=True)
    assert propositions(srldb.read("submission.txt")) == propositions(srldb.read("from-gold.txt"))
    assert srldb.score(gold, "submission.txt") == run.scores
    assert run.settings.layer == "predicted"
    assert run.scores.las < 100
    assert 50 < run.scores.arg_f1 < 100


def test_the_size_of_a_batch_changes_nothing(trained, monkeypatch):
    def results():
        run = trained.evaluate("m", "sample", store_pool=True)
        stored = [
            trained.sql(f"SELECT * EXCLUDE (run) FROM {view} WHERE run = ? ORDER BY ALL", [run.id])
            for view in ("predictions", "pools", "errors")
        ]
        return trained.model("m").label(srldb.read(SAMPLE), predicates="find"), run.scores, stored

    whole = results()
    monkeypatch.setattr(columns, "BATCH_TOKENS", 400)
    assert results() == whole


@pytest.mark.parametrize("reranker", [True, False])
def test_a_sentence_with_no_predicate_passes_through(trained, caplog, reranker):
    trained.parse(conll09("none.txt", NO_PREDICATE), "m", "labelled.txt", reranker=reranker)
    assert Path("labelled.txt").read_text() == Path("none.txt").read_text()
    assert "--predicates find" in caplog.text
    trained.parse(conll09("some.txt", NO_PREDICATE, SLEEPS, NO_PREDICATE), "m", "labelled.txt", reranker=reranker)
    assert [len(each.predicates) for each in srldb.read("labelled.txt")] == [0, 1, 0]


def test_a_sentence_in_which_no_predicate_is_found_passes_through(trained):
    Path("stop.conllu").write_text("1\t.\t.\tPUNCT\t.\t_\t0\tpunct\t_\t_\n\n")
    assert propositions(trained.model("m").label(srldb.read("stop.conllu"))) == [[]]


def test_min_probability_drops_just_the_less_probable_arguments(trained):
    def arguments(threshold):
        labelled = trained.model("m").label(trained.sentences("sample-dev"), min_probability=threshold)
        assert all(0 < each.probability <= 1 for sentence in labelled for each in sentence.predicates)
        return [argument for sentence in labelled for each in sentence.predicates for argument in each.arguments]

    everything = arguments(0)
    assert all(0 < each.probability <= 1 for each in everything)
    median = sorted(each.probability for each in everything)[len(everything) // 2]
    assert everything != arguments(median) == [each for each in everything if each.probability >= median]
    with pytest.raises(srldb.SrldbError, match="from 0 to 1"):
        arguments(80)


def test_saving_under_a_taken_name_keeps_the_corpus(trained):
    before = trained.corpus("sample-dev")
    with pytest.raises(srldb.SrldbError, match="--replace"):
        trained.parse("sample-dev", "m", save_as="sample-dev")
    assert trained.corpus("sample-dev") == before


def test_a_faulty_input_leaves_the_output_as_it_was(trained):
    Path("labelled.txt").write_text("earlier")
    with pytest.raises(srldb.FormatError, match="line 4"):
        trained.parse(conll09("faulty.txt", SLEEPS, SLEEPS.replace("_ 2", "_ 9")), "m", "labelled.txt")
    assert Path("labelled.txt").read_text() == "earlier"


@pytest.mark.parametrize("output", ["srl.duckdb", "m.srlmodel"])
def test_the_output_cannot_take_the_place_of_the_store_or_the_model(trained, output):
    trained.export_model("m", "m.srlmodel")
    before = Path(output).read_bytes()
    with pytest.raises(srldb.SrldbError, match="would be overwritten"):
        trained.parse("sample-dev", "m.srlmodel", output)
    assert Path(output).read_bytes() == before
