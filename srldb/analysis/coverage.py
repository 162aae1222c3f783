"""Signs that a corpus has sentences which nobody annotated, in a format that cannot mark them."""

import numpy as np

from .._util.arrays import Mask
from ..corpus.columns import Semantics, Syntax
from ..features.column import Column

# The sentences that lack a predicate against all expectation must be this share of the corpus, and this many.
_SUSPICIOUS_SHARE, _SUSPICIOUS_COUNT = 0.1, 5
_UNLIKELY = 0.1


def likely_unannotated(syntax: Syntax, gold: Semantics, annotated: Mask) -> Mask:
    """The sentences with no predicate whose POS tags promise one, if there are too many of them to be slips."""
    count = len(syntax.lengths)
    has_predicate = np.bincount(syntax.sentence[gold.predicate], minlength=count) > 0
    tags = Column.encode(syntax.words["pos"].combine_chunks())
    seen = np.bincount(tags.codes[has_predicate[syntax.sentence]], minlength=len(tags.values))
    rates = np.bincount(tags.codes[gold.predicate], minlength=len(tags.values)) / (seen + 1)
    chance_of_none = np.exp(np.bincount(syntax.sentence, np.log1p(-rates[tags.codes]), minlength=count))
    suspects: Mask = annotated & ~has_predicate & (chance_of_none < _UNLIKELY)
    is_suspicious = suspects.sum() >= max(_SUSPICIOUS_SHARE * annotated.sum(), _SUSPICIOUS_COUNT)
    return suspects if is_suspicious else np.zeros(count, dtype=bool)
