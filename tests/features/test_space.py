from itertools import product

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from srldb.features.column import Column, Source
from srldb.features.space import BIAS, FeatureSpace, conjunction_value

AWKWARD = [None, "", "a", "&", " & ", "a & ", "\\", "\\N", "\\&"]
WORDS = st.sampled_from(["a", "b", "c", None])
ROWS = st.lists(st.tuples(WORDS, st.lists(WORDS, max_size=3)), min_size=1, max_size=8)


def source(rows):
    columns = {
        "One": Column.encode(pa.array([one for one, _ in rows], pa.string())),
        "Many": Column.encode(pa.array([many for _, many in rows], pa.list_(pa.string()))),
    }
    return Source(len(rows), columns.get)


def spelt(row):
    one, many = row
    return {("One", one)} | {("One+Many", " & ".join(part or "\\N" for part in (one, each))) for each in many}


def active(space, matrix):
    names = [(each["template"], each["value"]) for each in space.describe().to_pylist()]
    return [{names[at] for at in np.flatnonzero(row)} for row in matrix.toarray()]


@given(ROWS, ROWS)
def test_a_row_activates_only_the_features_seen_in_training(training, later):
    space, matrix = FeatureSpace.fit(["One", "One+Many"], source(training))
    known = set().union(*map(spelt, training))
    assert active(space, matrix) == [spelt(row) for row in training]
    assert active(space, space.transform(source(later))) == [spelt(row) & known for row in later]


@given(ROWS, ROWS)
def test_small_and_large_inputs_get_the_same_features(training, later):
    space, _ = FeatureSpace.fit(["One", "One+Many"], source(training))
    among_many = space.transform(source([*later, *((str(n), [str(n)]) for n in range(200))]))
    assert active(space, space.transform(source(later))) == active(space, among_many[: len(later)])


@given(ROWS, st.randoms(use_true_random=False))
def test_dropping_features_leaves_the_others_as_they_were(rows, random):
    space, matrix = FeatureSpace.fit(["One", "One+Many"], source(rows))
    kept = np.array([random.random() < 0.5 for _ in range(len(space))])
    assert space.keeping(kept).transform(source(rows)).toarray().tolist() == matrix.toarray()[:, kept].tolist()


@given(ROWS, ROWS, st.integers(1, 3))
def test_dot_is_the_product_with_the_matrix(training, later, min_count):
    space, _ = FeatureSpace.fit([BIAS, "One", "Many", "One+Many"], source(training), min_count)
    weights = np.random.default_rng(0).integers(1, 1000, len(space)).astype(np.float32)
    assert space.dot(source(later), weights).tolist() == (space.transform(source(later)) @ weights).tolist()


def test_different_parts_never_give_the_same_conjunction_value():
    pairs = list(product(AWKWARD, repeat=2))
    values = conjunction_value([pa.array(part, pa.string()) for part in zip(*pairs, strict=True)])
    assert len(set(values.to_pylist())) == len(pairs)
