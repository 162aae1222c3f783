"""How far the spans that srldb derives from gold heads agree with PropBank's English spans and the French up2 files."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from common import ENGLISH, corpus_file, show_table

import srldb
from srldb.corpus.spans import Tree


def difference(sentence, argument, derived):
    """The kind of difference: the first that fits."""
    (first, last), deprel = argument.span, sentence.gold.deprel
    theirs, ours = set(range(first, last + 1)), set(range(derived[0], derived[1] + 1))
    if theirs == ours:
        return "The same"
    if not all(argument.head in ancestors(sentence, token) for token in theirs - ours):
        return "Theirs has words that are not under the head"
    relations = {deprel[token - 1] for token in theirs ^ ours}
    if relations <= {"punct", "cc"}:
        return "Punctuation or a conjunction at an edge"
    if theirs < ours and relations <= {"punct", "case", "mark", "fixed", "det"}:
        return "Theirs lacks the preposition, subordinator or article"
    if theirs < ours:
        return "Theirs leaves out a modifier, an apposition or a conjunct"
    return "Other"


def ancestors(sentence, token):
    while token:
        yield token
        token = sentence.gold.head[token - 1]


def english():
    heads, brackets = (corpus_file(name, None, Path()) for name in (ENGLISH["dev"], "spans/en_ewt-dev.gold_conll.gz"))
    with TemporaryDirectory() as folder:
        store = srldb.open(Path(folder, "srl.duckdb"))
        store.import_corpus(heads, "gold", spans=brackets)
        store.import_corpus(heads, "derived")
        scores = srldb.score(store.sentences("gold"), store.sentences("derived"))
    show_table(["English dev", "SpanF1"], [["Spans from gold heads", scores.as_dict()["span_f1"]]])


def french():
    counts = {}
    for part in ("train", "dev"):
        files = (
            corpus_file(f"up2/fr_sequoia-{name}", None, Path()) for name in (f"up-{part}.conllup", f"ud-{part}.conllu")
        )
        counts[part] = Counter()
        for sentence in srldb.read(next(files), syntax=next(files)):
            tree = Tree.of(sentence, "gold")
            for predicate in sentence.predicates:
                spans = tree.spans(predicate)
                own = (each for each in predicate.arguments if each.span)
                counts[part].update(difference(sentence, each, spans[each.head]) for each in own)
    header = ["Derived and published span", *(f"% of {part} ({own.total():,})" for part, own in counts.items())]
    kinds = [kind for kind, _ in counts["train"].most_common()]
    show_table(header, ([kind, *(100 * own[kind] / own.total() for own in counts.values())] for kind in kinds))


if __name__ == "__main__":
    english()
    french()
