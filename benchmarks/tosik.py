"""Tosik's experiment on English and German, and the default CRF on the full English task."""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

# The manual's own queries, so that its recipe prints what is measured here.
MANUAL = (Path(__file__).parents[1] / "docs/how-to/reproduce-tosik.md").read_text("utf-8")
TABLE_1, TABLE_2 = re.findall(r"```sql\n(-- Table .*?)```", MANUAL, re.DOTALL)

MODELS = {f"tosik-{number}": ["--system", "crf", "--features", f"tosik-{number}"] for number in range(1, 6)}
MODELS["pipeline"] = ["--features", "default"]


def english_store(options: argparse.Namespace, folder: Path) -> srldb.Store:
    store = srldb.open(folder / "en.duckdb")
    for part, name in ENGLISH.items():
        store.import_corpus(corpus_file(name, options.sentences, folder), f"en-{part}")
    return store


def german_store(options: argparse.Namespace, folder: Path) -> srldb.Store:
    store = srldb.open(folder / "de.duckdb")
    store.import_corpus(corpus_file("up1/de-up-dev.conllu", options.sentences, folder), "de")
    store.split_corpus("de", dev=0.2, test=0)
    return store


def protocol(options: argparse.Namespace, folder: Path) -> None:
    for language, code, new_store in (("English", "en", english_store), ("German", "de", german_store)):
        store, seconds = new_store(options, folder), {}
        untrained = store.path.read_bytes()
        for name, flags in MODELS.items():
            say(f"{language}: {name}")
            copy = folder / f"{code}-{name}.duckdb"  # so that no training finds stored instances
            copy.write_bytes(untrained)
            flags = [*flags, "--protocol", "tosik", "--name", name, "--jobs", options.jobs, "--db", copy]
            seconds[name] = command("train", f"{code}-train", *flags).seconds
            store.evaluate(srldb.open(copy).model(name), f"{code}-dev")
        show_table([f"{language}: verbal predicates", "Train", "Dev"], store.sql(TABLE_1))
        show_table(
            [f"{language}: P / R / F1", "A0", "A1", "A2", "A3", "A4", "Micro F1", "Training, s"],
            [
                (f"`{name}`", *(scores or "" for scores in roles), f1, f"{seconds[name]:.1f}")
                for _, name, f1, *roles in store.sql(TABLE_2)
            ],
        )


def full(options: argparse.Namespace, folder: Path) -> None:
    store = english_store(options, folder)
    say("English: crf-default")
    training = command("train", "en-train", "--system", "crf", "--jobs", options.jobs, "--db", store.path)
    model = store.model("en-train")
    scores = store.evaluate(model, "en-dev").scores
    costs = f"{training.seconds:.0f}", training.peak_bytes / 1e9, len(model.blob) / 1e6
    show_table(
        ["Predicates given", "PredF1", "ArgF1", "SemF1", "Training, s", "Memory, GB", "Model, MB"],
        [("`crf-default`", scores.pred_f1, scores.arg_f1, scores.sem_f1, *costs)],
    )


PARTS = {"protocol": protocol, "full": full}

if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    chosen = parser.parse_args()
    show_conditions(chosen)
    for part in chosen.parts:
        with TemporaryDirectory() as scratch:
            PARTS[part](chosen, Path(scratch))
