"""Destinations for labelled parts: a single output, or a folder with one file for each input."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path

from .._util.errors import SrldbError
from .._util.files import PathLike
from ..formats.detection import LAYOUTS
from ..formats.lines import with_semantics
from ..formats.writer import Output, Rendered, Target, writing
from .inputs import File
from .task import Counts, Done

JOURNAL = ".srldb-done.jsonl"
_SUFFIXES = {"conll09": ".conll", "up2": ".conllup", "up2-merged": ".conllup", "readable": ".txt"}
_SUFFIXES |= {"jsonl": ".jsonl", "parquet": ".parquet"}
_SUFFIXES |= dict.fromkeys(["conll2012", "conll2012-ontonotes", "conll05"], ".conll")
_USUAL_SUFFIX = re.compile(r"(\.(txt|conll|conllu|conllup|jsonl|ndjson))?(\.gz)?$", re.IGNORECASE)


class OneOutput(ExitStack):
    """A single output for all inputs. It is opened at the first part, so the first input sets its default format."""

    def __init__(self, output: Output | None, format: str | None, *, optional: bool = False) -> None:
        """Set `optional` if the output is not the job's only result, so that the job continues after a broken pipe."""
        super().__init__()
        self._output, self._format, self._optional = output, format, optional
        self._target: Target | None = None
        self._add: Callable[[Rendered], None] | None = None

    def paths(self) -> list[PathLike]:
        """Return the paths of the files that will be written."""
        return [self._output] if isinstance(self._output, str | os.PathLike) else []

    def finished(self, input: int) -> Counts | None:
        """Return this input's counts from an earlier run of the same job, or None. Only a folder can resume."""
        return None

    def target(self, layout: str) -> Target | None:
        if self._output is not None:
            self._target = self._target or Target.of(with_semantics(LAYOUTS[layout]), self._format, self._output)
        return self._target

    def add(self, done: Done) -> None:
        if self._output is not None and done.target and done.rendered:
            self._add = self._add or self.enter_context(writing(self._output, done.target))
            try:
                self._add(done.rendered)
            except BrokenPipeError:
                if not self._optional:
                    raise
                self._output = None
                with suppress(BrokenPipeError):
                    self.close()


class Folder(OneOutput):
    """An output folder with one file for each input.

    Each file is written atomically. A journal then records what it was made from, so that a stopped job can resume.
    """

    def __init__(self, folder: PathLike, format: str | None, files: Sequence[File], job: str, *, text: bool) -> None:
        super().__init__(folder, format)
        self._folder, self._files, self._job = Path(folder), files, job
        self._names = [_output_name(file, format, text=text) for file in files]
        for name, count in Counter(self._names).most_common(1):
            if count > 1:
                raise SrldbError(f"Several inputs would be written to {self._folder / name}. Label them separately.")
        self._counts, self._stamps = Counts(), dict[int, list[int]]()
        self._journal = {}
        with suppress(FileNotFoundError), (self._folder / JOURNAL).open("rb") as lines:
            for line in lines:
                with suppress(ValueError):  # skip a line that was truncated when a job was killed
                    entry = json.loads(line)
                    self._journal[entry["file"]] = entry

    def paths(self) -> list[PathLike]:
        return [self._folder / name for name in self._names]

    def finished(self, input: int) -> Counts | None:
        # Taken before reading, as the file may change during the job.
        self._stamps[input] = stamp(self._files[input].path)
        entry, wanted = self._journal.get(self._names[input], {}), self._entry(input)
        return Counts(**entry["counts"]) if all(entry.get(key) == wanted[key] for key in wanted) else None

    def _entry(self, input: int) -> dict[str, object]:
        name = self._names[input]
        return {"file": name, "job": self._job, "input": self._stamps[input], "bytes": stamp(self._folder / name)[:1]}

    def target(self, layout: str) -> Target | None:
        return Target.of(with_semantics(LAYOUTS[layout]), self._format, self._folder)

    def add(self, done: Done) -> None:
        self._output = path = self._folder / self._names[done.input]
        path.parent.mkdir(parents=True, exist_ok=True)
        super().add(done)
        self._counts.add(done.counts)
        if done.is_last:
            self.close()
            with (self._folder / JOURNAL).open("a", encoding="ascii") as journal:
                journal.write("\n" + json.dumps(self._entry(done.input) | {"counts": asdict(self._counts)}))
            self._add, self._counts = None, Counts()


def is_folder(output: Output | None, files: Sequence[File]) -> bool:
    """Return whether the output is a folder: an existing one or, for several inputs, a new name with no suffix."""
    if not isinstance(output, str | os.PathLike) or not files:
        return False
    many = len(files) > 1 or files[0].in_folder
    return Path(output).is_dir() or (many and not Path(output).exists() and not Path(output).suffix)


def _output_name(file: File, format: str | None, *, text: bool) -> str:
    """Return the input's name, with the output format's suffix if the format changes.

    Only known suffixes are replaced, so part.001 keeps its number.
    """
    name = file.name if file.in_folder else Path(file.name).name
    if format or text:
        name = _USUAL_SUFFIX.sub("", name) + _SUFFIXES.get(format or "", ".conllu")
    return name


def stamp(path: PathLike) -> list[int]:
    """Return a file's size and modification time, for detecting changes, or an empty list if it is not a file."""
    return [(status := Path(path).stat()).st_size, status.st_mtime_ns] if Path(path).is_file() else []
