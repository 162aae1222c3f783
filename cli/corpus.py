"""The commands for corpora: `import`, `export`, `annotate` and `corpus list|show|split|subset|remove`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from srldb.formats.detection import ExportFormat, Format
from srldb.formats.labels import Spelling

from .common import (
    Author,
    CorpusName,
    Db,
    Encoding,
    Json,
    Message,
    OnlyCorpus,
    Output,
    Replace,
    Seed,
    Syntax,
    group,
    open_store,
)
from .printing import TableFormatOption, check_format, show, show_fields, show_json, show_note, show_records, show_table
from .streams import destination
from .suffixes import warn_of_corpus_suffix

if TYPE_CHECKING:
    from srldb.store.corpora import Corpus

app = group("Describe, compare, split, merge and remove corpora, and work with their revisions.")


def show_corpora(corpora: Sequence["Corpus"], json: bool = False) -> None:
    records = [corpus.as_dict() for corpus in corpora]
    if json:
        show_json(records)
        return
    optional = [name for name in ("language", "labelled_by", "parser") if any(record[name] for record in records)]
    optional += ["checked"] if any(each.model_labelled and each.checked for each in corpora) else []
    optional += ["revision"] if any(each.revision > 1 for each in corpora) else []
    show_records(records, ["corpus", "format", "sentences", "tokens", "predicates", "arguments", *optional])


def import_(
    files: Annotated[
        list[str],
        Argument(help="The corpus files, optionally compressed (.gz), or brat folders. Use - for standard input."),
    ],
    name: Annotated[
        str | None,
        Option(
            help="Import all the files as one corpus with this name. Default: one corpus per file, named after the "
            "file without its extension."
        ),
    ] = None,
    format: Annotated[
        Format | None, Option(help="The format of the files. Default: detected from the content.")
    ] = None,
    language: Annotated[
        str | None,
        Option(
            help="The language of the corpus, such as en. It chooses the default of `train --encoder`: a small English "
            "encoder for en, and a small multilingual one for any other, mixed or unknown language."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    syntax: Syntax = None,
    spans: Annotated[
        list[str] | None,
        Option(
            metavar="BRACKETS",
            help="A conll2012 or conll05 file, or a folder of them, whose spans are added to the head labels. Can be "
            "repeated.",
        ),
    ] = None,
    skip_invalid: Annotated[
        bool, Option("--skip-invalid", help="Skip invalid sentences with a warning, and import the rest.")
    ] = False,
    replace: Replace = False,
    append: Annotated[
        bool, Option("--append", help="Add the sentences to the existing corpus with the same name.")
    ] = False,
    update: Annotated[
        bool,
        Option(
            "--update",
            help="Correct the existing corpus with the same name: replace the sentences whose uid, or else sent_id, is "
            "in it, and add the others. The sentences that change are marked as checked.",
        ),
    ] = False,
    checked: Annotated[
        bool, Option("--checked", help="With --update, also mark the sentences that did not change as checked.")
    ] = False,
    based_on: Annotated[
        int | None,
        Option(
            metavar="REVISION",
            help="With --update, the number of the revision that the file was exported from. Only the file's edits "
            "are then applied, and later changes to its other sentences are kept.",
        ),
    ] = None,
    message: Message = None,
    author: Author = None,
    jobs: Annotated[
        int | None,
        Option(
            min=1, help="Processes that read large files. --append, --update and --spans use one. Default: all cores."
        ),
    ] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Import corpus files, creating the store if necessary."""
    from srldb.api.importing import name_of

    if replace + append + update > 1:
        raise typer.BadParameter("Choose one of --replace, --append and --update.")
    if (checked or based_on is not None) and not update:
        raise typer.BadParameter(f"{'--checked' if checked else '--based-on'} goes with --update.")
    groups = {name: files} if name is not None else {name_of(file): [file] for file in files}
    if name is None and len(groups) < len(files):
        raise typer.BadParameter("Two of the files have the same stem. Give --name, or import them one at a time.")
    store = open_store(db)
    corpora = [
        store.import_corpus(
            paths,
            corpus_name,
            format=format,
            language=language,
            encoding=encoding,
            syntax=syntax,
            spans=spans,
            skip_invalid=skip_invalid,
            replace=replace,
            append=append,
            update=update,
            checked=checked,
            based_on=based_on,
            message=message,
            author=author,
            jobs=jobs,
        )
        for corpus_name, paths in groups.items()
    ]
    show_corpora(corpora, json)


