import numpy as np
import pytest

from srldb.scoring.significance import difference, resampled


def two_systems(draw, sentences, advantage=0.0):
    """Sentences differ in length and in difficulty, and the systems share both."""
    gold, ease = draw.poisson(4, sentences) + 1, draw.uniform(0.5, 0.9, sentences)
    columns = []
    for skill in (ease, ease + advantage):
        correct = draw.binomial(gold, skill)
        columns += [gold, correct + draw.poisson(0.8, sentences), correct]
    return np.column_stack(columns)


def bootstrap(counts, resamples=199, seed=0):
    return difference(counts.sum(axis=0), resampled(counts, resamples, seed))


def test_about_one_true_tie_in_twenty_is_called_significant():
    draw = np.random.default_rng(0)
    ties = [bootstrap(two_systems(draw, 200), seed=seed) for seed in range(600)]
    assert 0.03 <= np.mean([each.p_value < 0.05 for each in ties]) <= 0.075
    assert 0.03 <= np.mean([not each.low <= 0 <= each.high for each in ties]) <= 0.08


def test_a_real_gain_is_found_and_is_b_minus_a():
    counts = two_systems(np.random.default_rng(0), 400, advantage=0.08)
    found, swapped = bootstrap(counts), bootstrap(counts[:, [3, 4, 5, 0, 1, 2]])
    assert found.p_value == swapped.p_value == 2 / 200
    assert 0 < found.low < found.delta == found.b - found.a < found.high
    assert (swapped.low, swapped.high) == pytest.approx((-found.high, -found.low))


def test_sentences_are_drawn_in_pairs_so_equal_systems_never_differ():
    counts = two_systems(np.random.default_rng(0), 50)[:, [0, 1, 2, 0, 1, 2]]
    assert bootstrap(counts)[2:] == (0, 0, 0, 1)


def test_the_seed_decides_the_resamples():
    counts = two_systems(np.random.default_rng(0), 50)
    assert bootstrap(counts, seed=1) == bootstrap(counts, seed=1) != bootstrap(counts, seed=2)
