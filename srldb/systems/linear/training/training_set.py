"""Training data together with its feature instances."""

from dataclasses import dataclass

from ...._util.arrays import Mask
from ...._util.index import Index
from ....corpus.columns import Rows
from ....features.instances import Instances
from ...training import TrainingData


@dataclass(frozen=True)
class TrainingSet(TrainingData):
    instances: Instances  # with the gold senses
    rough: bool = False  # stop the solver early, for classifiers that will not be part of a model

    @classmethod
    def combining(cls, data: TrainingData, instances: Instances) -> "TrainingSet":
        with_senses = instances.with_senses(data.corpus_gold.predicate, data.corpus_gold.sense)
        return cls(data.syntax, data.corpus_gold, data.sentences, data.draws, data.lexicon, with_senses)

    def is_argument(self, rows: Rows) -> Mask:
        return Index(self.instances.pair(self.arguments)).find(self.instances.pair(rows)) >= 0
