"""Accuracy of `lean`, `default` and the thesis's sets: on English dev, and by cross-validation in other languages."""

import argparse
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

LANGUAGES = {"de": "German", "es": "Spanish", "fi": "Finnish", "fr": "French", "it": "Italian", "zh": "Chinese"}
OURS = ("default", "lean")
# These had no part in making the set lean.
UNSEEN = {"Finnish PropBank": "fipb/fipb-ud-dev.conllu", "Croatian": "conll09/hr-dev.conll"}
DECODINGS = {"pipeline": {"reranker": False}, "reranker": {}, "oracle": {"oracle": True}}

# Expected calibration error, in points, over ten bins of equal width.
CALIBRATION_ERROR = """
    SELECT 100 * sum(abs(expected - correct)) / sum(n) FROM (
        SELECT sum(p.probability) AS expected, count(gold.label) AS correct, count(*) AS n
        FROM predictions AS p
        JOIN runs USING (run)
        LEFT JOIN arguments AS gold USING (corpus, sentence, predicate, argument, label)
        WHERE run = ? AND p.label IS NOT NULL
        GROUP BY least(floor(10 * p.probability), 9)
    )"""


def english(options: argparse.Namespace, folder: Path) -> None:
    files = {part: corpus_file(name, options.sentences, folder) for part, name in ENGLISH.items()}
    given, found, costs = [], [], []
    for features in ("thesis-en", *OURS):
        say(f"English: {features}")
        store = srldb.open(folder / f"{features}.duckdb")  # a new one, so that no training finds stored instances
        for part, file in files.items():
            store.import_corpus(file, part)
        training = command("train", "train", "--features", features, "--jobs", options.jobs, "--db", store.path)
        model = store.model("train")
        costs.append((f"`{features}`", f"{training.seconds:.0f}", training.peak_bytes / 1e9, len(model.blob) / 1e6))
        for name, decoding in DECODINGS.items():
            run = store.evaluate(model, "dev", **decoding)
            error = "" if name == "oracle" else store.sql(CALIBRATION_ERROR, [run.id])[0][0]
            given.append((f"`{features}`, {name}", run.scores.pred_f1, run.scores.arg_f1, run.scores.sem_f1, error))
        scores = store.evaluate(model, "dev", predicates="find").scores
        found.append((f"`{features}`", scores.unlabeled_predicates.f1, scores.pred_f1, scores.arg_f1, scores.sem_f1))
    show_table(["Predicates given", "PredF1", "ArgF1", "SemF1", "Calibration error"], given)
    show_table(["Predicates found, with reranker", "F1 of finding", "PredF1", "ArgF1", "SemF1"], found)
    show_table(["Training, with reranker", "Time, s", "Memory, GB", "Model, MB"], costs)


def languages(options: argparse.Namespace, folder: Path) -> None:
    local, reranked = {}, {}
    for code in options.languages:
        name, store = LANGUAGES[code], srldb.open(folder / f"{code}.duckdb")
        store.import_corpus(corpus_file(f"up1/{code}-up-dev.conllu", options.sentences, folder), name)
        thesis = [each for each in store.feature_sets() if each.startswith("thesis-")]
        local[name] = {each: cross_validate(store, each, False, options) for each in ["default", *thesis]}
        # A reranker trains every classifier again on each of its own folds, so only the leading sets get one.
        finalists = sorted(thesis, key=local[name].get, reverse=True)[: options.finalists]
        reranked[name] = {each: cross_validate(store, each, True, options) for each in ["default", *finalists]}
    show_gains(f"ArgF1, {options.folds} folds, no reranker", local)
    show_gains(f"ArgF1, {options.folds} folds, with reranker (tried on the best {options.finalists})", reranked)


def cross_validate(store: srldb.Store, features: str, reranker: bool, options: argparse.Namespace) -> float:
    run = store.train(features=features, reranker=reranker, cv=options.folds, jobs=options.jobs).run
    say(f"{run.corpus}: {features}, {'with' if reranker else 'no'} reranker: {run.scores.arg_f1:.2f}")
    return run.scores.arg_f1


def show_gains(title: str, results: dict[str, dict[str, float]]) -> None:
    rows = []
    for language, scores in results.items():
        best = max((name for name in scores if name != "default"), key=scores.get)
        rows.append((language, f"`{best}`", scores[best], scores["default"], scores["default"] - scores[best]))
    average = ("Average", "", *(mean(row[column] for row in rows) for column in (2, 3, 4)))
    show_table([title, "Best thesis set", "Its score", "`default`", "Gain"], [*rows, average])


def lean(options: argparse.Namespace, folder: Path) -> None:
    files, rows = {LANGUAGES[code]: f"up1/{code}-up-dev.conllu" for code in options.languages} | UNSEEN, []
    for name, file in files.items():
        store = srldb.open(folder / f"{len(rows)}.duckdb")
        store.import_corpus(corpus_file(file, options.sentences, folder), "corpus")
        before, after = (cross_validate(store, each, True, options) for each in OURS)
        rows.append((name, before, after, after - before))
    show_table([f"ArgF1, {options.folds} folds, with reranker", "`default`", "`lean`", "Difference"], rows)


PARTS = {"english": english, "languages": languages, "lean": lean}

if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES), help="Default: all.")
    parser.add_argument("--folds", type=int, default=5, help="Folds of the cross-validation. Default: 5.")
    parser.add_argument(
        "--finalists", type=int, choices=range(1, 8), default=2, help="Thesis sets to try with a reranker. Default: 2."
    )
    chosen = parser.parse_args()
    show_conditions(chosen)
    for part in chosen.parts:
        with TemporaryDirectory() as scratch:
            PARTS[part](chosen, Path(scratch))
