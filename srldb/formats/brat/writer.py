"""Writing a brat folder."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path

from ..._util import scratch
from ..._util.errors import SrldbError
from ..._util.files import PathLike
from ...corpus.sentence import Sentence
from ...corpus.spans import with_phrases
from ..records import as_record
from .scheme import EVENT, EXTENT, NOTE, ROLE, SENTENCES, configuration, shown, type_of

SENTENCES_PER_FILE = 25  # brat draws a whole document again after each edit
_CHECKSUMS = ".srldb-checksums.json"  # of the files as they were written, to tell whether any was edited


def write_folder(sentences: Iterable[Sentence], output: PathLike, *, force: bool) -> None:
    """Write checked sentences to a folder. They replace an earlier export, unless that was edited."""
    folder = Path(output)
    if folder.exists() and not folder.is_dir():
        raise SrldbError(f"brat is written to a folder, and {folder} is a file. Name a folder with -o.")
    try:
        folder.mkdir(exist_ok=True)
        with scratch.path_in(folder) as new:
            new.mkdir()
            checksums = {}
            for name, text in _files(sentences):
                (new / name).write_text(text, "utf-8", newline="")
                checksums[name] = _checksum(new / name)
            (new / _CHECKSUMS).write_text(json.dumps(checksums))
            for path in _replaced(folder, checksums, force=force):
                path.unlink()
            for name in (_CHECKSUMS, *checksums):
                (new / name).replace(folder / name)
    except OSError as error:
        raise SrldbError(f"Cannot write {folder}: {error.strerror}.") from error


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _replaced(folder: Path, new: dict[str, str], *, force: bool) -> list[Path]:
    """Return the files that the export replaces. Without `force`, they must be as an earlier export left them."""
    earlier: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError, TypeError):
        earlier = dict(json.loads((folder / _CHECKSUMS).read_bytes()))
    present = sorted(folder.iterdir())
    replaced = [path for path in present if path.name in earlier or path.name in new]
    for path in () if force else present:
        if path.name in earlier or path.name in new:
            if _checksum(path) not in (earlier.get(path.name), new.get(path.name)):
                raise SrldbError(
                    f"{path} was edited, and would be overwritten. Keep the edits with `srldb import {folder} "
                    "--name CORPUS --update`, and then name another folder or give --force."
                )
        elif path.suffix == ".ann":
            raise SrldbError(f"{folder} has other brat documents, such as {path.name}. Name another, or give --force.")
    return replaced


def _files(sentences: Iterable[Sentence]) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each file. A document is named after the number of its first sentence."""
    remaining, labels, number = (with_phrases(each) for each in sentences if each.forms), set[str](), 1
    while batch := list(islice(remaining, SENTENCES_PER_FILE)):
        text, annotations = _document(batch)
        yield f"{number:06}.txt", text
        yield f"{number:06}.ann", annotations
        yield f"{number:06}{SENTENCES}", "".join(map(_identity, batch))
        labels.update(a.label for each in batch for predicate in each.predicates for a in predicate.arguments)
        number += len(batch)
    yield from configuration(labels).items()


def _identity(sentence: Sentence) -> str:
    """Return the line of JSON that has what brat cannot hold."""
    record = as_record(replace(sentence, predicates=()))
    del record["predicates"]
    return json.dumps(record | {"senses": [each.sense for each in sentence.predicates]}) + "\n"


def _document(sentences: Sequence[Sentence]) -> tuple[str, str]:
    """Return the text, with a sentence on each line and a space between its tokens, and the annotations."""
    text, spans, events, notes = "", list[str](), list[str](), list[str]()

    def add_span(name: str, start: int, end: int) -> str:
        spans.append(f"T{len(spans) + 1}\t{name} {start} {end}\t{text[start:end]}")
        return f"T{len(spans)}"

    for sentence in sentences:
        starts = [0, *accumulate((len(word) + 1 for word in sentence.forms), initial=len(text))]  # by token
        text += " ".join(map(shown, sentence.forms)) + "\n"
        for predicate in sentence.predicates:
            token, sense, extent = predicate.token, predicate.sense, sentence.extent(predicate)
            phrases = sorted({(each.span, each.label) for each in predicate.arguments if each.span})
            parts = [f"{EVENT}:{add_span(EVENT, starts[token], starts[token + 1] - 1)}"]
            covered = [] if extent == (token, token) else [(extent, EXTENT)]
            for number, ((first, last), label) in enumerate([*covered, *phrases], 1):
                span = add_span(type_of(label), starts[first], starts[last + 1] - 1)
                parts.append(f"{ROLE}{number if number > 1 else ''}:{span}")
            events.append(f"E{len(events) + 1}\t{' '.join(parts)}")
            if sense:
                notes.append(f"#{len(notes) + 1}\t{NOTE} E{len(events)}\t{sense}")
    return text, "".join(line + "\n" for line in (*spans, *events, *notes))
