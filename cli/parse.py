"""The `parse` command."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from srldb._util.plurals import count_of
from srldb._util.progress import silent
from srldb.formats.detection import Format, OutputFormat
from srldb.formats.labels import Spelling

from .common import (
    REFERENCE_HELP,
    Author,
    Db,
    Encoding,
    ExpectSha256,
    Jobs,
    Json,
    Layer,
    Message,
    NoReranker,
    Replace,
    Scheduler,
    Syntax,
    open_store,
)
from .printing import show_json
from .streams import destination
from .suffixes import warn_of_corpus_suffix
from .terminal import say, show_progress

Spacy = Annotated[
    str | None,
    Option(
        metavar="PIPELINE",
        help="The name or folder of a spaCy pipeline. Default: the one that parsed the model's training corpus.",
    ),
]


def parse(
    input: Annotated[
        list[str],
        Argument(help="The input to label: files, folders, - for standard input, or the name of a stored corpus."),
    ],
    model: Annotated[str, Option(help=REFERENCE_HELP)],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The file to write, or a folder to write one file per input. With a folder, an interrupted job "
            "resumes when it is run again.",
        ),
    ] = None,
    format: Annotated[
        OutputFormat | None,
        Option(
            help="The format to write. Default: readable on a terminal, otherwise jsonl with --lines and --text-field, "
            "and else the format of the input."
        ),
    ] = None,
    text: Annotated[
        bool,
        Option(
            "--text", help="Treat the input as raw text. An encoder model splits it itself, and other models use spaCy."
        ),
    ] = False,
    lines: Annotated[
        bool,
        Option(
            "--lines",
            help="Treat each line as a separate raw text. jsonl output has one line for each, with the input and its "
            "sentences.",
        ),
    ] = False,
    text_field: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Treat each line as a JSON object, and label the text in this field. jsonl output has one line for "
            "each, with the whole object and its sentences.",
        ),
    ] = None,
    tokenized: Annotated[
        bool,
        Option(
            "--tokenized",
            help="Treat each line as one sentence, with its words separated by white space. The words are kept as "
            "they are.",
        ),
    ] = False,
    spacy: Spacy = None,
    predicates: Annotated[
        Literal["auto", "given", "find"],
        Option(
            help="Use the predicates marked in the input (given), or let the model identify them (find). auto means "
            "find for plain CoNLL-U and text, and given otherwise."
        ),
    ] = "auto",
    save_as: Annotated[
        str | None, Option(help="Store the output as a corpus with this name, marked as model-labelled.")
    ] = None,
    replace: Replace = False,
    update: Annotated[
        bool,
        Option(
            "--update",
            help="With --save-as, update that corpus: its checked sentences keep their labels, the others get the "
            "model's, and new ones are added.",
        ),
    ] = False,
    message: Message = None,
    author: Author = None,
    force: Annotated[
        bool,
        Option(
            "--force",
            help="Allow the output to overwrite a labelled input, the --syntax file, the model file or another store.",
        ),
    ] = False,
    submission: Annotated[
        bool, Option("--submission", help="Write the output in the form that the official CoNLL-2009 scorer expects.")
    ] = False,
    no_reranker: NoReranker = False,
    min_probability: Annotated[
        float, Option(min=0, max=1, help="Omit arguments whose probability is below this value.")
    ] = 0.0,
    verbs_only: Annotated[
        bool, Option("--verbs-only", help="Omit predicates that are not tagged as verbs or auxiliaries, such as nouns.")
    ] = False,
    labels: Annotated[
        Spelling | None,
        Option(
            help="Spell roles like A0 (short) or like ARG0 (long). Default: as in the model's first training corpus."
        ),
    ] = None,
    layer: Layer = None,
    input_format: Annotated[
        Format | None, Option(help="The input's format. Default: detected from the content.")
    ] = None,
    encoding: Encoding = "utf-8",
    syntax: Syntax = None,
    skip_invalid: Annotated[
        bool,
        Option("--skip-invalid", help="Copy invalid sentences and lines to the output unlabelled instead of stopping."),
    ] = False,
    expect_sha256: ExpectSha256 = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Label predicates, senses and arguments with a trained model."""
    to_stdout = str(output) == "-" or (output is None and save_as is None)
    if json and to_stdout:
        raise typer.BadParameter(
            "--json prints a summary, so use -o FILE or --save-as for the labelled sentences. "
            "To print them as JSON, use --format jsonl."
        )
    on_terminal = to_stdout and sys.stdout.isatty()
    if on_terminal and not submission:
        format = format or "readable"
    # A progress bar would be drawn over the sentences.
    parsed = open_store(db, progress=silent if on_terminal else show_progress).parse(
        input,
        model,
        destination(output, escape=format != "readable") if to_stdout or output else None,
        format=format,
        text=text,
        lines=lines,
        text_field=text_field,
        tokenized=tokenized,
        spacy=spacy,
        input_format=input_format,
        encoding=encoding,
        syntax=syntax,
        skip_invalid=skip_invalid,
        predicates=predicates,
        layer=layer,
        reranker=not no_reranker,
        min_probability=min_probability,
        verbs_only=verbs_only,
        labels=labels,
        save_as=save_as,
        replace=replace,
        update=update,
        message=message,
        author=author,
        submission=submission,
        expect_sha256=expect_sha256,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
    )
    warn_of_corpus_suffix(output)
    if json:
        show_json(parsed)
    else:
        say(
            f"Labelled {count_of(parsed.sentences, 'sentence')}: "
            f"{count_of(parsed.predicates, 'predicate')}, {count_of(parsed.arguments, 'argument')}."
            + (f" Faulty and left unlabelled: {parsed.skipped:,}." if parsed.skipped else "")
            + (f" Files finished by an earlier run: {parsed.resumed:,} of {parsed.files:,}." if parsed.resumed else "")
        )
