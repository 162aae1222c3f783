import shutil

import pytest
from small_corpora import propositions

import srldb
from srldb import SrldbError

ADDED = ["ac:Suffix", "ac:Suffix+Sense", "ai:Between", "pd:Children"]


def train(store):
    return store.train("sample-dev", name="own", features="thesis-de", add=ADDED, reranker=False, jobs=1).model


@pytest.fixture(scope="module")
def custom_file(tmp_path_factory, trained_file):
    store = srldb.open(shutil.copy(trained_file, tmp_path_factory.mktemp("own")))
    store.define_template("Suffix", "right(arg.form, 2)")
    store.define_template("Between", "(SELECT list(upos) FROM words WHERE token BETWEEN arg.token AND pred.token)")
    store.define_template("Children", "[w.lemma FOR w IN words IF w.head = pred.token]")
    train(store)
    return store.path


@pytest.fixture
def custom(store, custom_file):
    shutil.copy(custom_file, store.path)
    return store


def suffix_lengths(store, view):
    return store.sql(f"SELECT max(length(value)) FROM {view} AND template = 'Suffix'")[0][0]


def test_user_defined_templates_have_instances_and_weights(custom):
    rows = custom.sql(
        """SELECT value, right(form, 2) AS suffix FROM feature_instances AS i
        JOIN tokens AS t ON (t.corpus, t.sentence, t.token) = (i.corpus, i.sentence, i.argument)
        WHERE template = 'Suffix'"""
    )
    assert len(rows) == custom.corpus("sample-dev").arguments
    assert all(row.value == row.suffix for row in rows)
    for view in ("feature_instances", "weights"):
        assert set(ADDED) <= {row[0] for row in custom.sql(f"SELECT DISTINCT stage || ':' || template FROM {view}")}


def test_an_exported_model_brings_its_templates_to_another_store_or_none(custom):
    sentences = list(custom.sentences("sample-train"))
    expected = propositions(custom.model("own").label(sentences))
    custom.export_model("own", "own.srlmodel")
    other = srldb.open("other.duckdb")
    other.define_template("Suffix", "pred.pos")
    other.import_model("own.srlmodel")
    for model in (srldb.load_model("own.srlmodel"), other.model("own")):
        assert propositions(model.label(sentences)) == expected
    assert any(value.weights for value in other.profile_template("Between", stage="ai", model="own").values)


def test_redefinition_changes_no_model_and_reuses_no_stale_instances(custom):
    sentences = list(custom.sentences("sample-train"))
    before = list(custom.model("own:1").label(sentences))
    custom.define_template("Suffix", "right(arg.form, 4)")
    assert list(custom.model("own:1").label(sentences)) == before
    assert suffix_lengths(custom, "feature_instances WHERE true") is None
    train(custom)
    assert suffix_lengths(custom, "feature_instances WHERE true") == 4
    assert [suffix_lengths(custom, f"weights WHERE version = {version}") for version in (1, 2)] == [2, 4]
    assert custom.profile_template("Suffix", model="own:1").parts[0].expression == "right(arg.form, 2)"


def test_a_template_stays_while_a_set_needs_it(custom):
    with pytest.raises(SrldbError, match=r"needs Children as it is.* pd cannot use"):
        custom.define_template("Children", "arg.form")
    with pytest.raises(SrldbError, match="Remove those first"):
        custom.remove_features("Children")
    custom.remove_features(custom.model("own").features.feature_set.name)
    assert custom.remove_features("Children") == "template"
    assert "Children" not in custom.templates()
    assert custom.evaluate("own", "sample-dev").scores.arg_f1 > 90
