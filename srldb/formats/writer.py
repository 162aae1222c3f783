"""Writing sentences to files. Rendering is separate from writing, so that a worker process can render a batch."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple, TextIO, get_args

import pyarrow as pa
import pyarrow.compute as pc

from .._util.errors import SrldbError, UnknownNameError
from .._util.files import PathLike, is_gzip, replacing, suffix_of, writing_text
from ..corpus.columns import in_batches
from ..corpus.edits import checked
from ..corpus.rules import LABELS_ONLY, holds_spans, is_bracketed
from ..corpus.sentence import Sentence
from .blocks import stored_block
from .bracket_rows import END_OF_DOCUMENT
from .brat.writer import write_folder
from .conll09 import CONLL09, without_spaces
from .conllu import CONLLU
from .conllu_plus import rearranged
from .declarations import COLUMNS, declared_columns
from .detection import LAYOUTS, OutputFormat, layouts_of
from .layout import Layout
from .lines import common_layout, layout_for, lines_of
from .losses import Losses
from .numbering import with_stated_numbering
from .readable import readable
from .reader import sentence_of
from .records import ROWS, as_rows, input_lines, json_line
from .up1 import UP1_ENGLISH
from .up2 import has_stars

Output = PathLike | TextIO

_ROW_GROUP = 100_000


class Rendered(NamedTuple):
    content: list[str] | pa.Table  # a text for each sentence or input, or rows
    sentences: int
    losses: Losses


class Target(NamedTuple):
    """The output format and its options."""

    name: str  # a layout's name, or parquet or readable
    colour: bool = False
    submission: bool = False  # whether the output is for eval09.pl

    @classmethod
    def of(cls, current: Layout, format: str | None, output: Output) -> "Target":
        """Choose the target for `format`. `current` is the sentences' current layout, which is the default."""
        if format is None or format == current.format:
            return cls("jsonl" if current.name in LABELS_ONLY else current.name)
        if format in LAYOUTS or format == "parquet":
            return cls(format)
        if format == "readable":
            return cls(format, isinstance(output, io.IOBase) and output.isatty() and not os.environ.get("NO_COLOR"))
        return cls(layouts_of(format)[0].name)

    @property
    def holds_spans(self) -> bool:
        return self.name not in LAYOUTS or holds_spans(self.name)

    def render(self, sentences: Sequence[Sentence], inputs: Mapping[int, str] | None = None) -> Rendered:
        """With `inputs`, as `input_lines` takes them, jsonl has a line for each input instead of each sentence."""
        losses = Losses()
        if self.name == "parquet":
            content = as_rows(sentences)
        elif self.name == "jsonl":
            content = list(map(json_line, sentences)) if inputs is None else input_lines(inputs, sentences)
        elif self.name == "readable":
            content = [readable(each, colour=self.colour) for each in sentences]
        else:
            content = _texts(sentences, LAYOUTS[self.name], losses)
            if self.submission and (joined := list(map(without_spaces, content))) != content:
                content = joined
                losses.add("spaces within cells", " (they are written as _, since eval09.pl would split the row there)")
        return Rendered(content, len(sentences), losses)


def format_for(output: Output | None, format: str | None) -> str | None:
    """Return the requested format, or else the one implied by a .jsonl or .parquet suffix."""
    if format == "brat":
        raise SrldbError(
            "Only a whole corpus is written as brat. Use --save-as, and then `srldb export --format brat`."
        )
    if format is not None and format not in get_args(OutputFormat):
        raise UnknownNameError.among("format", format, get_args(OutputFormat))
    if format is None and isinstance(output, str | os.PathLike):
        format = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}.get(suffix_of(output))
    if format == "parquet" and not isinstance(output, str | os.PathLike):
        raise SrldbError("Parquet is written to a file. Name one with -o.")
    if format == "parquet" and isinstance(output, str | os.PathLike) and is_gzip(output):
        raise SrldbError(f"Parquet is compressed already. Name {output} without .gz.")
    return format


def write(sentences: Iterable[Sentence], output: Output, format: str | None = None, *, force: bool = False) -> None:
    """Write sentences to a path or a stream, by default in the format that they were read in.

    The format `brat` is written to a folder. With `force`, it may overwrite files that were edited.
    """
    if format == "brat" and not isinstance(output, str | os.PathLike):
        raise SrldbError("brat is written to a folder. Name one with -o.")
    format = format if format == "brat" else format_for(output, format)
    # An iterator is not held in memory, so only its first batch is used to choose the layout.
    batches = in_batches(map(checked, sentences))
    seen = list(batches if isinstance(sentences, Sequence) else islice(batches, 1))
    layout = common_layout(chain.from_iterable(seen))
    if isinstance(output, str | os.PathLike) and (format or layout.name) == "brat":
        write_folder(chain.from_iterable(chain(seen, batches)), output, force=force)
        return
    with writing(output, target := Target.of(layout, format, output)) as add:
        for batch in chain(seen or [[]], batches):
            if format is None:
                _require_layout_fits(batch, layout)
            add(target.render(batch))


def _require_layout_fits(sentences: Sequence[Sentence], layout: Layout) -> None:
    for sentence in sentences:
        if sentence.layout == layout.name and not sentence.fault and (wider := layout_for(sentence)) is not layout:
            name = "up1" if wider is UP1_ENGLISH else wider.name
            raise SrldbError(
                f"{sentence.place}: its edits do not fit {layout.name}, in which the output began. "
                f"Give format='{name}', or give the sentences as a list."
            )


