import shutil

import pytest
from small_corpora import propositions

import srldb
from srldb import SrldbError

ADDED = ["ac:Suffix", "ac:Suffix+Sense", "ai:Between", "pd:Children"]


def train(store):
    return store.train("sample-dev", name="own", features="thesis-de", add=ADDED, reranker=False, jobs=1).model


@pytest.fixture(scope="module")
def own_file(tmp_path_factory, trained_file):
    store = srldb.open(shutil.copy(trained_file, tmp_path_factory.mktemp("own")))
    store.define_template("Suffix", "right(arg.form, 2)")
    store.define_template("Between", "(SELECT list(upos) FROM words WHERE token BETWEEN arg.token AND pred.token)")
    store.define_template("Children", "[w.lemma FOR w IN words IF w.head = pred.token]")
    train(store)
    return store.path


@pytest.fixture
def own(store, own_file):
    shutil.copy(own_file, store.path)
    return store


def suffix_lengths(store, view):
    return store.sql(f"SELECT max(length(value)) FROM {view} AND template = 'Suffix'")[0][0]


def test_own_templates_have_instances_and_weights(own):
    rows = own.sql(
        """SELECT value, right(form, 2) AS suffix FROM feature_instances AS i
        JOIN tokens AS t ON (t.corpus, t.sentence, t.token) = (i.corpus, i.sentence, i.argument)
        WHERE template = 'Suffix'"""
    )
    assert len(rows) == own.corpus("sample-dev").arguments
    assert all(row.value == row.suffix for row in rows)
    for view in ("feature_instances", "weights"):
        assert set(ADDED) <= {row[0] for row in own.sql(f"SELECT DISTINCT stage || ':' || template FROM {view}")}


def test_an_exported_model_brings_its_templates_to_another_store_or_none(own):
    sentences = list(own.sentences("sample-train"))
    expected = propositions(own.model("own").label(sentences))
    own.export_model("own", "own.srlmodel")
    other = srldb.open("other.duckdb")
    other.define_template("Suffix", "pred.pos")
    other.import_model("own.srlmodel")
    for model in (srldb.load_model("own.srlmodel"), other.model("own")):
        assert propositions(model.label(sentences)) == expected
    assert any(value.weights for value in other.profile_template("Between", stage="ai", model="own").values)


def test_redefinition_changes_no_model_and_reuses_no_stale_instances(own):
    sentences = list(own.sentences("sample-train"))
    before = list(own.model("own:1").label(sentences))
    own.define_template("Suffix", "right(arg.form, 4)")
    assert list(own.model("own:1").label(sentences)) == before
    assert suffix_lengths(own, "feature_instances WHERE true") is None
    train(own)
    assert suffix_lengths(own, "feature_instances WHERE true") == 4
    assert [suffix_lengths(own, f"weights WHERE version = {version}") for version in (1, 2)] == [2, 4]
    assert own.profile_template("Suffix", model="own:1").parts[0].expression == "right(arg.form, 2)"


def test_a_template_stays_while_a_set_needs_it(own):
    with pytest.raises(SrldbError, match=r"needs Children as it is.* pd cannot use"):
        own.define_template("Children", "arg.form")
    with pytest.raises(SrldbError, match="Remove those first"):
        own.remove_features("Children")
    own.remove_features(own.model("own").description.feature_set.name)
    assert own.remove_features("Children") == "template"
    assert "Children" not in own.templates()
    assert own.evaluate("own", "sample-dev").scores.arg_f1 > 90
