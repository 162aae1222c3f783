"""Raw text with spaCy: the time that srldb adds to spaCy's, and memory on a large file."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table
from measure import measure

import srldb

PARAGRAPH = 5  # sentences
LARGE = 10_000_000  # bytes
SPACY_ALONE = """
import sys, spacy
pipeline, path, *excluded = sys.argv[1:]
for doc in spacy.load(pipeline, exclude=excluded).pipe(open(path, encoding="utf-8").read().split("\\n\\n")):
    pass
"""


@contextmanager
def without_torch() -> Iterator[None]:
    """Hide PyTorch from the commands. The extra `spacy` does not bring it, but spaCy imports it if it is installed."""
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ):
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        Path(folder, "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
        yield


def speed(options: argparse.Namespace, parse: list[object], path: Path) -> None:
    alone = [sys.executable, "-c", SPACY_ALONE, options.spacy, path]
    runs = {
        "spaCy, the whole pipeline": lambda: measure(*alone),
        "spaCy without `ner`, as srldb runs it": lambda: measure(*alone, "ner"),
        "`srldb parse --text --jobs 1`": lambda: command(*parse, path, "--jobs", 1),
    }
    # In turns, so that a busy moment falls on all alike.
    rounds = [[run().seconds for run in runs.values()] for _ in range(options.repeats)]
    times = list(map(median, zip(*rounds, strict=True)))
    show_table(
        [
            f"{path.stat().st_size / 1e6:.2f} MB of text, median of {options.repeats}",
            "Time, s",
            "srldb's time / this time",
        ],
        [(name, time, times[-1] / time) for name, time in zip(runs, times, strict=True)],
    )


def memory(options: argparse.Namespace, parse: list[object], paragraphs: list[str], path: Path) -> None:
    count = len(paragraphs) if options.sentences else LARGE * len(paragraphs) // len("\n\n".join(paragraphs).encode())

    def row(name: str, between: str) -> list[object]:
        path.write_text(between.join(islice(cycle(paragraphs), count)), "utf-8")
        measured = command(*parse, path, "--jobs", options.jobs)
        return [name, path.stat().st_size / 1e6, measured.seconds, measured.peak_bytes / 1e9, 1.5]

    with without_torch():
        rows = [row("In paragraphs", "\n\n"), row("As one line", " ")]
    if find_spec("torch"):
        rows.append(row("As one line, with PyTorch installed", " "))
    show_table(["A large file", "MB", "Time, s", "Memory, GB", "Target, GB, at most"], rows)


def main(options: argparse.Namespace, folder: Path) -> None:
    store, path = srldb.open(folder / "srl.duckdb"), folder / "text.txt"
    say("Annotating and training")
    store.import_corpus(corpus_file(ENGLISH["train"], options.sentences, folder), "train-gold")
    store.annotate("train-gold", options.spacy, "train")
    model = store.train("train", name="text", features="default", jobs=options.jobs).model
    print(f"The pipeline is {model.parser}.\n")

    texts = [sentence.text for sentence in store.sentences("train")]
    paragraphs = [" ".join(texts[at : at + PARAGRAPH]) for at in range(0, len(texts), PARAGRAPH)]
    path.write_text("\n\n".join(paragraphs), "utf-8")
    parse: list[object] = ["parse", "--text", "--model", "text", "-o", folder / "text.jsonl", "--db", store.path]
    say("Timing")
    with without_torch():
        speed(options, parse, path)
    say("Measuring memory")
    memory(options, parse, paragraphs, path)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--spacy", default="en_core_web_sm", help="The pipeline. Default: en_core_web_sm.")
    parser.add_argument("--repeats", type=int, default=3, help="Times to run each timed command. Default: 3.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        main(chosen, Path(scratch))
