"""Simulate growing the English corpus, with gold labels as the corrections: `corpus suggest` against random choice."""

import argparse
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from common import ENGLISH, corpus_file, option_parser, say, show_conditions, show_table

import srldb
from srldb.analysis.suggestions import Doubts, labelled_again, ranked

TOKENS = (5_000, 10_000, 20_000, 30_000, 40_000)  # corrected by the end of each round


class Round(NamedTuple):
    predicates: int
    arg_f1: float


class Simulation(NamedTuple):
    store: srldb.Store
    gold: Sequence[srldb.Sentence]
    unlabelled: Sequence[srldb.Sentence]  # the same sentences, with no labels and no marks of predicates
    options: argparse.Namespace

    def rounds(self, seed: int, *, suggest: bool) -> list[Round]:
        """Both ways start from the same random sentences, since there is no model to ask yet."""
        left = random.Random(seed).sample(range(len(self.gold)), len(self.gold))
        corrected, results, model = list[int](), [], None
        for tokens in self.options.tokens:
            order: Iterable[int] = left
            if suggest and model:
                doubts = list(map(Doubts.of, labelled_again(model, (self.unlabelled[each] for each in left))))
                order = (left[index] for index, _ in ranked(doubts))
            corrected += self.within(order, tokens - sum(len(self.gold[each]) for each in corrected))
            taken = set(corrected)
            left = [each for each in left if each not in taken]
            name = f"{'suggest' if suggest else 'random'}-{seed}-{tokens}"
            corpus = self.store.add_corpus([self.gold[each] for each in sorted(corrected)], name)
            self.store.train(name, features="default", reranker=False, jobs=self.options.jobs)
            model = self.store.model(name)
            results.append(Round(corpus.predicates, self.store.evaluate(model, "dev").scores.arg_f1))
            say(f"{name}: {corpus.sentences} sentences, {corpus.predicates} predicates, {results[-1].arg_f1:.2f}")
        return results

    def within(self, order: Iterable[int], tokens: int) -> Iterable[int]:
        for each in order:
            if (tokens := tokens - len(self.gold[each])) < 0:
                return
            yield each


def prepared(folder: Path, options: argparse.Namespace) -> Simulation:
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(corpus_file(ENGLISH["dev"], options.sentences, folder), "dev")
    gold = list(srldb.read(corpus_file(ENGLISH["train"], options.sentences, folder)))
    srldb.write([each.with_predicates(()) for each in gold], folder / "unlabelled.conllu", "conllu")
    return Simulation(store, gold, list(srldb.read(folder / "unlabelled.conllu")), options)


def cells(by_seed: Sequence[Round]) -> list[str]:
    scores = [each.arg_f1 for each in by_seed]
    spread = f"{mean(scores):.2f} ({min(scores):.2f} to {max(scores):.2f})"
    return [spread, f"{mean(each.predicates for each in by_seed):,.0f}"]


def main(options: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder:
        simulation = prepared(Path(folder), options)
        by_chance, suggested = (
            zip(*(simulation.rounds(seed, suggest=suggest) for seed in range(options.seeds)), strict=True)
            for suggest in (False, True)
        )
    rounds = zip(options.tokens, by_chance, suggested, strict=True)
    rows = [[f"{tokens:,}", *cells(first), *cells(second)] for tokens, first, second in rounds]
    show_table(["Tokens corrected", "Random, ArgF1", "Predicates", "`suggest`, ArgF1", "Predicates"], rows)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="How many random starts to average over.")
    parser.add_argument("--tokens", type=int, nargs="+", default=TOKENS, help="The corpus's size after each round.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    main(chosen)
