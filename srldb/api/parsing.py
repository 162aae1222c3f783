"""Labelling files, folders, raw text and stored corpora."""

import hashlib
import logging
import os
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from ..bulk import inputs
from ..bulk.inputs import File, Input
from ..bulk.job import Job
from ..bulk.outputs import Folder, OneOutput, is_folder, stamp
from ..bulk.overwriting import Protected
from ..corpus.reader import Paths, Reader, listed
from ..corpus.sentence import LayerName
from ..corpus.writer import Output, format_for
from ..exceptions import SrldbError, UnknownNameError
from ..files import PathLike
from ..store import corpora
from ..store.corpora import Corpus
from ..systems.cluster import executor_for
from ..systems.request import Request
from ..text.installed import parser_named
from .models import Models, Reference

log = logging.getLogger(__name__)


@dataclass
class Parsed:
    """How much was labelled, and by which model."""

    model: str
    sha256: str
    sentences: int
    predicates: int
    arguments: int
    skipped: int  # faulty sentences, which are not among the labelled ones
    files: int
    resumed: int  # the files that an earlier run had finished, which are counted too


class Parsing(Models):
    def parse(
        self,
        input: Paths,
        model: Reference,
        output: Output | None = None,
        *,
        format: str | None = None,
        text: bool = False,
        spacy: PathLike | None = None,
        input_format: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
        predicates: str = "auto",
        layer: LayerName | None = None,
        reranker: bool = True,
        min_probability: float = 0.0,
        save_as: str | None = None,
        replace: bool = False,
        submission: bool = False,
        expect_sha256: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
    ) -> Parsed:
        """Label files, folders, `-` or a stored corpus, into `output` and into the corpus `save_as`.

        With an exported model and files on both sides, no store is needed. With `text`, the input is raw text for
        the model's spaCy pipeline, or for `spacy`. With `skip_invalid`, a faulty sentence keeps its place in the
        output, unlabelled. If `output` is a folder, each file gets one there, and those that are done are skipped.
        Without `force`, no output may overwrite a labelled input, a `syntax` file, the model's file or a store.
        """
        if output is None and save_as is None:
            raise SrldbError("Give an output or a corpus to save as. `model.label` returns the sentences instead.")
        if submission and format not in (None, "conll09"):
            raise SrldbError(f"A submission is always conll09, so it cannot be {format}.")
        if spacy is not None and not text:
            raise SrldbError("--spacy goes with --text. For a corpus's own tokens, use `srldb annotate`.")
        if text and (predicates == "given" or layer or input_format or syntax):
            raise SrldbError(
                "Text has no marks or syntax: --predicates given, --layer, --input-format and --syntax do not apply."
            )
        if save_as is not None:
            corpora.check_name(save_as)
        format = format_for(output, "conll09" if submission else format) if output is not None else None
        request, reader = Request(predicates, layer, reranker, min_probability), Reader(encoding, syntax, skip_invalid)
        model, paths = self.model(model, expect_sha256=expect_sha256), listed(input)
        log.info("Model: %s", model)
        corpus = None if text else self._stored_input(paths)
        files, parser = [] if corpus else inputs.files_of(paths), None
        sources: list[Callable[[], Input]]
        if corpus:
            parser = corpus.parser_of(layer)
            sources = [partial(inputs.stored_corpus, self.sentences(corpus.name), request)]
        elif text:
            pipeline = model.pipeline_source(spacy, self._pipeline_folder(model.parser))
            parser = parser_named(pipeline)
            sources = [partial(inputs.text_file, file, encoding, pipeline, request) for file in files]
        else:
            sources = [partial(inputs.corpus_file, file, reader, input_format, request) for file in files]
        model.check_parser(parser)
        sink = OneOutput(output, format, optional=save_as is not None)
        if is_folder(output, files):
            assert isinstance(output, str | os.PathLike)
            _check_apart(output, files)
            trees = list(map(stamp, listed(syntax)))
            settings = model.sha256, request, format, parser, input_format, encoding, trees, submission
            digest = hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]
            sink = Folder(output, format, files, digest, text=text)
        if isinstance(output, str | os.PathLike):
            _check_outside_the_input(output, paths)
            model_file = model.reference if model.version is None else None
            protected = Protected(
                [file.path for file in files], listed(syntax), model_file, text, encoding, input_format
            )
            for path in sink.paths():
                self.checked_output(path, force=force)
                if not force:
                    protected.check(path)
        job = Job(model, sources, sink, self._progress, predicates == "auto", submission, save_as is not None)
        with executor_for(scheduler, jobs) as executor:
            if save_as is None:
                deque(job.run(executor), maxlen=0)
            else:
                language = corpus.language if corpus else None
                labelled = job.run(executor)
                self.add_corpus(labelled, save_as, language=language, labelled_by=model.reference, replace=replace)
        if save_as is not None and job.counts.skipped:
            log.warning("A corpus holds no faulty sentence, so '%s' lacks %d.", save_as, job.counts.skipped)
        return Parsed(model.reference, model.sha256, **asdict(job.counts), files=len(files), resumed=job.resumed)

    def _stored_input(self, paths: Sequence[PathLike]) -> Corpus | None:
        """A file wins over a corpus of the same name, and a corpus over a folder; ./name is always the folder."""
        if not paths:
            raise SrldbError("There is no input to label.")
        name = paths[0]
        is_file = name == "-" or (Path(name).exists() and not Path(name).is_dir())
        if len(paths) > 1 or is_file or not isinstance(name, str) or ("/" in name and Path(name).is_dir()):
            return None
        if not self._database.exists():
            return None
        stored = {corpus.name: corpus for corpus in self.corpora()}
        if name not in stored and not Path(name).is_dir():
            raise UnknownNameError.among("file or corpus", name, stored)
        return stored.get(name)


def _check_outside_the_input(output: PathLike, paths: Sequence[PathLike]) -> None:
    for path in paths:
        if Path(path).is_dir() and Path(output).resolve().is_relative_to(Path(path).resolve()):
            raise SrldbError(f"{output} is inside the input {path}, and would be read as a part of it.")


def _check_apart(folder: PathLike, files: Sequence[File]) -> None:
    for file in files:
        if file.path == "-":
            raise SrldbError("Standard input has no name for a file in a folder. Write to one file.")
        if Path(file.path).resolve().is_relative_to(Path(folder).resolve()):
            raise SrldbError(f"{folder} holds the input {file.path}, which could be overwritten. Name another folder.")
