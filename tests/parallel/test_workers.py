"""Workers that die at the worst moments. Each case has a process of its own, so that a hang fails the test."""

import os
import subprocess
import sys
from pathlib import Path

from processes import PATIENCE

PRELUDE = """
import resource, sys
from functools import partial
import numpy as np
from srldb import SrldbError
from srldb.parallel.workers import executor_for

DIE_WHILE_ANSWERING = '''
import os, signal
from multiprocessing.connection import Connection
def send(self, data):
    assert len(data) < 512  # POSIX writes this much to a pipe atomically, so no half of it can block the reader
    os.kill(os.getpid(), signal.SIGKILL)
Connection._send = send
'''

def share(value, task):
    with executor_for(2) as executor, executor.sharing(value) as shared:
        list(executor.map([partial(task, shared)]))
"""


def failure_of(statement, **environment):
    code = f"{PRELUDE}\ntry:\n    {statement}\nexcept SrldbError as error:\n    sys.exit(str(error))"
    finished = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=PATIENCE, env=os.environ | environment
    )
    assert finished.returncode == 1 and "Traceback" not in finished.stderr, finished.stderr
    return finished.stderr


def test_a_worker_killed_while_it_sends_a_result_is_reported():
    assert "worker process was killed" in failure_of("share({}, partial(exec, DIE_WHILE_ANSWERING))")


def test_a_worker_killed_before_it_has_read_the_shared_value_is_reported():
    Path("sitecustomize.py").write_text("import os, sys\nif '--process-name' in sys.orig_argv: os.kill(os.getpid(), 9)")
    path = os.pathsep.join([str(Path.cwd()), os.environ.get("PYTHONPATH", "")])
    assert "worker process was killed" in failure_of("share(bytes(10**7), len)", PYTHONPATH=path)


def test_no_room_for_the_arrays_of_a_task_is_explained():
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))"
    message = failure_of(f"{limit}; share(np.ones(10**6), len)")
    assert "File too large. Set TMPDIR" in message