def export(
    corpus: CorpusName,
    output: Output = None,
    format: Annotated[
        ExportFormat | None,
        Option(help="The format to write. brat is a folder, which -o names. Default: the format it was imported from."),
    ] = None,
    labels: Annotated[
        Spelling | None, Option(help="Spell roles like A0 (short) or like ARG0 (long). Default: as imported.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Write the output even if that overwrites another store, or edited brat files.")
    ] = False,
    db: Db = None,
) -> None:
    """Write a stored corpus to a file, a brat folder or standard output."""
    stream = destination(output, escape=format != "readable")
    open_store(db).export_corpus(corpus, stream, format, labels=labels, force=force)
    warn_of_corpus_suffix(output)


def annotate(
    corpus: CorpusName,
    spacy: Annotated[str, Option(metavar="PIPELINE", help="The name or the folder of a spaCy pipeline.")],
    name: Annotated[str, Option(help="The name of the new, parsed corpus.")],
    heads: Annotated[
        Literal["parser", "gold"] | None,
        Option(
            help="parser moves each label to the parser's head of its phrase, which gives better phrases from raw "
            "text. gold leaves the labels where they are. Default: parser if the corpus's spans come from a bracket "
            "file, jsonl or brat, otherwise gold."
        ),
    ] = None,
    replace: Replace = False,
    message: Message = None,
    author: Author = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Parse a corpus with spaCy, and store the result as a new corpus.

    The pipeline's syntax becomes the predicted layer of the copy. A model trained on the copy can label raw text.
    """
    show_corpora(
        [open_store(db).annotate(corpus, spacy, name, heads=heads, replace=replace, message=message, author=author)],
        json,
    )


@app.command("list")
def list_(json: Json = False, db: Db = None) -> None:
    """List the stored corpora."""
    show_corpora(open_store(db).corpora(), json)


@app.command("show")
def show_(corpus: OnlyCorpus = None, format: TableFormatOption = "table", json: Json = False, db: Db = None) -> None:
    """Describe a corpus: its size, tags, senses and labels."""
    check_format(format, json)
    statistics = open_store(db).corpus_statistics(corpus)
    if json:
        show_json(statistics)
        return
    f1_terms = {"predicate POS": statistics.pop("predicate_pos"), "label": statistics.pop("labels")}
    show_fields({name.replace("_", " "): value for name, value in statistics.items()}, format)
    for name, tally in f1_terms.items():
        if total := sum(tally.values()):
            show_note("", format)
            rows = [(key, count, 100 * count / total) for key, count in tally.items()]
            show_table([name, "count", "%"], rows, format=format)


@app.command()
def split(
    corpus: CorpusName,
    dev: Annotated[
        float, Option(min=0, max=1, help="The fraction of sentences for CORPUS-dev, or 0 for no dev set.")
    ] = 0.1,
    test: Annotated[
        float, Option(min=0, max=1, help="The fraction of sentences for CORPUS-test, or 0 for no test set.")
    ] = 0.1,
    by: Annotated[
        Literal["sentence", "document"],
        Option(help="What stays whole. A document is a `# newdoc` group or a saved text."),
    ] = "sentence",
    seed: Seed = 0,
    replace: Replace = False,
    message: Message = None,
    author: Author = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Split a corpus into CORPUS-train, -dev and -test.

    Each sentence or document is assigned by a hash of its words, so it stays in the same part when the corpus grows.
    """
    parts = open_store(db).split_corpus(
        corpus, dev=dev, test=test, by=by, seed=seed, replace=replace, message=message, author=author
    )
    show_corpora(parts, json)


@app.command()
def subset(
    corpus: CorpusName,
    name: Annotated[str, Option(help="The name of the new corpus.")],
    where: Annotated[str, Option(help="A SQL condition on the sentences view, such as 'tokens <= 20'.")],
    replace: Replace = False,
    message: Message = None,
    author: Author = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store the sentences that meet a condition as a new corpus."""
    show_corpora(
        [open_store(db).subset_corpus(corpus, name, where, replace=replace, message=message, author=author)], json
    )


@app.command()
def remove(
    corpus: CorpusName,
    force: Annotated[
        bool,
        Option("--force", help="Remove its runs and drafts too, or one revision that a model was trained on."),
    ] = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Remove a corpus with its history, or as name:N one earlier revision. Models trained on it are kept."""
    open_store(db).remove_corpus(corpus, force=force)
    if json:
        show_json({"removed": corpus})
    else:
        show(f"Removed the {'revision' if ':' in corpus else 'corpus'} '{corpus}'.")
