"""What a system said of a whole corpus, gathered a batch or a fold at a time, and set against the gold answers."""

import numpy as np
import pyarrow as pa

from ..arrays import find
from ..corpus.columns import Semantics, Syntax
from ..corpus.sentence import Predicate
from ..features.extractor import Extractor
from ..features.instances import Rows
from ..features.templates import built_in_templates
from ..scoring.alignment import Outcome, align
from ..systems.system import Labelling

_INT, _TEXT = pa.int32(), pa.string()
_OUTCOME = pa.struct(dict(zip(Outcome._fields, [_INT, _INT, _INT, _TEXT, _TEXT, _TEXT], strict=True)))


class Output:
    def __init__(self, syntax: Syntax, gold: Semantics) -> None:
        self.syntax, self.gold = syntax, gold
        self.predicates: list[list[Predicate]] = [[] for _ in syntax.lengths]
        self._pruned: set[tuple[int, int, int | None]] | None = None  # unknown for another system's output
        self._pools: list[pa.Table] = []

    def add(self, labelling: Labelling, part: Syntax, start: int = 0) -> None:
        """The labelling of a part that begins at this word of the corpus."""
        syntax = self.syntax
        for number, own in enumerate(labelling.semantics.by_sentence(part), int(syntax.sentence[start])):
            self.predicates[number] += own
        gold = self.gold.within(start, start + len(part))
        wanted = Rows(gold.predicate[gold.owner], gold.argument)
        wanted = wanted[np.isin(wanted.predicate, labelling.semantics.predicate)]
        lost = wanted[find(labelling.candidates.keys(), wanted.keys()) < 0]
        places = syntax.sentence[lost.predicate + start] + 1, part.token[lost.predicate], part.token[lost.argument]
        self._pruned = (self._pruned or set()).union(zip(*(each.tolist() for each in places), strict=True))
        if labelling.pool is not None:
            words = labelling.pool["word"].to_numpy() + start
            pool = labelling.pool.drop_columns("word").append_column("sentence", [syntax.sentence[words] + 1])
            self._pools.append(pool.append_column("predicate", [syntax.token[words]]))

    def outcomes(self) -> list[Outcome]:
        return align(self.gold.by_sentence(self.syntax), self.predicates)

    def pruned(self, outcomes: list[Outcome]) -> int | None:
        """How many gold labels never reached the classifiers."""
        return None if self._pruned is None else sum(outcome[:3] in self._pruned for outcome in outcomes)

    def pool(self) -> pa.Table | None:
        return pa.concat_tables(self._pools) if self._pools else None

    def table(self, outcomes: list[Outcome]) -> pa.Table:
        """The outcomes as a run stores them."""
        probabilities: dict[tuple[object, ...], float | None] = {}
        for sentence, own in enumerate(self.predicates, 1):
            for predicate in own:
                probabilities[sentence, predicate.token, None, predicate.sense] = predicate.probability
                for each in predicate.arguments:
                    probabilities[sentence, predicate.token, each.head, each.label] = each.probability
        table = pa.Table.from_struct_array(pa.array(outcomes, _OUTCOME))
        probability = [probabilities.get((*outcome[:3], outcome.predicted)) for outcome in outcomes]
        pruned = [None if self._pruned is None else outcome[:3] in self._pruned for outcome in outcomes]
        table = table.append_column("probability", pa.array(probability, pa.float64()))
        table = table.append_column("pruned", pa.array(pruned, pa.bool_()))
        return table.append_column("deprel_path", deprel_paths(self.syntax, table))


def deprel_paths(syntax: Syntax, outcomes: pa.Table) -> pa.Array:
    """The path of each outcome that has an argument."""
    sentence = outcomes["sentence"].to_numpy() - 1
    predicates = syntax.word(sentence, outcomes["predicate"].to_numpy())
    rows = Rows(predicates, syntax.word(sentence, outcomes["argument"].fill_null(1).to_numpy()))
    instances = Extractor([built_in_templates()["DeprelPath"]]).corpus(syntax, np.unique(predicates))
    column = instances.column("DeprelPath", rows)
    return column.values.take(pa.array(column.codes, mask=outcomes["argument"].is_null().to_numpy()))
