"""Import, train and label the English training file with thesis-en and no reranker, beside baseline.py."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table
from measure import measure

import srldb

BASELINE = Path(__file__).with_name("baseline.py")


def compared(name: str, ours: float, theirs: float | None = None, target: int | None = None) -> list[object]:
    beside = ["", ""] if theirs is None else [theirs, f"{theirs / ours:.1f}"]
    return [name, ours, *beside, "" if target is None else target]


def main(options: argparse.Namespace, folder: Path) -> None:
    train, dev = (corpus_file(name, options.sentences, folder) for name in ENGLISH.values())
    store, pickled, output = folder / "srl.duckdb", folder / "baseline.pickle", folder / "labelled.conllu"
    show_conditions(options)

    say("Running srldb")
    imported = command("import", train, "--name", "train", "--db", store)
    trained = command("train", "--features", "thesis-en", "--no-reranker", "--jobs", options.jobs, "--db", store)
    labelled = command("parse", train, "--model", "train", "-o", output, "--db", store)
    command("parse", dev, "--model", "train", "-o", output, "--db", store)
    scores = {"srldb": srldb.score(dev, output)}

    say("Running the baseline")
    its_training = measure(sys.executable, BASELINE, "train", train, pickled)
    its_labelling = measure(sys.executable, BASELINE, "label", train, pickled, output)
    measure(sys.executable, BASELINE, "label", dev, pickled, output)
    scores["Baseline"] = srldb.score(dev, output)

    model = srldb.open(store).model("train")
    show_table(
        ["Measure", "srldb", "Baseline", "Baseline / srldb", "Target, at most"],
        [
            compared("Import, s", imported.seconds, target=5),
            compared("Train, s", trained.seconds, target=60),
            compared("Import and train, s", imported.seconds + trained.seconds, its_training.seconds),
            compared("Label, s", labelled.seconds, its_labelling.seconds, 13),
            compared("Memory in training, GB", trained.peak_bytes / 1e9, its_training.peak_bytes / 1e9, 3),
            compared("Memory in labelling, GB", labelled.peak_bytes / 1e9, its_labelling.peak_bytes / 1e9),
            compared("Model, MB", len(model.blob) / 1e6, pickled.stat().st_size / 1e6),
            compared("Store, MB", store.stat().st_size / 1e6, target=200),
        ],
    )
    show_table(
        ["On dev", "PredF1", "ArgF1", "SemF1"],
        [(name, own.pred_f1, own.arg_f1, own.sem_f1) for name, own in scores.items()],
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(option_parser(__doc__).parse_args(), Path(scratch))
