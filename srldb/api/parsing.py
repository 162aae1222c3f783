"""Labelling files, folders, raw text and stored corpora."""

import hashlib
import logging
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from .._util.errors import SrldbError, UnknownNameError
from .._util.files import PathLike, suffix_of
from ..bulk import inputs
from ..bulk.inputs import File, Input
from ..bulk.job import Job
from ..bulk.outputs import Folder, OneOutput, is_folder, stamp
from ..bulk.overwriting import Protected
from ..corpus.sentence import Parser, Sentence
from ..formats.reader import Reader
from ..formats.writer import Output, format_for
from ..models.model import Model
from ..models.request import Request
from ..parallel.workers import executor_for
from ..store.corpora import Corpus, check_name
from ..store.notes import Note
from ..store.recognition import check_output
from ..text.installed import parser_named, pipeline_source
from ..text.line_inputs import LineReader
from .workspace import Reference, Workspace

log = logging.getLogger(__name__)


@dataclass
class Parsed:
    """How much was labelled, and by which model."""

    model: str
    sha256: str
    sentences: int
    predicates: int
    arguments: int
    skipped: int  # invalid sentences, which are not counted in `sentences`
    files: int
    resumed: int  # files finished by an earlier run, which are included in the counts


@dataclass(frozen=True)
class Source:
    """What to label, and how to read it."""

    paths: Sequence[PathLike]
    text: bool
    lines: bool
    text_field: str | None
    tokenized: bool
    spacy: PathLike | None
    format: str | None
    encoding: str
    syntax: Sequence[PathLike]
    skip_invalid: bool

    @property
    def is_by_line(self) -> bool:
        """Whether each line is a separate input."""
        return self.lines or self.text_field is not None

    @property
    def is_text(self) -> bool:
        """Whether the input is raw or tokenized text, and not a corpus."""
        return self.text or self.is_by_line or self.tokenized

    @property
    def reading(self) -> object:
        """What tells this way of reading the files from the others, when a job is resumed."""
        if self.is_by_line:
            return "lines", self.text_field
        return "tokenized" if self.tokenized else self.format

    def check(self, request: Request) -> None:
        if not self.paths:
            raise SrldbError("There is no input to label.")
        if sum([self.text, self.lines, self.text_field is not None, self.tokenized]) > 1:
            raise SrldbError(
                "Choose either --text (each file is a text), --lines (each line is), --text-field (a field of each "
                "JSON line is) or --tokenized (each line is a sentence, split into words)."
            )
        if self.spacy is not None and not self.is_text:
            raise SrldbError(
                "--spacy goes with --text, --lines, --text-field or --tokenized. To parse the tokens of a corpus, use "
                "`srldb annotate`."
            )
        if self.is_text and (request.predicates == "given" or request.layer or self.format or self.syntax):
            raise SrldbError(
                f"{'Tokenized' if self.tokenized else 'Raw'} text has no predicate marks or syntax, so --predicates "
                "given, --layer, --input-format and --syntax do not apply."
            )


@dataclass(frozen=True)
class Destination:
    """Where the labelled sentences go."""

    output: Output | None
    format: str | None
    submission: bool
    force: bool
    save_as: str | None
    replace: bool
    update: bool
    note: Note

    def checked_format(self) -> str | None:
        if self.output is None and self.save_as is None:
            raise SrldbError(
                "Give an output or a corpus to save as. To get the sentences in Python, use `model.label`."
            )
        if self.submission and self.format not in (None, "conll09"):
            raise SrldbError(f"A submission is always conll09, so it cannot be {self.format}.")
        if self.update and (self.replace or self.save_as is None):
            raise SrldbError("--update goes with --save-as, and not with --replace.")
        if self.save_as is not None:
            check_name(self.save_as)
        return None if self.output is None else format_for(self.output, "conll09" if self.submission else self.format)


def parse(
    workspace: Workspace,
    reference: Reference,
    source: Source,
    request: Request,
    destination: Destination,
    *,
    expect_sha256: str | None,
    jobs: int | None,
    scheduler: str | None,
) -> Parsed:
    format, output, save_as = destination.checked_format(), destination.output, destination.save_as
    source.check(request)
    if source.is_by_line and format is None and not _is_named_as_corpus(output):
        format = "jsonl"  # the only format that has a result for each input
    model = workspace.model(reference, expect_sha256)
    log.info("Model: %s", model)
    corpus = None if source.is_text else _stored_input(workspace, source.paths)
    files = [] if corpus else inputs.files_of(source.paths, text=source.is_text)
    openers, parser = _inputs(workspace, model, source, request, corpus, files)
    model.labeller.warn_of_other_parser(parser)

    sink = OneOutput(output, format, optional=save_as is not None)
    if isinstance(output, str | os.PathLike):
        _check_outside_the_input(output, source.paths)
        if is_folder(output, files):
            _check_output_folder(output, files)
            reading = source.reading, source.encoding, list(map(stamp, source.syntax))
            settings = model.sha256, request, format, parser, *reading, destination.submission
            sink = Folder(
                output, format, files, hashlib.sha256(ascii(settings).encode()).hexdigest()[:16], text=source.is_text
            )
        _check_overwriting(workspace, sink.paths(), model, source, files, force=destination.force)

    note = destination.note.or_else(f"Label with {model.reference}")
    announce = request.predicates == "auto"
    job = Job(model, openers, sink, workspace.progress, announce, destination.submission, save_as is not None)
    with executor_for(jobs, scheduler, short_calls=True) as executor:
        labelled = job.run(executor)
        if save_as is None:
            deque(labelled, maxlen=0)
        else:
            _save(workspace, labelled, save_as, replace(destination, note=note), corpus.language if corpus else None)
    if save_as is not None and job.counts.skipped:
        log.warning(
            "A corpus cannot hold faulty sentences, so '%s' lacks %d of the input's sentences.",
            save_as,
            job.counts.skipped,
        )
    return Parsed(model.reference, model.sha256, **asdict(job.counts), files=len(files), resumed=job.resumed)


