import os
import time

import pytest

from srldb.systems.executor import Processes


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

    with Processes(2).sharing([]) as run:
        workers = set()
        while len(workers) < 2:
            workers |= set(run([idle] * 2))
        assert set(run([grow] * 4)) <= workers
