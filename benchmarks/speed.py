"""Time, memory and size of every step, at one and at ten times the English training file, each beside a baseline."""

import argparse
import json
import shutil
import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table
from measure import Measured, measure

import srldb

BASELINE, FLOOR = (Path(__file__).with_name(name) for name in ("baseline.py", "floor.py"))
TRAININGS = {
    "thesis": ["--features", "thesis-en", "--no-reranker"],
    "local": ["--no-reranker"],
    "default": [],
}
SELECTION = ["--stage", "ai", "--pool", "DeprelPath,ArgPOS,Position,Sense"]
HEADER = ["Time, s", "Memory, GB", "Baseline", "Its time, s", "Its time / ours"]


def row(job: str, ours: Measured, baseline: str, seconds: float) -> list[object]:
    return [job, f"{ours.seconds:.1f}", ours.peak_bytes / 1e9, baseline, f"{seconds:.1f}", seconds / ours.seconds]


class Corpus:
    """The commands on one file. Each that writes gets a copy of the store as imported, with no stored instances."""

    def __init__(self, file: Path, folder: Path, jobs: int) -> None:
        self.file, self.folder, self.jobs, self.store = file, folder, jobs, folder / f"{file.stem}.duckdb"
        self.imported = command("import", file, "--name", "corpus", "--db", self.store)
        self.sentences = srldb.open(self.store).corpus().sentences

    def copy(self, name: str) -> Path:
        say(f"{self.file.name}: {name}")
        return Path(shutil.copy(self.store, self.folder / f"{name}.duckdb"))

    def extract(self) -> Measured:
        return command("features", "materialize", "corpus", "--features", "thesis-en", "--db", self.copy("extract"))

    def train(self, name: str) -> Measured:
        return command("train", *TRAININGS[name], "--jobs", self.jobs, "--db", self.copy(name))

    def select(self, method: str) -> Measured:
        flags = [*SELECTION, "--method", method, "--jobs", self.jobs, "--db", self.copy("select")]
        return command("features", "select", "corpus", "--name", "chosen", *flags)

    def label(self, model: Path, *flags: str) -> Measured:
        output = self.folder / "labelled.conllu"
        return command("parse", self.file, "--model", model, *flags, "-o", output, "--jobs", self.jobs)


def once(corpus: Corpus, dev: Path, folder: Path) -> dict[str, Measured]:
    """Print the tables of the file itself, and leave its models in the folder."""
    ours = {"import": corpus.imported, "extract": corpus.extract()}
    sizes, labelled = [], folder / "labelled.conllu"
    for name, flags in TRAININGS.items():
        ours[name], store = corpus.train(name), folder / f"{name}.duckdb"
        model = srldb.open(store).export_model("corpus", folder / f"{name}.srlmodel")
        srldb.write(model.label(srldb.read(dev)), labelled)
        size = len(model.blob) / 1e6, store.stat().st_size / 1e6
        sizes.append([f"`{' '.join(['train', *flags])}`", srldb.score(dev, labelled).arg_f1, *size])
    ours |= {
        "label thesis": corpus.label(folder / "thesis.srlmodel"),
        "label local": corpus.label(folder / "local.srlmodel"),
        "label default": corpus.label(folder / "default.srlmodel"),
        "select": corpus.select("screened"),
    }
    exact, floor = corpus.select("exact").seconds, float(measure(sys.executable, FLOOR, corpus.copy("floor")).output)

    say("Running the script")
    pickled = folder / "baseline.pickle"
    training = measure(sys.executable, BASELINE, "train", corpus.file, pickled)
    labelling = measure(sys.executable, BASELINE, "label", corpus.file, pickled, labelled).seconds
    measure(sys.executable, BASELINE, "label", dev, pickled, labelled)
    sizes.append(["The script", srldb.score(dev, labelled).arg_f1, pickled.stat().st_size / 1e6, ""])
    steps = json.loads(training.output)
    rows = [
        row("Import", ours["import"], "The script's reading", steps["reading"]),
        row("Extract and store `thesis-en`", ours["extract"], "The script's dicts", steps["features"]),
        row("Train `thesis-en`, no reranker", ours["thesis"], "The script", training.seconds),
        row("The same", ours["thesis"], "The floor", floor),
        row("Train `lean`, no reranker", ours["local"], "The script", training.seconds),
        row("Train `lean`", ours["default"], "The script", training.seconds),
        row("Label, `thesis-en`, no reranker", ours["label thesis"], "The script", labelling),
        row("Label, `lean`, no reranker", ours["label local"], "The script", labelling),
        row("Label, `lean`", ours["label default"], "The script", labelling),
        row("Select", ours["select"], "`--method exact`", exact),
    ]
    show_table([f"{corpus.sentences:,} sentences", *HEADER], rows)
    show_table(["Result", "ArgF1 on dev", "Model, MB", "Store, MB"], sizes)
    return ours


