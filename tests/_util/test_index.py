import numpy as np
import pytest

from srldb._util.index import Index


@pytest.mark.parametrize("needles", [0, 10, 5_000])
@pytest.mark.parametrize("keys", [0, 1, 3_000])
@pytest.mark.parametrize("bound", [10_000, 2**40, 2**70])
def test_an_index_finds_what_a_dict_finds(bound, keys, needles):
    random = np.random.default_rng(0)
    low, high = (0, bound) if bound < 2**63 else (-(2**63), 2**63)
    drawn = random.permutation(np.unique(random.integers(low, high, 2 * keys + 1)))
    known = np.sort(drawn[:keys]) if low == 0 else drawn[:keys]  # keys that wrapped around are in no order
    wanted = random.choice(np.append(drawn, [low, high - 1]), needles)
    positions = {key: at for at, key in enumerate(known.tolist())}
    assert Index(known, bound).find(wanted).tolist() == [positions.get(each, -1) for each in wanted.tolist()]
