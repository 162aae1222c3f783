"""Detects sentences that were probably never annotated, in formats that cannot mark them as such."""

import numpy as np

from .._util.arrays import Mask
from ..corpus.columns import Semantics, Syntax
from ..features.column import Column

# Suspect sentences are reported only if they make up at least this share of the annotated ones, and this number.
_SUSPICIOUS_SHARE, _SUSPICIOUS_COUNT = 0.1, 5
_UNLIKELY = 0.1


def likely_unannotated(syntax: Syntax, gold: Semantics, annotated: Mask) -> Mask:
    """Return a mask of the sentences that have no predicate although their POS tags suggest one.

    The mask is all false if there are few enough of them to be occasional mistakes.
    """
    count = len(syntax.lengths)
    has_predicate = np.bincount(syntax.sentence[gold.predicate], minlength=count) > 0
    tags = Column.encode(syntax.words["pos"].combine_chunks())
    seen = np.bincount(tags.codes[has_predicate[syntax.sentence]], minlength=len(tags.values))
    rates = np.bincount(tags.codes[gold.predicate], minlength=len(tags.values)) / (seen + 1)
    chance_of_none = np.exp(np.bincount(syntax.sentence, np.log1p(-rates[tags.codes]), minlength=count))
    suspects: Mask = annotated & ~has_predicate & (chance_of_none < _UNLIKELY)
    is_suspicious = suspects.sum() >= max(_SUSPICIOUS_SHARE * annotated.sum(), _SUSPICIOUS_COUNT)
    return suspects if is_suspicious else np.zeros(count, dtype=bool)
