"""Changing the spelling of the roles in the columns that go into a system and come out of it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..corpus.columns import Semantics
from ..formats.labels import spelt
from .protocol import Labelling


def in_spelling(semantics: Semantics, spelling: str | None) -> Semantics:
    """Return the semantics with PropBank's labels in this spelling. With None, nothing changes."""
    if not spelling:
        return semantics
    return replace(semantics, label=np.array([spelt(each, spelling) for each in semantics.label], dtype=object))


def spelt_column(labels: pa.Array, spelling: str) -> pa.Array:
    encoded = labels.dictionary_encode()
    names = [spelt(each, spelling) for each in encoded.dictionary.to_pylist()]
    return pa.array(names, pa.string()).take(encoded.indices)


def respelt_labelling(labelling: Labelling, spelling: str) -> Labelling:
    if (pool := labelling.pool) is not None:
        lists = pool["labels"].combine_chunks()
        labels = pa.ListArray.from_arrays(lists.offsets, spelt_column(lists.values, spelling))
        pool = pool.set_column(pool.column_names.index("labels"), "labels", labels)
    return labelling._replace(
        semantics=in_spelling(labelling.semantics, spelling),
        pool=pool,
        pool_arguments=labelling.pool_arguments and in_spelling(labelling.pool_arguments, spelling),
    )
