"""The options that many commands share, and the way to the store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from srldb._util.errors import SrldbError
from srldb._util.files import OutputClosedError
from srldb._util.progress import Progress
from srldb.corpus.sentence import LayerName

from .terminal import show_progress

if TYPE_CHECKING:
    from srldb import Store

Db = Annotated[Path | None, typer.Option(help="The store. Default: $SRLDB, else srl.duckdb.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Layer = Annotated[LayerName | None, typer.Option(help="The syntax to read. Default: predicted, where there is one.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write. Default: standard output.")]
Encoding = Annotated[str, typer.Option(help="The encoding of the input.")]
Syntax = Annotated[
    list[str] | None, typer.Option(metavar="UD_FILE", help="The CoNLL-U file of stand-off up2; repeatable.")
]
ExpectSha256 = Annotated[str | None, typer.Option(help="Refuse a model with another checksum (8 or more digits).")]
NoReranker = Annotated[bool, typer.Option("--no-reranker", help="Use the local classifiers alone.")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace other content under the same name.")]
Force = Annotated[bool, typer.Option("--force", help="Write the output file even if that overwrites another store.")]
Seed = Annotated[int, typer.Option(help="The seed of everything random.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one per core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, in place of local processes.")
]
Add = Annotated[list[str] | None, typer.Option(metavar="STAGE:TEMPLATE", help="One more template; repeatable.")]
CoreLabels = Annotated[
    str | None, typer.Option(help="A regular expression for the core labels, in place of the set's.")
]
Protocol = Annotated[
    Literal["tosik"] | None, typer.Option(help="Sentences with one verbal predicate, gold senses, and A0 to A9 alone.")
]
CorpusName = Annotated[str, typer.Argument(help="A stored corpus.")]
OnlyCorpus = Annotated[str | None, typer.Argument(help="A stored corpus. Default: the only one.")]
REFERENCE_HELP = "name, name:3, name@alias, or the path of an exported model."
Reference = Annotated[str, typer.Argument(help=REFERENCE_HELP)]

_named_store: Path | None = None


def remember_store(db: Path | None, *, outermost: bool = False) -> None:
    """--db may stand before the command's name, too."""
    global _named_store
    _named_store = db or (None if outermost else _named_store)


def named_store(db: Path | None) -> Path | None:
    return db or _named_store


def open_store(db: Path | None, progress: Progress = show_progress) -> "Store":
    from srldb import Store

    return Store(named_store(db), progress=progress)


class _Group(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except OutputClosedError:  # the reader has all that it wants, as with `| head`
            raise typer.Exit from None
        except BrokenPipeError as error:  # on which Typer would exit without a word
            raise SrldbError("The connection to another process broke. Run the command again.") from error


def group(help: str) -> typer.Typer:
    # Plain help starts faster than Rich's, and leaves brackets in it alone.
    app = typer.Typer(
        cls=_Group,
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
    )

    @app.callback()
    def options(db: Db = None) -> None:
        remember_store(db)

    return app
