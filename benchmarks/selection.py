"""Feature selection: the screened search against the exact one in German, and its cost and gain in English."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

COSTS = ["Time, s", "Memory, GB", "Trials"]
RESULTS = ["Templates", "PredF1", "ArgF1", "Model, MB"]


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
    store: srldb.Store, corpus: str, dev: str, searches: dict[str, list[str]], beside: list[str], jobs: int
) -> dict[str, tuple[float, float, int]]:
    costs = {name: select(store, corpus, name, jobs, *arguments) for name, arguments in searches.items()}
    rows = [
        (f"`{' '.join(searches[name]) or 'features select'}`", *costs[name], *result(store, corpus, dev, name, jobs))
        for name in searches
    ]
    rows += [(f"`{name}`", "", "", "", *result(store, corpus, dev, name, jobs)) for name in beside]
    show_table([f"Selected on {corpus}, scored on {dev}", *COSTS, *RESULTS], rows)
    return costs


def german(options: argparse.Namespace, folder: Path) -> None:
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(corpus_file("up1/de-up-dev.conllu", options.sentences, folder), "de")
    store.split_corpus("de", dev=0.2, test=0)
    searches = {method: ["--pool", "thesis", "--method", method] for method in ("exact", "screened")} | {"all": []}
    costs = compare(store, "de-train", "de-dev", searches, ["thesis-de", "default"], options.jobs)
    print(f"The exact search takes {costs['exact'][0] / costs['screened'][0]:.1f} times as long as the screened one.\n")


def english(options: argparse.Namespace, folder: Path) -> None:
    store = srldb.open(folder / "srl.duckdb")
    for part, name in ENGLISH.items():
        store.import_corpus(corpus_file(name, options.sentences, folder), f"en-{part}")
    searches = {pool: ["--pool", pool] for pool in ("thesis", "all")}
    compare(store, "en-train", "en-dev", searches, ["thesis-en", "default"], options.jobs)


PARTS = {"german": german, "english": english}

if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    chosen = parser.parse_args()
    show_conditions(chosen)
    for part in chosen.parts:
        with TemporaryDirectory() as scratch:
            PARTS[part](chosen, Path(scratch))
