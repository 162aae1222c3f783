import os
import time
from functools import partial

import pytest

from srldb.parallel.workers import Workers, executor_for


def test_a_worker_that_grows_is_not_replaced():
    pytest.importorskip("psutil")  # without which loky does not watch memory

    def idle(kept):
        time.sleep(0.3)
        return os.getpid()

    def grow(kept):
        if not kept:
            kept.append(b"x" * 400_000_000)
        time.sleep(1.1)  # loky looks once a second
        return os.getpid()

    with executor_for(2) as executor, executor.sharing([]) as kept:
        workers = set()
        while len(workers) < 2:
            workers |= set(executor.map([partial(idle, kept)] * 2))
        assert set(executor.map([partial(grow, kept)] * 4)) <= workers


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_the_order_of_the_calls(jobs):
    def slow_at_first(number):
        time.sleep(0.2 if number == 0 else 0)
        return number

    calls = [partial(slow_at_first, number) for number in range(9)]
    with executor_for(jobs) as executor:
        assert list(executor.map(calls)) == Workers(executor).run("", calls, 9) == list(range(9))
