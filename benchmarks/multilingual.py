"""One encoder for six languages, beside a pipeline model for each, on a held-out fifth of each corpus."""

import argparse
from pathlib import Path
from statistics import mean

from accuracy import LANGUAGES
from common import ENGLISH, corpus_file, option_parser, say, show_conditions, show_table

import srldb


def prepare(store: srldb.Store, options: argparse.Namespace) -> None:
    """Split each language into 70% to train on, 10% to choose the epoch and the weights on, and 20% to score on."""
    if store.path.exists() and "en-verbs" in {each.name for each in store.corpora()}:
        return
    for code in LANGUAGES:
        file = corpus_file(f"up1/{code}-up-dev.conllu", options.sentences, options.db.parent)
        store.import_corpus(file, code, language=code)
        store.split_corpus(code, dev=0.1, test=0.2)
    store.add_corpus([each for code in LANGUAGES for each in store.sentences(f"{code}-dev")], "dev")
    english = srldb.read(corpus_file(ENGLISH["dev"], options.sentences, options.db.parent))
    store.add_corpus(map(with_verbs_only, english), "en-verbs", language="en")


def with_verbs_only(sentence: srldb.Sentence) -> srldb.Sentence:
    """Drop the other predicates, since the six corpora have none."""
    verbs = [each for each in sentence.predicates if sentence.gold.upos[each.token - 1] == "VERB"]
    return sentence.with_predicates(verbs)


def train(store: srldb.Store, options: argparse.Namespace) -> None:
    known = {each["model"] for each in store.models()}
    if "encoder" not in known:
        say("Training the encoder")
        corpora = [f"{code}-train" for code in LANGUAGES]
        store.train(corpora, name="encoder", system="encoder", dev="dev", epochs=options.epochs, jobs=options.jobs)
    for code in [each for each in LANGUAGES if f"combined-{each}" not in known]:
        say(f"Training and combining the pipeline for {LANGUAGES[code]}")
        store.train(f"{code}-train", name=f"pipeline-{code}", features="default", jobs=options.jobs)
        store.combine_models("encoder", f"pipeline-{code}", f"combined-{code}", dev=f"{code}-dev")


def encoder_scores(store: srldb.Store, corpus: str) -> list[float]:
    """Return ArgF1 with gold trees, from words with the predicates given, and from words alone."""
    inputs = [{}, {"layer": "none"}, {"layer": "none", "predicates": "find"}]
    return [store.evaluate("encoder", corpus, **each).scores.arg_f1 for each in inputs]


def main(options: argparse.Namespace) -> None:
    store, rows = srldb.open(options.db), []
    prepare(store, options)
    train(store, options)
    for code, name in LANGUAGES.items():
        test = f"{code}-test"
        others = [store.evaluate(f"{kind}-{code}", test).scores.arg_f1 for kind in ("pipeline", "combined")]
        rows.append([name, *others, *encoder_scores(store, test)])
    rows.append(["Average", *map(mean, zip(*(row[1:] for row in rows), strict=True))])
    rows.append(["English verbs, not trained on", "", "", *encoder_scores(store, "en-verbs")])
    show_table(["ArgF1", "Pipeline", "Combined", "Encoder", "Encoder, no trees", "Encoder, words alone"], rows)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument(
        "db", type=Path, help="The store to work in. Corpora and models that it has are not made again."
    )
    parser.add_argument("--epochs", type=int, help="The encoder's epochs. Default: as for `srldb train`.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    main(chosen)