@contextmanager
def writing(output: Output, target: Target) -> Iterator[Callable[[Rendered], None]]:
    """Yield a function that appends a rendered batch to the output.

    A file is created or replaced only if the `with` block succeeds.
    """
    if target.name == "parquet":
        assert isinstance(output, str | os.PathLike)
        with _writing_rows(output) as add_rows:
            yield add_rows
        return
    layout, losses = None if target.name == "jsonl" else LAYOUTS.get(target.name), Losses()
    columns: Sequence[str] | None = None

    def add(rendered: Rendered) -> None:
        nonlocal columns
        losses.update(rendered.losses)
        for text in rendered.content:
            if layout and columns is None:
                columns = declared_columns(text) or (COLUMNS if layout.columns else ())
            elif columns is not None:
                text = _in_file_columns(columns, text, losses)
            stream.write(_ended(text, target))
        stream.flush()

    with _opened(output) as stream:
        yield add
    if layout:
        losses.warn(layout)


def _ended(text: str, target: Target) -> str:
    """Add what separates a sentence from the next. In OntoNotes, the blank line comes before the end of a document."""
    if is_bracketed(target.name) and f"\n{END_OF_DOCUMENT}" in text:
        return text.replace(f"\n{END_OF_DOCUMENT}", f"\n\n{END_OF_DOCUMENT}", 1) + "\n"
    return text + ("\n" if target.name == "jsonl" else "\n\n")


@contextmanager
def _writing_rows(path: PathLike) -> Iterator[Callable[[Rendered], None]]:
    from pyarrow import parquet  # imported here so that other formats start faster

    waiting, sentences = [ROWS.empty_table()], 0

    def add(rendered: Rendered) -> None:
        nonlocal waiting, sentences
        rows: pa.Table = rendered.content
        waiting.append(rows.set_column(1, "sentence", pc.add(rows["sentence"], sentences)))
        sentences += rendered.sentences
        if sum(map(len, waiting)) >= _ROW_GROUP:
            writer.write_table(pa.concat_tables(waiting))
            waiting = [ROWS.empty_table()]

    with (
        replacing(path) as new,
        new.open("wb") as file,
        parquet.ParquetWriter(file, ROWS, compression="zstd") as writer,
    ):
        yield add
        writer.write_table(pa.concat_tables(waiting))


def _texts(sentences: Sequence[Sentence], layout: Layout, losses: Losses) -> list[str]:
    if not all(each.forms for each in sentences):
        losses.add("sentences with no words")
        sentences = [each for each in sentences if each.forms]
    texts = [_text(sentence, layout, losses) for sentence in sentences]
    if layout.format == "up2":
        texts = with_stated_numbering(texts, sentences, layout)
    if _loses_annotated(sentences, texts, layout):
        losses.add("the difference between a sentence that was never annotated and one that has no predicate")
    # The source of a joined sentence is followed by its syntax, which belongs in another file.
    return [text.partition("\n\n")[0] for text in texts]


def _loses_annotated(sentences: Sequence[Sentence], texts: Sequence[str], layout: Layout) -> bool:
    """Return whether a sentence without predicates would be read back with the wrong value of `annotated`."""
    if layout.format == "conllu" or layout is UP1_ENGLISH:
        return False
    uses_stars = layout.format == "up2" and any(has_stars(stored_block(text)) for text in texts if "\t*" in text)
    for sentence, text in zip(sentences, texts, strict=True):
        if sentence.predicates or sentence.fault or (sentence.annotated and not uses_stars):
            continue
        block = stored_block(text, bracketed=is_bracketed(layout.name))
        block.uses_stars = uses_stars
        if sentence_of(block, layout, marks_only=True, lenient=True).annotated != sentence.annotated:
            return True
    return False


def _text(sentence: Sentence, layout: Layout, losses: Losses) -> str:
    if sentence.fault and sentence.source and sentence.layout != layout.name:
        if sentence.layout == CONLLU.name and layout is UP1_ENGLISH:
            return sentence.source.partition("\n")[2] if declared_columns(sentence.source) else sentence.source
        losses.add("all but the words of the faulty sentences")
    if sentence.parser and sentence.gold.has_tree and sentence.predicted.has_tree and layout is not CONLL09:
        losses.add("the predicted layer")
    losses.add_joined_spans(sentence, layout)
    return lines_of(losses.fitted(sentence, layout), layout)


def _in_file_columns(columns: Sequence[str], text: str, losses: Losses) -> str:
    """Fit a sentence to the columns that the file declared at its start, and drop the sentence's declaration."""
    declared = declared_columns(text)
    if not declared:
        return text
    if declared == columns or not columns:
        return text.partition("\n")[2]
    for name in set(declared) - set(columns):
        losses.add(f"the column {name}", ", which the first sentence does not have")
    return rearranged(text, columns)


@contextmanager
def _opened(output: Output) -> Iterator[TextIO]:
    if isinstance(output, io.IOBase) or hasattr(output, "write"):
        yield output  # type: ignore[misc]
        return
    with writing_text(output) as stream:
        yield stream