def _save(
    workspace: Workspace, labelled: Iterator[Sentence], name: str, destination: Destination, language: str | None
) -> None:
    from . import corpora, updating  # slow to import

    if destination.update:
        updating.update(workspace, name, labelled, destination.note, keep_checked=True)
    else:
        options: dict[str, Any] = {"language": language, "replace": destination.replace, **asdict(destination.note)}
        log.info("The labels are in %s.", corpora.add(workspace, labelled, name, **options).reference)


def _is_named_as_corpus(output: Output | None) -> bool:
    return isinstance(output, str | os.PathLike) and suffix_of(output).startswith(".conll")


def _stored_input(workspace: Workspace, paths: Sequence[PathLike]) -> Corpus | None:
    """Return the stored corpus that the input names, if any.

    A file takes precedence over a corpus of the same name, and a corpus over a folder; ./name is always the folder.
    """
    name = paths[0]
    is_file = name == "-" or (Path(name).exists() and not Path(name).is_dir())
    if len(paths) > 1 or is_file or not isinstance(name, str) or ("/" in name and Path(name).is_dir()):
        return None
    if not workspace.database.exists():
        return None
    if not (corpus := workspace.find_corpus(name)) and not Path(name).is_dir():
        raise UnknownNameError.among("file or corpus", name, [each.name for each in workspace.corpora()])
    return corpus


def _inputs(
    workspace: Workspace, model: Model, source: Source, request: Request, corpus: Corpus | None, files: Sequence[File]
) -> tuple[Sequence[Callable[[], Input]], Parser | None]:
    """Return a function to open each input, and the spaCy pipeline that their syntax comes from, if any."""
    if corpus:
        return [partial(inputs.stored_corpus, workspace.sentences(corpus.name), request)], corpus.parser_of(
            request.layer
        )
    if source.text or source.is_by_line:
        own = model.splitter_for(source.spacy)
        splitter = own or _pipeline(workspace, model, source)
        parser = parser_named(splitter) if isinstance(splitter, str) else None
        if source.text:
            return [partial(inputs.text_file, file, source.encoding, splitter, request) for file in files], parser
        lines = LineReader(source.encoding, source.text_field, own, source.skip_invalid)
        return [partial(inputs.file_of_lines, file, lines, splitter, request) for file in files], parser
    if source.tokenized:
        optional = _pipeline(workspace, model, source) if model.parses_words(source.spacy) else None
        open_file = partial(inputs.tokenized_file, lenient=source.skip_invalid)
        openers = [partial(open_file, file, source.encoding, optional, request) for file in files]
        return openers, parser_named(optional) if optional else None
    reader, needs_trees = Reader(source.encoding, source.syntax, source.skip_invalid), model.labeller.needs_trees
    return [partial(inputs.corpus_file, file, reader, source.format, request, needs_trees) for file in files], None


def _pipeline(workspace: Workspace, model: Model, source: Source) -> str:
    from .corpora import pipeline_folder  # slow to import

    folder = pipeline_folder(workspace, model.parser)
    return pipeline_source(source.spacy, model.parser, model.reference, folder)


def _check_overwriting(
    workspace: Workspace,
    outputs: Sequence[PathLike],
    model: Model,
    source: Source,
    files: Sequence[File],
    *,
    force: bool,
) -> None:
    model_file = model.reference if model.version is None else None
    protected = Protected(
        [file.path for file in files], source.syntax, model_file, source.is_text, source.encoding, source.format
    )
    for path in outputs:
        check_output(path, workspace.database.file, force=force)
        if not force:
            protected.check(path)


def _check_outside_the_input(output: PathLike, paths: Sequence[PathLike]) -> None:
    for path in paths:
        if Path(path).is_dir() and Path(output).resolve().is_relative_to(Path(path).resolve()):
            raise SrldbError(f"{output} is inside the input {path}, and would be read as a part of it.")


def _check_output_folder(folder: PathLike, files: Sequence[File]) -> None:
    for file in files:
        if file.path == "-":
            raise SrldbError(
                "Standard input has no name to give an output file in a folder. Write to a single file instead."
            )
        if Path(file.path).resolve().is_relative_to(Path(folder).resolve()):
            raise SrldbError(f"{folder} holds the input {file.path}, which could be overwritten. Name another folder.")
