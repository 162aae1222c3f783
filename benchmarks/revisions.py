"""Time one-sentence corrections of English train, and measure how much they grow the store."""

import random
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from common import ENGLISH, corpus_file, option_parser, show_conditions, show_table

import srldb


def relabelled(sentence):
    """The sentence with another label on its first argument."""
    predicates = list(sentence.predicates)
    at, predicate = next((at, each) for at, each in enumerate(predicates) if each.arguments)
    first, *others = predicate.arguments
    first = first._replace(label="ARG3" if first.label == "ARG4" else "ARG4")
    predicates[at] = predicate._replace(arguments=[first, *others])
    return replace(sentence, predicates=predicates)


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def compacted_megabytes(store):
    store.compact()
    return store.path.stat().st_size / 1e6


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--corrections", type=int, default=200)
    options = parser.parse_args()
    show_conditions(options)
    with tempfile.TemporaryDirectory() as folder:
        store = srldb.open(Path(folder, "srl.duckdb"))
        whole = seconds(store.import_corpus, corpus_file(ENGLISH["train"], options.sentences, Path(folder)), "c")
        before = compacted_megabytes(store)
        numbers = [row[0] for row in store.sql("SELECT DISTINCT sentence FROM arguments ORDER BY sentence")]
        chosen = list(store.sentences("c", random.Random(0).sample(numbers, min(options.corrections, len(numbers)))))
        times = [seconds(store.update_corpus, "c", [relabelled(each)]) for each in chosen]
        assert store.corpus("c").revision == len(chosen) + 1
        loose, after = store.path.stat().st_size / 1e6, compacted_megabytes(store)
    rows = {"Import of the whole file": whole, "Median correction": statistics.median(times), "Slowest": max(times)}
    show_table(["Step", "Seconds", "Ratio"], [[name, value, value / whole] for name, value in rows.items()])
    rows = {"Imported": before, f"After {len(times)} corrections": loose, "Compacted again": after}
    show_table(["Store", "MB", "Ratio"], [[name, value, value / before] for name, value in rows.items()])


if __name__ == "__main__":
    main()
