import os
import threading
from functools import partial
from time import sleep

import pytest

from srldb.parallel.executor import Threads
from srldb.parallel.workers import Workers, executor_for


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_the_order_of_the_calls(jobs):
    calls = [partial(sleep, 0.3), *(partial(abs, number) for number in range(9))]
    with executor_for(jobs) as executor:
        assert list(executor.map(calls)) == Workers(executor).run("", calls, 10) == [None, *range(9)]


def test_only_a_few_calls_are_taken_ahead_and_they_get_the_shared_value():
    taken = []
    with executor_for(2) as executor, executor.sharing("abc") as text:
        assert next(executor.map(taken.append(number) or partial(len, text) for number in range(1000))) == 3
    assert len(taken) < 10


def test_with_short_calls_this_process_takes_a_share_and_errors_wait_their_turn():
    with executor_for(2, short_calls=True) as executor, executor.sharing("abc") as text:
        calls = [os.getpid, partial(len, text), os.getpid, partial(len, text), partial(int, "x")]
        results = executor.map(calls)
        worker, first, caller, second = (next(results) for _ in range(4))
        assert worker != caller == os.getpid() and first == second == 3
        with pytest.raises(ValueError, match="'x'"):
            next(results)


def test_threads_run_side_by_side_and_end_with_an_error():
    both, before = threading.Barrier(2, timeout=10), threading.active_count()
    results = Threads(2).map([both.wait, both.wait, partial(int, "x"), os.getpid])
    assert {next(results), next(results)} == {0, 1}
    with pytest.raises(ValueError, match="'x'"):
        next(results)
    assert threading.active_count() <= before


@pytest.mark.slow
def test_no_result_is_lost_when_a_worker_that_has_grown_is_replaced():
    pytest.importorskip("psutil")  # without which loky does not watch memory
    grow = "import os, time; os.kept = getattr(os, 'kept', b'') or b'x' * 400_000_000; time.sleep(1.1)"
    with executor_for(2) as executor:
        list(executor.map([partial(sleep, 0.3)] * 4))
        assert list(executor.map([partial(exec, grow, {})] * 6)) == [None] * 6
