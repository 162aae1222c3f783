"""A corpus ten times the English training file, the longest sentences, input past a limit, and twenty trainings."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

Row = tuple[str, float, object]

TOKENS, PREDICATES = 2_000, 200
FLAT_PREDICATES = (300, TOKENS)
SETS = ("default", "thesis-en")


def chain(path: Path, tokens: int, noun: str = "dog") -> Path:
    """One sentence in which each word depends on the one before it, with evenly spread predicates."""
    verbs = range(1, TOKENS + 1, TOKENS // PREDICATES)
    with path.open("w", encoding="utf-8") as stream:
        for token in range(1, tokens + 1):
            word = ("sees", "see", "VERB", "VBZ") if token in verbs else (noun, "dog", "NOUN", "NN")
            deprel = "root" if token == 1 else "ccomp" if token in verbs else "obj"
            sense = "see.01" if token in verbs else "_"
            labels = ("V" if token == verb else "_" for verb in verbs)
            print(token, *word, "_", token - 1, deprel, "_", "_", sense, *labels, sep="\t", file=stream)
            noun = "dog" if token > 1 else noun
        print(file=stream)
    return path


def flat(path: Path, predicates: int) -> Path:
    """One sentence in which all words depend on the first, and the first so many are predicates."""
    with path.open("w", encoding="utf-8") as stream:
        for token in range(1, TOKENS + 1):
            word = ("sees", "see", "VERB", "VBZ") if token <= predicates else ("dog", "dog", "NOUN", "NN")
            head, deprel = (0, "root") if token == 1 else (1, "ccomp" if token <= predicates else "obj")
            sense = "see.01" if token <= predicates else "_"
            labels = ("V" if token == verb else "_" for verb in range(1, predicates + 1))
            print(token, *word, "_", head, deprel, "_", "_", sense, *labels, sep="\t", file=stream)
        print(file=stream)
    return path


def large_import(train: Path, folder: Path) -> list[Row]:
    say("Importing once, and ten times as much")
    large = folder / "large.conllu"
    large.write_bytes((train.read_bytes().rstrip() + b"\n\n") * 10)
    once, tenfold = (command("import", path, "--db", folder / f"{path.stem}.duckdb") for path in (train, large))
    return [
        ("Import, s", once.seconds, ""),
        ("Import of ten times as much, s", tenfold.seconds, ""),
        ("The ratio of the two", tenfold.seconds / once.seconds, 12),
        ("Memory in the large import, GB", tenfold.peak_bytes / 1e9, 1.5),
    ]


def long_sentence(store: Path, folder: Path, jobs: int) -> list[Row]:
    rows: list[Row] = []
    output = folder / "labelled.conllu"
    inputs = {"The chain": (chain(folder / "chain.conllu", TOKENS), PREDICATES)} | {
        f"The flat sentence of {count:,} predicates": (flat(folder / f"flat-{count}.conllu", count), count)
        for count in FLAT_PREDICATES
    }
    for features in SETS:
        say(f"Training {features}, and labelling the long sentences")
        command("train", "--name", features, "--features", features, "--jobs", jobs, "--db", store)
        for name, (path, predicates) in inputs.items():
            labelled = command("parse", path, "--model", features, "-o", output, "--db", store)
            if [len(sentence.predicates) for sentence in srldb.read(output)] != [predicates]:
                sys.exit(f"{features} did not label every predicate.")
            rows += [
                (f"{name} with `{features}`, s", labelled.seconds, 60),
                (f"{name} with `{features}`, GB", labelled.peak_bytes / 1e9, 2),
            ]
    return rows


def refusals(folder: Path) -> list[Row]:
    inputs = {
        "2,001 tokens": (chain(folder / "long.conllu", TOKENS + 1), "2,000"),
        "a line of 50 MB": (chain(folder / "wide.conllu", TOKENS, "a" * 50_000_000), "1 MB"),
    }
    rows: list[Row] = []
    for name, (path, limit) in inputs.items():
        start = time.perf_counter()
        words = [sys.executable, "-m", "srldb_cli", "import", str(path), "--db", str(folder / "refused.duckdb")]
        refused = subprocess.run(words, capture_output=True, text=True)
        if refused.returncode != 1 or limit not in refused.stderr:
            sys.exit(f"The input with {name} was not refused for its size. {refused.stderr}")
        rows.append((f"Refusing {name}, s", time.perf_counter() - start, 2))
    return rows


def many_trainings(store: srldb.Store, options: argparse.Namespace, folder: Path) -> list[Row]:
    store.materialize("train", features="thesis-en")
    before = store.backup(folder / "before.duckdb").stat().st_size
    for seed in range(options.trainings):
        say(f"Training {seed + 1} of {options.trainings}")
        store.train(name="m", features="thesis-en", reranker=False, seed=seed, jobs=options.jobs)
    grown, compacted = store.info()["size_bytes"], store.backup(folder / "after.duckdb").stat().st_size
    for _ in range(options.trainings):
        store.remove_model("m")
    return [
        ("The compacted store with no model, MB", before / 1e6, ""),
        (f"After {options.trainings} trainings, MB", grown / 1e6, ""),
        ("That size divided by its compacted size", grown / compacted, 2.5),
        ("With the models removed, and compacted, MB", store.compact().bytes_after / 1e6, ""),
    ]


def main(options: argparse.Namespace, folder: Path) -> None:
    train = corpus_file(ENGLISH["train"], options.sentences, folder)
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(train, "train")
    show_conditions(options)
    rows = large_import(train, folder) + refusals(folder)
    rows += long_sentence(store.backup(folder / "chain.duckdb"), folder, options.jobs)
    show_table(["Measure", "srldb", "Target, at most"], rows + many_trainings(store, options, folder))


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--trainings", type=int, default=20, help="How many models to store. Default: 20.")
    with TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
