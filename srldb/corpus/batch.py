"""The input that a system is given to label."""

from typing import NamedTuple

from .._util.arrays import Ints
from .columns import Semantics, Syntax


class Batch(NamedTuple):
    """Consecutive sentences as columns. A column that the input lacks, such as the heads, is null."""

    syntax: Syntax
    predicates: Ints | None = None  # the words to label as predicates; None asks the system to find them
    gold: Semantics | None = None  # set only in evaluation, for gold senses, the oracle and the causes of errors
