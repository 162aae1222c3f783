"""Commands in processes of their own, forked from one that has imported srldb so that they start at once."""

import multiprocessing
import os
import signal
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from srldb_cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["srldb.api.store", "srldb.store.built_ins", "srldb.store.migration", "srldb_cli.commands", "pytest"]
)
_NUMBERS = count()
PATIENCE = 60  # seconds: what is waited for either happens soon or never


def _run(arguments, folder, log, prepare):
    os.setsid()
    os.chdir(folder)
    multiprocessing.set_start_method("fork", force=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
    os.environ.pop("SRLDB", None)
    os.environ["TMPDIR"], sys.modules["tempfile"].tempdir = str(folder), None
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT), 2)
    sys.argv = ["srldb", *map(str, arguments)]
    if prepare:
        prepare()
    main()


class Command:
    def __init__(self, arguments, prepare, log):
        self.log = log or Path.cwd().with_name(f"{Path.cwd().name}-{next(_NUMBERS)}.log")
        self.process = _CONTEXT.Process(target=_run, args=(arguments, Path.cwd(), self.log, prepare))
        self.process.start()
        self.pid = self.process.pid

    def status(self):
        self.process.join(PATIENCE)
        return self.process.exitcode

    @property
    def err(self):
        return self.log.read_text()

    def family(self):
        """The command lines of the running processes of its session, by process id. Linux only."""
        found = {}
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, _, session = path.read_text().rpartition(")")[2].split()[:4]
                if int(session) == self.pid and state != "Z":
                    found[int(path.parent.name)] = path.with_name("cmdline").read_text()
        return found

    def workers(self):
        return [pid for pid, line in self.family().items() if "LokyProcess" in line]


@contextmanager
def started(*arguments, prepare=None, log=None):
    """`srldb ARGUMENTS`, with its temporary files in the current folder. `prepare` is called in its process."""
    command = Command(arguments, prepare, log)
    try:
        yield command
    finally:
        with suppress(ProcessLookupError):
            os.killpg(command.pid, signal.SIGTERM)  # which joblib's trackers outlive, to clean up
        if command.status() is None:
            command.process.kill()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
