"""Options shared by many commands, and helpers for opening the store."""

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

Db = Annotated[
    Path | None,
    typer.Option(help="Path of the store. Default: $SRLDB if it is set, otherwise srl.duckdb.", show_default=False),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as a single JSON document.")]
Layer = Annotated[
    LayerName | None,
    typer.Option(help="The syntax layer to read. Default: predicted if the corpus has it, otherwise gold."),
]
LayerOrNone = Annotated[
    Literal["gold", "predicted", "none"] | None,
    typer.Option(
        help="The syntax layer to read. With none, an encoder is scored from the words alone. Default: predicted if "
        "the corpus has it, otherwise gold."
    ),
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write. Default: standard output.")]
Encoding = Annotated[str, typer.Option(help="The character encoding of the input.")]
Syntax = Annotated[
    list[str] | None,
    typer.Option(
        metavar="UD_FILE",
        help="The CoNLL-U file with the words and syntax for stand-off up2 or bracket input. Can be repeated.",
    ),
]
ExpectSha256 = Annotated[
    str | None, typer.Option(help="Fail unless the model's SHA-256 checksum starts with these hex digits (at least 8).")
]
NoReranker = Annotated[
    bool, typer.Option("--no-reranker", help="Use only the local classifiers, without the reranker.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Replace what is already stored under the same name.")]
Message = Annotated[
    str | None, typer.Option("--message", "-m", help="A note on the new revision. Default: what the command did.")
]
Author = Annotated[
    str | None, typer.Option(help="Who makes the new revision. Default: $SRLDB_AUTHOR, otherwise your login name.")
]
Force = Annotated[bool, typer.Option("--force", help="Write the output file even if that overwrites another store.")]
Seed = Annotated[int, typer.Option(help="The random seed.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Number of cores to use. Default: all.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address instead of in local processes."),
]
Add = Annotated[
    list[str] | None,
    typer.Option(
        metavar="STAGE:TEMPLATE", help="Add a feature template to a stage, as in ac:ArgPOS+Sense. Can be repeated."
    ),
]
CoreLabels = Annotated[
    str | None,
    typer.Option(help="A regular expression that matches the core argument labels. Default: from the feature set."),
]
Protocol = Annotated[
    Literal["tosik"] | None,
    typer.Option(
        help="Follow the protocol of Tosik (2015): use only sentences with one verbal predicate, gold senses, and "
        "the labels A0 to A9."
    ),
]
CorpusName = Annotated[str, typer.Argument(help="A stored corpus: its name, or name:3 for a revision.")]
OnlyCorpus = Annotated[
    str | None, typer.Argument(help="The name of a stored corpus. Optional if the store has only one.")
]
REFERENCE_HELP = "A stored model (name, name:3 or name@alias) or the path of an exported model."
Reference = Annotated[str, typer.Argument(help=REFERENCE_HELP)]

_named_store: Path | None = None


def remember_store(db: Path | None, *, outermost: bool = False) -> None:
    """Remember a --db option that was given before the command's name."""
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
        except OutputClosedError:  # the reader closed the pipe early, as with `| head`
            raise typer.Exit from None
        except BrokenPipeError as error:  # Typer would exit silently on this
            raise SrldbError("The connection to another process was lost. Run the command again.") from error


def group(help: str) -> typer.Typer:
    # Plain help starts faster than Rich's, and does not treat square brackets as markup.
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
