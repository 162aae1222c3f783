"""How long the error analysis of English dev takes, beside the start-up that every command pays."""

import argparse
import shlex
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

BASELINE = "sql 'SELECT 1'"
# The most seconds that each may take; a report may also have 5 MB.
TARGETS = {
    BASELINE: "",
    "errors 1": 3,
    "errors 1 --by path": 3,
    "compare 1 2 --resamples 10000": 3,
    "report 1": 10,
    "report 1 2": 10,
}


def run(options: argparse.Namespace, folder: Path) -> None:
    store = srldb.open(folder / "srl.duckdb")
    for part, name in ENGLISH.items():
        store.import_corpus(corpus_file(name, options.sentences, folder), part)
    for features in ("default", "thesis-en"):
        say(f"Training {features}")
        store.train("train", name=features, features=features, dev="dev", reranker=False, jobs=options.jobs)
    page, seconds, sizes = folder / "report.html", {line: [] for line in TARGETS}, {}
    for _ in range(options.repeats):  # in turns, so that a busy moment falls on all alike
        for line in TARGETS:
            output = ["-o", page] if line.startswith("report") else []
            seconds[line].append(command(*shlex.split(line), *output, "--db", store.path).seconds)
            sizes[line] = page.stat().st_size / 1e6 if output else ""
    times = {line: median(own) for line, own in seconds.items()}
    show_table(
        [f"Command, median of {options.repeats}", "Time, s", "Relative to the first row", "Target, s", "File, MB"],
        [(f"`{line}`", time, time / times[BASELINE], TARGETS[line], sizes[line]) for line, time in times.items()],
    )


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="Times to run each command. Default: 3.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        run(chosen, Path(scratch))
