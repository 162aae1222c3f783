"""Training with rerankers on a made-up corpus of the size of the shared task's largest, and on an eighth of it."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import synthetic
from common import command, option_parser, say, show_conditions, show_table

import srldb

PAIRS = "SELECT sum(tokens * predicates) FROM sentences"


def main(options: argparse.Namespace, folder: Path) -> None:
    whole, rows = options.sentences or synthetic.SENTENCES, []
    for features in options.features:
        rates = []
        for sentences in (whole // 8, whole):
            say(f"{features}: {sentences:,} sentences")
            synthetic.write(folder / "corpus.conll", sentences)
            store = srldb.open(folder / f"{features}-{sentences}.duckdb")
            corpus = store.import_corpus(folder / "corpus.conll")
            seconds, peak, _ = command("train", "--features", features, "--jobs", options.jobs, "--db", store.path)
            pairs, size = store.sql(PAIRS)[0][0], len(store.model("corpus").blob)
            rates.append(seconds / pairs)
            counts = (f"{count:,.0f}" for count in (corpus.tokens, corpus.predicates, pairs, seconds))
            rows.append([f"`{features}`", *counts, rates[-1] / rates[0], peak / 1e9, f"{size / 1e6:.0f}"])
            say(str(rows[-1]))
    header = ["Tokens", "Predicates", "Pairs", "Time, s", "Time per pair, relative", "Memory, GB", "Model, MB"]
    show_table(["Set", *header], rows)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--features", nargs="+", default=["default", "thesis-cs"], help="Default: default thesis-cs.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        main(chosen, Path(scratch))
