"""The reranker's features of a whole proposition, as columns that can be conjoined with predicate templates."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa

from ...._util import strings
from ...._util.arrays import Ints, Mask, offsets_of
from ...._util.index import Index
from ....corpus.columns import Rows
from ....features.column import Column, Source
from ....features.instances import Instances
from ....features.templates import SENSE
from .pool import Pool

_NUMBERED = "[A-Za-z_]*[0-9].*"


def default_core_labels(labels: list[str]) -> str:
    """Return a regular expression that matches the numbered roles, or every label if there are none."""
    return _NUMBERED if any(re.fullmatch(_NUMBERED, label) for label in labels) else ".*"


def propositions(pool: Pool, instances: Instances, core_labels: str) -> Source:
    predicates = Rows.of_predicates(pool.predicates[pool.owner])
    names = pa.array(pool.labels, pa.string())
    is_core = np.array([bool(re.fullmatch(core_labels, label)) for label in pool.labels], dtype=bool)[pool.label]
    keys = pool.proposition * len(names) + pool.label
    everything = np.ones(len(keys), dtype=bool)

    def offsets(owners: Ints) -> Ints:
        return offsets_of(np.bincount(owners, minlength=len(pool)))

    def joined(items: Column) -> Column:
        assert items.offsets is not None
        return Column.encode(strings.joined(items.strings(), np.diff(items.offsets), "+"))

    def label_set(chosen: Ints) -> Column:
        return Column(names, chosen % len(names), offsets(chosen // len(names)))

    def in_order(entries: Mask, predicate: Column) -> Column:
        """Return each proposition's labels among `entries` in word order, with `predicate` inserted in its place."""
        owners = pool.proposition[entries]
        before = np.bincount(owners[(pool.argument < pool.rows.predicate)[entries]], minlength=len(pool))
        codes = np.insert(pool.label[entries], offsets(owners)[:-1] + before, predicate.codes + len(names))
        return Column(pa.concat_arrays([names, predicate.values]), codes, offsets(owners) + np.arange(len(pool) + 1))

    def label_pairs() -> Column:
        items = in_order(everything, star)
        assert items.offsets is not None
        size = len(items.values) + 1
        first, second = (np.insert(items.codes, at, size - 1) for at in (items.offsets[:-1], items.offsets[1:]))
        label_names = [*items.values.to_pylist(), ""]
        encoded = pa.array(first * size + second).dictionary_encode()
        distinct, codes = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
        pairs = Column.encode(
            pa.array([f"{label_names[n // size]}+{label_names[n % size]}" for n in distinct.tolist()], pa.string())
        )
        return Column(pairs.values, pairs.codes[codes], items.offsets + np.arange(len(pool) + 1))

    def unbased() -> Column:
        index = {label: number for number, label in enumerate(pool.labels)}
        bases = [index.get(label[2:], n) if label[:2] in ("R-", "C-") else n for label, n in index.items()]
        base = np.array(bases, dtype=np.int64)[pool.label]
        dependent = keys[base != pool.label]
        return label_set(dependent[Index(np.sort(keys)).find((keys - pool.label + base)[base != pool.label]) < 0])

    def repeated() -> Column:
        ordered = np.sort(keys)
        return label_set(ordered[1:][np.diff(ordered) == 0])

    star = Column(pa.array(["*"]), np.zeros(len(pool), dtype=np.int64))
    columns: dict[str, Callable[[], Column]] = {
        "CoreLabelSequence": lambda: joined(in_order(is_core, instances.column(SENSE, predicates))),
        "CoreOrder": lambda: joined(in_order(is_core, star)),
        "CoreSet": lambda: joined(label_set(np.sort(keys[is_core]))),
        "Labels": lambda: label_set(keys),
        "LabelPairs": label_pairs,
        "RepeatedLabels": repeated,
        "UnbasedLabels": unbased,
        "ArgumentCount": lambda: Column.encode(pa.array(pool.sizes).cast(pa.string())),
    }
    return Source(
        len(pool), cache(lambda name: columns[name]() if name in columns else instances.column(name, predicates))
    )
