"""Train each system on English with its gold spans, and score it on dev from gold trees and from words alone."""

import argparse
from pathlib import Path

from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table

import srldb

# Each model's name in the store, and the command that makes it.
MODELS = {
    "pipeline": "train train --name pipeline",
    "pipeline-default": "train train --name pipeline-default --features default",
    "pipeline-spacy": "train train-spacy --name pipeline-spacy",
    "encoder": "train train --name encoder --system encoder --dev dev",
    "combined": "model combine encoder pipeline-default --name combined --dev dev",
}


def prepare(store: srldb.Store, options: argparse.Namespace) -> None:
    known = {each.name for each in store.corpora()} if store.path.exists() else set()
    for part, name in ENGLISH.items():
        if part not in known:
            spans = corpus_file(f"spans/en_ewt-{part}.gold_conll.gz", None, Path())
            store.import_corpus(
                corpus_file(name, options.sentences, options.db.parent), part, language="en", spans=spans
            )
        if f"{part}-spacy" not in known:
            store.annotate(part, "en_core_web_sm", f"{part}-spacy")


def train(store: srldb.Store, options: argparse.Namespace) -> None:
    rows, known = [], {each["model"] for each in store.models()}
    for name in [each for each in options.models if each not in known]:
        say(f"Making {name}")
        jobs = [] if name == "combined" else ["--jobs", options.jobs]
        measured = command(*MODELS[name].split(), *jobs, "--db", store.path)
        rows.append([name, round(measured.seconds), measured.peak_bytes / 1e9])
    show_table(["Training", "Time, s", "Memory, GB"], rows)


def scores(store: srldb.Store, name: str, corpus: str, **options: str) -> list[float]:
    run = store.evaluate(name, corpus, **options)
    return [run.scores.pred_f1, run.scores.arg_f1, run.scores.as_dict()["span_f1"], calibration_error(store, run.id)]


def calibration_error(store: srldb.Store, run: int) -> float:
    query = """SELECT 100 * sum(gap * n) / sum(n) FROM (
        SELECT count(*) AS n, abs(avg(probability) - avg((kind = 'correct')::INT)) AS gap FROM outcomes
        WHERE run = ? AND argument IS NOT NULL AND predicted IS NOT NULL GROUP BY least(floor(probability * 10), 9))"""
    return store.sql(query, [run])[0][0]


def main(options: argparse.Namespace) -> None:
    store, header = srldb.open(options.db), ["PredF1", "ArgF1", "SpanF1", "Calibration error", "Model, MB"]
    prepare(store, options)
    train(store, options)
    size = {each["model"]: each["size_bytes"] / 1e6 for each in store.models()}
    with_trees, from_words = [], []
    for name in options.models:
        if name == "pipeline-spacy":
            from_words.append([name, *scores(store, name, "dev-spacy", predicates="find"), size[name]])
        else:
            with_trees.append([name, *scores(store, name, "dev"), size[name]])
        if name in ("encoder", "combined"):
            from_words.append([name, *scores(store, name, "dev", predicates="find", layer="none"), size[name]])
    show_table(["Gold trees and predicates", *header], with_trees)
    show_table(["Words alone, predicates found", *header], from_words)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument(
        "db", type=Path, help="The store to work in. Corpora and models that it has are not made again."
    )
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS), help="Default: all.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    main(chosen)
