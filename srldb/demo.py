"""A short demonstration that imports, trains, evaluates and queries, using the bundled sample."""

from typing import NamedTuple

from ._util.errors import SrldbError
from .api.store import Store
from .api.training import Trained
from .sample import SAMPLE
from .store.corpora import Corpus
from .store.query import Result

STORE = "srldb-demo.duckdb"
QUERY = """SELECT kind, gold, predicted, count(*) AS n FROM errors WHERE run = {run}
GROUP BY ALL ORDER BY n DESC, kind, gold, predicted LIMIT 5"""


class Demo(NamedTuple):
    corpora: list[Corpus]
    trained: Trained
    query: str
    errors: Result


def run(store: Store) -> Demo:
    if store.path.exists() and "sample" not in [corpus.name for corpus in store.corpora()]:
        raise SrldbError(f"{store.path} holds other work, and the demo needs a separate store. Name a new file.")
    store.import_corpus(SAMPLE, "sample", language="en")
    parts = store.split_corpus("sample", dev=0.2, test=0)
    trained = store.train("sample-train", name="demo", dev="sample-dev", jobs=1)
    assert trained.run
    query = QUERY.format(run=trained.run.id)
    return Demo(parts, trained, query, store.sql(query))
