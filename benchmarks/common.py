"""What the benchmarks share: their options, their corpora and their tables."""

import argparse
import os
import platform
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import psutil
from measure import Measured, measure

import srldb

ENGLISH = {"train": "up1/en_ewt-up-train.conllu", "dev": "up1/en_ewt-up-dev.conllu"}


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--sentences", type=int, metavar="N", help="A trial: use the first N sentences of each file.")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="Processes to train in. Default: all cores.")
    return parser


def corpus_file(name: str, sentences: int | None, folder: Path) -> Path:
    """A file under SRLDB_DATA, or a copy of its first sentences in `folder`."""
    path = Path(os.environ.get("SRLDB_DATA", ""), name)
    if not path.is_file():
        sys.exit(f"There is no file {path}. Set SRLDB_DATA to the folder that holds {name}.")
    if sentences is None:
        return path
    srldb.write(islice(srldb.read(path), sentences), folder / path.name)
    return folder / path.name


def command(*arguments: object) -> Measured:
    """Measure `srldb ARGUMENTS`, start-up included."""
    return measure(sys.executable, "-m", "srldb_cli", *arguments)


def say(message: str) -> None:
    print(message, file=sys.stderr)


def show_conditions(options: argparse.Namespace) -> None:
    trial = f" A trial on the first {options.sentences} sentences of each file." if options.sentences else ""
    print(
        f"srldb {version('srldb')}, Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, `--jobs {options.jobs}`.{trial}\n"
    )


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---", *["--:"] * (len(header) - 1)], *rows]:
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print(flush=True)
