import duckdb
import pytest
from strategies import TEXTS, saved

# The columns that outside scripts rely on.
CONTRACT = {
    "corpora": "corpus language format sentences tokens predicates arguments fingerprint",
    "sentences": "corpus sentence sent_id text",
    "tokens": "corpus sentence token form lemma pos upos feats head deprel plemma ppos pupos pfeats phead pdeprel",
    "predicates": "corpus sentence predicate lemma sense",
    "arguments": "corpus sentence predicate argument label",
    "feature_templates": "template scope expression description",
    "token_features": "corpus sentence token",
    "predicate_features": "corpus sentence predicate",
    "path_features": "corpus sentence predicate argument",
    "feature_sets": "feature_set stage predicate_pos template",
    "feature_instances": "corpus layer feature_set stage sentence predicate argument template value label",
    "models": "model version system corpus feature_set parameters size_bytes sha256 created_at",
    "weights": "model version stage classifier label template value weight",
    "runs": "run model version corpus arg_f1 pred_f1 sem_f1 las layer reranker oracle gold_senses predicates protocol "
    "on_training_data",
    "label_scores": "run label gold predicted correct precision recall f1",
    "predictions": "run sentence predicate sense argument label probability",
    "errors": "run model version corpus sentence predicate argument kind gold predicted pred_lemma arg_form arg_deprel "
    "deprel_path distance text",
}


@pytest.fixture
def client(trained_file):
    with duckdb.connect(trained_file, read_only=True) as connection:
        yield connection


@pytest.mark.parametrize("view", CONTRACT)
def test_a_plain_client_gets_rows_with_the_promised_columns(client, view):
    cursor = client.execute(f"FROM {view} LIMIT 1")
    assert set(CONTRACT[view].split()) <= {column[0] for column in cursor.description}
    assert cursor.fetchall()


def test_every_view_and_column_has_a_comment(client):
    comments = client.execute(
        """SELECT view_name, column_name, v.comment, c.comment
        FROM duckdb_views() AS v JOIN duckdb_columns() AS c ON c.table_oid = v.view_oid
        WHERE NOT v.internal AND NOT starts_with(view_name, 'stored_')"""
    ).fetchall()
    assert {row[0] for row in comments} >= set(CONTRACT)
    assert [row for row in comments if not all(row)] == []


def test_the_corpus_views_show_the_cells_of_the_file(store):
    text = "# sent_id = s1\n" + TEXTS["conll09"].replace("Cats", "_").replace("A1", "ACT|PAT")
    store.import_corpus(saved(text), "c")
    assert store.sql("SELECT sentence, sent_id, text FROM sentences") == [(1, "s1", "_ try sleeping")]
    assert store.sql("FROM tokens WHERE token = 1") == [
        ("c", 1, 1, "_", "cat", "NNS", None, None, 2, "nsubj", "cats", "NN", None, None, 3, "dep")
    ]
    assert store.sql("SELECT predicate, lemma, sense FROM predicates ORDER BY ALL") == [
        (2, "try", "try.01"),
        (3, "sleep", "sleep.01"),
    ]
    assert store.sql("SELECT predicate, argument, label FROM arguments ORDER BY ALL") == [
        (2, 1, "A0"),
        (2, 3, "ACT"),
        (2, 3, "PAT"),
        (3, 1, "A0"),
    ]


def test_the_errors_of_a_run_add_up_to_its_scores(store):
    gold = TEXTS["up1-english"]
    system = gold.replace("try.01", "try.02").replace("A0\tA0", "A0|A2\t_").replace("A1", "A3")
    run = store.save_score(saved(gold, "gold.txt"), saved(system, "system.txt"))
    assert store.sql("SELECT kind, predicate, argument, gold, predicted, distance FROM errors ORDER BY kind") == [
        ("label", 2, 3, "A1", "A3", 1),
        ("missed", 3, 1, "A0", None, 2),
        ("sense", 2, None, "try.01", "try.02", None),
        ("spurious", 2, 1, None, "A2", 1),
    ]
    assert store.sql("SELECT sum(gold), sum(predicted), sum(correct) FROM label_scores") == [(3, 3, 1)]
    assert (run.scores.arg_f1, run.scores.pred_f1) == (pytest.approx(100 / 3), 50)
