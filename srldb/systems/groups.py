"""Labelling a few predicates at a time, so that memory does not grow with the square of a sentence's length."""

import numpy as np
import pyarrow as pa

from ..corpus.columns import PAIRS_AT_ONCE, Semantics
from ..features.instances import Instances, Rows
from .options import Decoding
from .system import Labelling, System


def label_in_groups(system: System, instances: Instances, decoding: Decoding, gold: Semantics | None) -> Labelling:
    """The same as one call of `system.label` gives, since no predicate's labels depend on another's."""
    groups = instances.syntax.predicate_groups(instances.predicates, PAIRS_AT_ONCE)
    parts = [system.label(instances, predicates, decoding, gold) for predicates in groups]
    if len(parts) == 1:
        return parts[0]
    pools = [part.pool for part in parts if part.pool is not None]
    weighed = [part.weighed for part in parts if part.weighed is not None]
    return Labelling(
        Semantics.concatenate([part.semantics for part in parts]),
        Rows(
            np.concatenate([part.candidates.predicate for part in parts]),
            np.concatenate([part.candidates.argument for part in parts]),
        ),
        pa.concat_tables(pools) if pools else None,
        Semantics.concatenate(weighed) if weighed else None,
    )
