from functools import partial
from itertools import compress, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_expit, log_softmax

from srldb._util.arrays import offsets_of, owners_of
from srldb.corpus.columns import Rows
from srldb.systems.linear.pipeline.beam import BeamLimits, best_argument_sets, best_labellings
from srldb.systems.linear.pipeline.pool import Pool

SEEDS, WIDTHS = st.integers(0, 10_000), st.integers(1, 9)


def scores(seed, shape):
    """Half of the seeds give whole numbers, and so ties."""
    return np.random.default_rng(seed).normal(0, 2, shape).round(8 * (seed % 2))


def check(beam, owner, everything, width):
    """Check that the beam's hypotheses are distinct, correctly scored and as good as the best possible ones."""
    members = np.split(beam.members, offsets_of(beam.sizes)[1:-1])
    hypotheses = [tuple(each.tolist()) for each in compress(members, beam.owner == owner)]
    found = beam.log_probability[beam.owner == owner].tolist()
    assert len(set(hypotheses)) == len(hypotheses)
    assert found == pytest.approx([everything[each] for each in hypotheses])
    assert found == pytest.approx(sorted(everything.values(), reverse=True)[:width])


@given(st.lists(st.integers(0, 7), min_size=1, max_size=4), WIDTHS, SEEDS)
def test_the_best_argument_sets_equal_brute_force(lengths, width, seed):
    owners = owners_of(np.array(lengths))
    log_odds = scores(seed, len(owners))
    beam = best_argument_sets(owners, log_odds, len(lengths), width)
    for owner, length in enumerate(lengths):
        candidates = np.flatnonzero(owners == owner).tolist()
        everything = {
            tuple(compress(candidates, taken)): log_expit(np.where(taken, 1, -1) * log_odds[candidates]).sum()
            for taken in product([False, True], repeat=length)
        }
        check(beam, owner, everything, width)


@given(st.lists(st.lists(st.integers(0, 5), max_size=4), min_size=1, max_size=4), st.integers(1, 4), WIDTHS, SEEDS)
def test_the_best_labellings_equal_brute_force(sets, labels, width, seed):
    log_probabilities = log_softmax(scores(seed, (6, labels)), axis=1)
    arguments = np.array([each for argument_set in sets for each in argument_set], dtype=np.int64)
    beam = best_labellings(np.array([len(argument_set) for argument_set in sets]), arguments, log_probabilities, width)
    for owner, argument_set in enumerate(sets):
        everything = {
            chosen: sum(log_probabilities[pair] for pair in zip(argument_set, chosen, strict=True))
            for chosen in product(range(labels), repeat=len(argument_set))
        }
        check(beam, owner, everything, width)


@given(lengths=st.lists(st.integers(0, 5), min_size=1, max_size=4), seed=st.integers(0, 999))
def test_a_threshold_leaves_out_exactly_the_improbable_propositions(lengths, seed):
    draw, owners = np.random.default_rng(seed), np.arange(len(lengths)).repeat(lengths)
    odds, labels = draw.normal(0, 3, len(owners)), np.log(draw.dirichlet([0.5] * 3, len(owners)))
    generate = partial(Pool.generate, [*"abc"], np.arange(len(lengths)), Rows(owners, np.arange(len(owners))), odds)
    whole, tight = (generate(lambda rows: labels[rows.argument], BeamLimits(4, 4, each)) for each in (0, 0.1))
    both = np.exp([whole.log_ai, whole.log_ai + whole.log_ac])
    expected = whole.take(np.flatnonzero((both >= 0.1 * both[:, np.searchsorted(whole.owner, whole.owner)]).all(0)))
    for name in ("owner", "sizes", "argument", "label", "log_ac", "log_entry"):
        assert getattr(tight, name).tolist() == getattr(expected, name).tolist()