def repeated(corpus: Corpus, small: dict[str, Measured], folder: Path) -> None:
    jobs = {
        "Import": ("import", lambda: corpus.imported),
        "Label, `thesis-en`, no reranker": ("label thesis", lambda: corpus.label(folder / "thesis.srlmodel")),
        "Label, `lean`, no reranker": ("label local", lambda: corpus.label(folder / "local.srlmodel")),
        "Label, `lean`": ("label default", lambda: corpus.label(folder / "default.srlmodel")),
        "Extract and store `thesis-en`": ("extract", corpus.extract),
        "Train `lean`, no reranker": ("local", lambda: corpus.train("local")),
        "Train `lean`": ("default", lambda: corpus.train("default")),
        "Select": ("select", lambda: corpus.select("screened")),
    }
    rows = []
    for job, (name, run) in jobs.items():
        seconds, peak, _ = run()
        rate = f"{corpus.sentences / seconds:,.0f}"
        rows.append([job, f"{seconds:.1f}", peak / 1e9, rate, f"{seconds / small[name].seconds:.1f}"])
        say(str(rows[-1]))
    show_table(
        [f"{corpus.sentences:,} sentences", "Time, s", "Memory, GB", "Sentences/s", "Time relative to one copy"], rows
    )
    store = folder / "local.duckdb"
    model = srldb.open(store).model("corpus")
    print(f"That model has {len(model.blob) / 1e6:.1f} MB, and its store {store.stat().st_size / 1e6:.0f} MB.\n")


def small_jobs(dev: Path, folder: Path) -> None:
    store, file = folder / "default.duckdb", folder / "one.conllu"
    srldb.write([replace(each, predicates=(), source=None) for each in islice(srldb.read(dev), 1, 2)], file, "conllu")
    commands = {
        "`python -c pass`, the baseline": lambda: measure(sys.executable, "-c", "pass"),
        "`srldb --help`": lambda: command("--help"),
        '`srldb sql "SELECT 1"`': lambda: command("sql", "SELECT 1", "--db", store),
        "`srldb parse` of one sentence": lambda: command("parse", file, "--model", "corpus", "--db", store),
    }
    rounds = [[run().seconds for run in commands.values()] for _ in range(7)]
    times = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
    model, calls = srldb.open(store).model("corpus"), []
    for sentence in islice(srldb.read(dev), 200):
        start = time.perf_counter()
        model.label([sentence], predicates="find")
        calls.append(time.perf_counter() - start)
    times["`model.label` of one sentence"] = median(calls)
    baseline = next(iter(times.values()))
    rows = ([name, f"{seconds:.3f}", f"{seconds / baseline:.1f}"] for name, seconds in times.items())
    show_table(["Small jobs, median", "Time, s", "Times the baseline"], rows)


def main(options: argparse.Namespace, folder: Path) -> None:
    train, dev = (corpus_file(name, options.sentences, folder) for name in ENGLISH.values())
    small = once(Corpus(train, folder, options.jobs), dev, folder)
    small_jobs(dev, folder)
    if options.times > 1:
        large = folder / "large.conllu"
        large.write_bytes((train.read_bytes().rstrip(b"\n") + b"\n\n") * options.times)
        repeated(Corpus(large, folder, options.jobs), small, folder)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--times", type=int, default=10, help="Copies of the file in the large corpus; 1 for none.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        main(chosen, Path(scratch))
