from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from srldb.systems.linear.crf import chain


def brute_force(scores, transitions):
    length, width = scores.shape
    paths = np.array(list(product(range(width), repeat=length)))
    totals = scores[np.arange(length), paths].sum(axis=1) + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths[totals.argmax()], np.tensordot(softmax(totals), np.eye(width)[paths], 1)


@pytest.mark.parametrize("cells", [1, 40, chain._MAX_CELLS])
@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("spread", [1, 30])
def test_decoding_equals_trying_every_path(cells, width, spread, monkeypatch):
    monkeypatch.setattr(chain, "_MAX_CELLS", cells)
    random = np.random.default_rng(0)
    lengths = random.permutation(np.arange(21) % 7)
    scores, transitions = (random.normal(0, spread, (rows, width)) for rows in (lengths.sum(), width))
    expected = [
        brute_force(chain_scores, transitions)
        for chain_scores in np.split(scores, lengths.cumsum())
        if len(chain_scores)
    ]
    labels, marginals = chain.decode(scores, transitions, lengths)
    assert labels.tolist() == np.concatenate([path for path, _ in expected]).tolist()
    np.testing.assert_allclose(marginals, np.concatenate([each for _, each in expected]), atol=1e-6)


def test_a_long_chain_neither_overflows_nor_underflows():
    scores = np.tile(np.array([900, 0], dtype=np.float32), (2_000, 1))
    labels, marginals = chain.decode(scores, np.full((2, 2), -20, dtype=np.float32), np.array([2_000]))
    assert not labels.any()
    assert (marginals == [1, 0]).all()


@pytest.mark.parametrize("chains", [0, 2])
def test_no_candidates_give_no_labels(chains):
    labels, marginals = chain.decode(np.zeros((0, 3)), np.zeros((3, 3)), np.zeros(chains, dtype=int))
    assert (labels.shape, marginals.shape) == ((0,), (0, 3))
