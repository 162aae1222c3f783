"""parse."""

import sys
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from srldb.corpus.formats import Format, OutputFormat

from .common import (
    REFERENCE_HELP,
    Db,
    Encoding,
    ExpectSha256,
    Json,
    Layer,
    NoReranker,
    Output,
    Replace,
    Syntax,
    open_store,
)
from .printing import show_json
from .terminal import say


def parse(
    input: Annotated[str, Argument(help="A file, - for standard input, or a stored corpus.")],
    model: Annotated[str, Option(help=REFERENCE_HELP)],
    output: Output = None,
    format: Annotated[OutputFormat | None, Option(help="The format to write. Default: that of the input.")] = None,
    predicates: Annotated[
        Literal["auto", "given", "find"], Option(help="auto finds them in plain CoNLL-U, else takes the marked ones.")
    ] = "auto",
    save_as: Annotated[str | None, Option(help="Store the output as this corpus, marked as a model's.")] = None,
    replace: Replace = False,
    submission: Annotated[bool, Option("--submission", help="Write what the CoNLL-2009 scorer needs.")] = False,
    no_reranker: NoReranker = False,
    min_probability: Annotated[float, Option(min=0, max=1, help="Leave out less probable arguments.")] = 0.0,
    layer: Layer = None,
    input_format: Annotated[Format | None, Option(help="The input's format. Default: told from the content.")] = None,
    encoding: Encoding = "utf-8",
    syntax: Syntax = None,
    skip_invalid: Annotated[bool, Option("--skip-invalid", help="Pass faulty sentences through unlabelled.")] = False,
    expect_sha256: ExpectSha256 = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Label predicates, senses and arguments."""
    to_stdout = str(output) == "-" or (output is None and save_as is None)
    if json and to_stdout:
        raise typer.BadParameter("--json prints a summary, so the sentences need -o FILE or --save-as.")
    parsed = open_store(db).parse(
        input,
        model,
        sys.stdout if to_stdout else output,
        format=format,
        input_format=input_format,
        encoding=encoding,
        syntax=syntax,
        skip_invalid=skip_invalid,
        predicates=predicates,
        layer=layer,
        reranker=not no_reranker,
        min_probability=min_probability,
        save_as=save_as,
        replace=replace,
        submission=submission,
        expect_sha256=expect_sha256,
    )
    if json:
        show_json(parsed)
    else:
        say(
            f"Labelled {parsed.sentences:,} sentences: "
            f"{parsed.predicates:,} predicates, {parsed.arguments:,} arguments."
            + (f" Faulty and left unlabelled: {parsed.skipped:,}." if parsed.skipped else "")
        )
