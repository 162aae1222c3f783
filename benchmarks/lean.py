"""Makes the feature set `lean` by backward elimination from `default`, on English and six other languages."""

import argparse
import textwrap
from pathlib import Path

from accuracy import LANGUAGES
from common import ENGLISH, corpus_file, option_parser, show_conditions, show_table

import srldb

FILES = {"en": ENGLISH["train"]} | {code: f"up1/{code}-up-dev.conllu" for code in LANGUAGES}
# What a template must add to stay, in points of its stage's score. These were chosen on English dev, where a cost of
# 0.02 loses about 0.1 ArgF1 more. Elimination for the reranker loses as much, so it keeps its templates.
COSTS = {"ac": 0.015, "ai": 0.01, "pd": 0.01, "pi": 0.005}


def eliminate(store: srldb.Store, stage: str, jobs: int) -> list[object]:
    """Each stage starts from the whole of `default`, so that no result depends on another."""
    selected = store.select_features(
        [*FILES], f"lean-{stage}", stages=stage, backward=True, template_cost=COSTS[stage], jobs=jobs
    )
    kept = selected.feature_set.union(stage)
    lines = textwrap.fill(" ".join(kept), 120, initial_indent="    ", subsequent_indent="    ")
    print(f'templates.{stage}."*" = """\n{lines}\n"""\n', flush=True)
    first, last = selected.steps[0], selected.steps[-1]
    before = len(store.feature_set("default").union(stage))
    return [f"`{stage}`", before, len(kept), first.score + first.gain, last.score + last.gain, len(selected.steps)]


def main(options: argparse.Namespace) -> None:
    store = srldb.open(options.db)
    known = {each.name for each in store.corpora()} if options.db.exists() else set()
    for code in [each for each in FILES if each not in known]:
        store.import_corpus(corpus_file(FILES[code], options.sentences, options.db.parent), code)
    rows = [eliminate(store, stage, options.jobs) for stage in options.stages]
    show_table(["Stage", "Templates before", "After", "Score before", "After", "Trials"], rows)


if __name__ == "__main__":
    parser = option_parser(__doc__)
    parser.add_argument("db", type=Path, help="The store to work in. An interrupted search resumes from it.")
    parser.add_argument("--stages", nargs="+", choices=COSTS, default=list(COSTS), help="Default: all.")
    chosen = parser.parse_args()
    show_conditions(chosen)
    main(chosen)
