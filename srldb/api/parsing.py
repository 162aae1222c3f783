"""Labelling files and stored corpora."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from ..corpus.conll09 import as_submission
from ..corpus.reader import Paths, Reader
from ..corpus.sentence import LayerName, Sentence
from ..corpus.writer import write
from ..exceptions import SrldbError, UnknownNameError
from ..files import PathLike
from ..progress import counted
from ..store import corpora
from .models import Models, Reference

log = logging.getLogger(__name__)


@dataclass
class Parsed:
    """How much was labelled, and by which model."""

    model: str
    sha256: str
    sentences: int = 0
    predicates: int = 0
    arguments: int = 0
    skipped: int = 0  # faulty sentences, which are not among the labelled ones

    def counting(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            if sentence.fault:
                self.skipped += 1
                log.warning("Sentence %d is not labelled: %s", self.sentences + self.skipped, sentence.fault)
            else:
                self.sentences += 1
            self.predicates += len(sentence.predicates)
            self.arguments += sum(len(predicate.arguments) for predicate in sentence.predicates)
            yield sentence


class Parsing(Models):
    def parse(
        self,
        input: PathLike,
        model: Reference,
        output: PathLike | TextIO | None = None,
        *,
        format: str | None = None,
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
    ) -> Parsed:
        """Label a file, `-` or a stored corpus, into `output` and into the corpus `save_as`.

        With an exported model and files on both sides, no store is needed.
        With `skip_invalid`, a faulty sentence keeps its place in the output, unlabelled.
        """
        if output is None and save_as is None:
            raise SrldbError("Give an output or a corpus to save as. `model.label` returns the sentences instead.")
        if submission and format not in (None, "conll09"):
            raise SrldbError(f"A submission is always conll09, so it cannot be {format}.")
        if save_as is not None:
            corpora.check_name(save_as)
        model = self.model(model, expect_sha256=expect_sha256)
        from_file = model.version is None
        if from_file and isinstance(output, str | Path) and Path(output).resolve() == Path(model.reference).resolve():
            raise SrldbError(f"{output} is the model itself, and would be overwritten. Name another file.")
        log.info("Model: %s", model)
        parsed = Parsed(model.reference, model.sha256)
        labelled: Iterable[Sentence] = model.stream(
            self._input(input, input_format, Reader(encoding, syntax, skip_invalid)),
            predicates=predicates,
            layer=layer,
            reranker=reranker,
            min_probability=min_probability,
        )
        labelled = parsed.counting(counted(labelled, "Labelling sentences", self._progress))
        if output is not None:
            labelled = list(labelled) if save_as is not None else labelled
            written = (
                (as_submission(each, layer or each.default_layer) for each in labelled) if submission else labelled
            )
            write(written, self.checked_output(output), "conll09" if submission else format)
        if save_as is not None:
            old = self._find_corpus(input) if isinstance(input, str) else None
            language = old.language if old else None
            valid = (sentence for sentence in labelled if not sentence.fault)
            self.add_corpus(valid, save_as, language=language, labelled_by=model.reference, replace=replace)
            if parsed.skipped:
                log.warning("A corpus holds no faulty sentence, so '%s' lacks %d.", save_as, parsed.skipped)
        return parsed

    def _input(self, input: PathLike, format: str | None, reader: Reader) -> Iterator[Sentence]:
        """A file wins over a corpus of the same name."""
        is_file = input == "-" or (Path(input).exists() and not Path(input).is_dir())
        if is_file or not isinstance(input, str) or not self._database.exists():
            return reader.in_place(input, format, marks_only=True)
        names = [corpus.name for corpus in self.corpora()]
        if input not in names:
            raise UnknownNameError.among("file or corpus", input, names)
        return self.sentences(input)
