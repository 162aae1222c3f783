"""Registers the commands, and turns exceptions into error messages and exit statuses."""

import copy
import logging
import sys
from typing import Annotated

import typer

from srldb._util import hidden_pandas, scratch
from srldb._util.errors import SrldbError

from . import (
    analysis,
    annotation,
    common,
    corpus,
    demo,
    evaluate,
    features,
    history,
    model,
    parse,
    review,
    serve,
    setup,
    sql,
    train,
)
from .common import Db, group
from .db import app as db_app
from .streams import standard_streams
from .terminal import MessageHandler, say, stop_progress

app = group("Semantic role labelling, with corpora, features, models and runs in one DuckDB file.")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"srldb {version('srldb')}")
        raise typer.Exit


@app.callback()
def root(
    db: Db = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    common.remember_store(db, outermost=True)


app.command("demo")(demo.demo)
app.command("setup")(setup.setup)
app.command("import")(corpus.import_)
app.command("export")(corpus.export)
app.command("annotate")(corpus.annotate)
app.command("train")(train.train)
app.command("parse")(parse.parse)
app.command("serve")(serve.serve)
app.command("workbench")(serve.workbench)
app.command("eval")(evaluate.evaluate)
app.command("score")(evaluate.score)
app.command("runs")(evaluate.runs)
app.command("errors")(analysis.errors)
app.command("compare")(analysis.compare)
app.command("explain")(analysis.explain)
app.command("report")(analysis.report)
app.command("sql")(sql.sql)
corpus.app.command("check")(review.check)
corpus.app.command("history")(history.history)
corpus.app.command("diff")(history.diff)
corpus.app.command("revert")(history.revert)
corpus.app.command("suggest")(annotation.suggest)
corpus.app.command("agree")(annotation.agree)
corpus.app.command("merge")(annotation.merge)
app.add_typer(corpus.app, name="corpus")
app.add_typer(features.app, name="features")
app.add_typer(model.app, name="model")
app.add_typer(db_app, name="db")
app.add_typer(review.lexicon_app, name="lexicon")


def _app_for(arguments: list[str]) -> typer.Typer:
    """Return the application with only the command that is named first, since Typer is slow to prepare them all."""
    narrowed = copy.copy(app)
    narrowed.registered_commands = [each for each in app.registered_commands if [each.name] == arguments[:1]]
    narrowed.registered_groups = [each for each in app.registered_groups if [each.name] == arguments[:1]]
    return narrowed if narrowed.registered_commands or narrowed.registered_groups else app


@standard_streams()
def run() -> None:
    hidden_pandas.hide()
    log = logging.getLogger("srldb")
    log.handlers = [MessageHandler()]
    log.setLevel(logging.INFO)
    try:
        try:
            _app_for(sys.argv[1:])()
        finally:
            hidden_pandas.reveal()
            stop_progress()
            sys.stdout.flush()
    except SrldbError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except MemoryError:
        _fail("There is not enough memory. Try --jobs 1, or use a smaller part of the corpus.")


def _fail(message: str) -> None:
    say(f"Error: {scratch.hide_paths(message)}")
    sys.exit(1)
