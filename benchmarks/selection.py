"""Feature selection: the screened search against the exact one in German, and its cost and gain in English."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

# Each column with its format: the costs of a search, and then the results of a set.
COLUMNS = {"Time, s": ".0f", "Memory, GB": ".2f", "Trials": ",.0f"}
COLUMNS |= {"Templates": ".0f", "PredF1": ".2f", "ArgF1": ".2f", "Model, MB": ".2f"}


def select(store: srldb.Store, corpus: str, name: str, jobs: int, *arguments: str) -> tuple[float, float, int]:
    """The costs of the whole command. It stores no instances, so each selection extracts its own."""
    say(f"Selecting {name} on {corpus}")
    run = command(
        "features", "select", corpus, "--name", name, *arguments, "--jobs", jobs, "--json", "--db", store.path
    )
    return run.seconds, run.peak_bytes / 1e9, json.loads(run.output)["trials"]


def result(store: srldb.Store, corpus: str, dev: str, name: str, jobs: int) -> tuple[int, float, float, float]:
    """What a set without a reranker makes of sentences that no selection saw."""
    say(f"Training {name} on {corpus}")
    trained = store.train(corpus, dev=dev, features=name, reranker=False, jobs=jobs)
    templates = sum(len(store.feature_set(name).union(stage)) for stage in ("pd", "ai", "ac"))
    return templates, trained.run.scores.pred_f1, trained.run.scores.arg_f1, len(trained.model.blob) / 1e6


def compare(
    store: srldb.Store, corpus: str, searches: dict[str, list[str]], beside: list[str], jobs: int
) -> dict[str, list[float]]:
    """The costs and results of each search, and the results of the sets beside them."""
    train, dev = f"{corpus}-train", f"{corpus}-dev"
    costs = {name: select(store, train, name, jobs, *arguments) for name, arguments in searches.items()}
    return {name: [*costs.get(name, ()), *result(store, train, dev, name, jobs)] for name in [*searches, *beside]}


def show(title: str, searches: dict[str, list[str]], figures: dict[str, list[float]]) -> None:
    rows = []
    for name, own in figures.items():
        blank = len(COLUMNS) - len(own)
        cells = map(format, own, list(COLUMNS.values())[blank:])
        rows.append([f"`{' '.join(searches.get(name, [name]))}`", *[""] * blank, *cells])
    show_table([title, *COLUMNS], rows)


def german(options: argparse.Namespace, folder: Path) -> None:
    """One split has under 600 arguments to score on, too few to tell the methods apart."""
    searches = {method: ["--pool", "thesis", "--method", method] for method in ("exact", "screened")}
    searches["all"], splits = ["--pool", "all"], []
    for seed in range(options.splits):
        store = srldb.open(folder / f"{seed}.duckdb")
        store.import_corpus(corpus_file("up1/de-up-dev.conllu", options.sentences, folder), "de")
        store.split_corpus("de", dev=0.2, test=0, seed=seed)
        splits.append(compare(store, "de", searches, ["thesis-de", "default"], options.jobs))
        say(str(splits[-1]))
    means = {name: np.mean([split[name] for split in splits], axis=0).tolist() for name in splits[0]}
    show(f"German, mean of {options.splits} splits", searches, means)
    at = list(COLUMNS).index("ArgF1")
    gaps = ", ".join(f"{split['screened'][at] - split['exact'][at]:+.2f}" for split in splits)
    print(f"The exact search takes {means['exact'][0] / means['screened'][0]:.1f} times as long as the screened one.")
    print(f"In each split, the screened search's ArgF1 less the exact one's is {gaps}.\n")


def english(options: argparse.Namespace, folder: Path) -> None:
    store = srldb.open(folder / "srl.duckdb")
    for part, name in ENGLISH.items():
        store.import_corpus(corpus_file(name, options.sentences, folder), f"en-{part}")
    searches = {pool: ["--pool", pool] for pool in ("thesis", "all")}
    show("English", searches, compare(store, "en", searches, ["thesis-en", "default"], options.jobs))


PARTS = {"german": german, "english": english}

if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--splits", type=int, default=5, help="Random splits of the German file. Default: 5.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    for part in chosen.parts:
        with TemporaryDirectory() as scratch:
            PARTS[part](chosen, Path(scratch))
