import duckdb
import pytest
from small_corpora import SLEEPS, conll09

import srldb
from srldb.sample import SAMPLE


def second_version(store):
    store.import_corpus(conll09("tiny.txt", SLEEPS))
    return store.train("tiny", name="m", reranker=False, jobs=1).model


def test_version_1_gives_the_same_output_whatever_happens_later(trained):
    def output(model):
        return model.label(srldb.read(SAMPLE))

    first = output(trained.model("m:1"))
    assert output(second_version(trained)) != first
    assert output(trained.model("m:1")) == first

    trained.export_model("m:1", "m.srlmodel")
    assert output(srldb.load_model("m.srlmodel")) == first
    other = srldb.open("other.duckdb")
    other.import_model("m.srlmodel")
    assert output(other.model("m")) == first

    trained.remove_corpus("sample-train")
    assert output(trained.model("m:1")) == first


def test_every_form_of_reference_finds_its_version(trained):
    first, second = trained.export_model("m", "old.srlmodel"), second_version(trained)
    trained.export_model("m:1", "bare")
    trained.alias_model("m:1", "best")
    for reference in ("m:1", "m@best", "old.srlmodel", "./bare", "bare"):
        assert trained.model(reference).sha256 == first.sha256
    trained.alias_model("m", "best")
    assert {trained.model(reference).sha256 for reference in ("m", "m:2", "m@best")} == {second.sha256}


def test_a_version_number_is_never_given_again(trained):
    trained.export_model("m", "m.srlmodel")
    trained.remove_model("m:1", force=True)
    for table in ("models", "runs", "weights", "stored_model_chunks", "stored_model_weights", "stored_outcomes"):
        assert trained.sql(f"FROM {table} LIMIT 1") == []
    assert trained.import_model("m.srlmodel").reference == "m:2"


def test_a_stored_model_that_was_damaged_is_refused(trained):
    with duckdb.connect(trained.path) as connection:
        connection.execute("DELETE FROM stored_model_chunks WHERE chunk = 3")
    with pytest.raises(srldb.ModelFileError, match="m:1 is damaged"):
        trained.model("m")


@pytest.mark.parametrize("name", ["", "a:1", "a@b", "a/b", "a.srlmodel"])
def test_a_name_that_could_be_taken_for_a_reference_is_refused(trained, name):
    with pytest.raises(srldb.SrldbError, match="cannot name a model"):
        trained.train("sample-dev", name=name)


def test_the_weights_and_instances_views_give_the_labels_that_the_model_gives(trained):
    trained.train("sample-dev", name="w", features="thesis-de", reranker=False, jobs=1)
    run = trained.evaluate("w", "sample-dev", gold_senses=True)
    rows = trained.sql(
        """WITH features AS (
            SELECT sentence, predicate, argument, template, value FROM feature_instances
            WHERE corpus = 'sample-dev' AND stage = 'ac'
        ), scores AS (
            SELECT sentence, predicate, argument, w.label, sum(weight) AS score
            FROM (FROM features UNION SELECT sentence, predicate, argument, '(bias)', NULL FROM features) AS f
            JOIN weights AS w ON w.template = f.template AND w.value IS NOT DISTINCT FROM f.value
            WHERE model = 'w' AND stage = 'ac' GROUP BY ALL
        )
        SELECT arg_max(s.label, score) AS summed, p.label AS given
        FROM scores AS s JOIN predictions AS p USING (sentence, predicate, argument)
        WHERE run = ? GROUP BY sentence, predicate, argument, p.label""",
        [run.id],
    )
    assert len(rows) > 50
    assert [row.summed for row in rows] == [row.given for row in rows]
