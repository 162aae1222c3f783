"""The `demo` command."""

import shlex
import sys
from pathlib import Path
from shutil import which

from .common import Db, Json, named_store, open_store
from .corpus import show_corpora
from .printing import show, show_json
from .sql import show_result
from .train import show_trained


def demo(json: Json = False, db: Db = None) -> None:
    """Try srldb on a bundled sample corpus.

    Imports the sample into srldb-demo.duckdb, then trains a model, evaluates it and queries its errors.
    """
    from srldb import demo

    store = open_store(named_store(db) or Path(demo.STORE))
    result = demo.run(store)
    if json:
        show_json({"store": store.path, **result.trained.as_dict(), "errors": result.errors.dicts()})
        return
    show(
        "The sample is English text written and labelled by a language model. It shows the steps and is not a "
        "benchmark."
    )
    show(f"\n1. Imported into {store.path}, and split:\n")
    show_corpora(result.corpora)
    show("\n2. Trained on sample-train, and scored on sample-dev:\n")
    show_trained(result.trained)
    show(f"\n3. Queried the most common errors with SQL:\n\n{result.query}\n")
    show_result(result.errors)
    # `make demo` does not activate its virtual environment, so `srldb` may not be on the PATH.
    program = "srldb" if which("srldb") else shlex.quote(str(Path(sys.executable).with_name("srldb")))
    here = f"{program} --db {shlex.quote(str(store.path))}"
    show(
        f"""
Next, try:
  {here} parse sample-dev --model {result.trained.model.reference}
  {here} sql "SELECT kind, gold, predicted, arg_form, text FROM errors LIMIT 10"
  {here} features show DeprelPath
And on a corpus of your own:
  {program} import corpus.conllu
  {program} train --cv 5"""
    )
