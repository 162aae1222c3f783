"""Run a whole command, and measure its wall time and the peak memory of its process tree. Linux only."""

import shlex
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import psutil

POLL_SECONDS = 0.05
POLL_SHARE = 0.02  # of one core, at most: reading PSS walks the page tables


class Measured(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def measure(*command: object) -> Measured:
    words, done = [str(word) for word in command], threading.Event()
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, encoding="utf-8") as process, ThreadPoolExecutor(1) as pool:
        peak = pool.submit(_peak_memory, psutil.Process(process.pid), done)
        try:
            output, _ = process.communicate()
            seconds = time.perf_counter() - start
        finally:
            done.set()
    if process.returncode:
        sys.exit(f"Failed with status {process.returncode}: {shlex.join(words)}")
    return Measured(seconds, peak.result(), output)


def _peak_memory(root: psutil.Process, done: threading.Event) -> int:
    """The largest sum of proportional set sizes, in which a page that workers share counts once."""
    peak, pause = 0, POLL_SECONDS
    while not done.wait(pause):
        start = time.thread_time()
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # a process ended while it was being read
            tree = [root, *root.children(recursive=True)]
            if sum(each.memory_info().rss for each in tree) > peak:  # cheap, and never below PSS
                peak = max(peak, sum(each.memory_full_info().pss for each in tree))
        pause = max(POLL_SECONDS, (time.thread_time() - start) / POLL_SHARE)
    return peak


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("Usage: measure.py COMMAND [ARGUMENT]...")
    measured = measure(*sys.argv[1:])
    print(measured.output, end="")
    print(f"{measured.seconds:.2f} s, {measured.peak_bytes / 1e9:.2f} GB", file=sys.stderr)
