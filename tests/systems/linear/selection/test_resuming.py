import signal
import subprocess
import sys

import pytest

from srldb import SrldbError

OPTIONS = {"stages": ["pd", "ai", "ac"], "pool": "ArgDeprel,Position,PredPOS", "jobs": 1}
KILLED = f"""
import os, signal, srldb
def progress(task, done, total):
    if "ai, round 3" in task:
        os.kill(os.getpid(), signal.SIGKILL)
srldb.open(progress=progress).select_features("sample-train", "s", **{OPTIONS})
"""


def interrupting(at):
    def progress(task, done, total):
        if at in task:
            raise KeyboardInterrupt

    return progress


@pytest.mark.slow
def test_a_killed_and_interrupted_selection_goes_on_to_the_same_result(select, store):
    whole = select("whole", **OPTIONS)
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    assert store.sql("SELECT max(step) FROM selection_steps WHERE feature_set = 's' AND stage = 'ai'")[0][0] == 2
    assert "s" not in store.feature_sets()
    with pytest.raises(KeyboardInterrupt):
        select(progress=interrupting("ac, round 2"), **OPTIONS)

    tasks = []
    resumed = select(progress=lambda task, *_: tasks.append(task), **OPTIONS)
    assert next(task for task in tasks if task.startswith("Selecting")).startswith("Selecting: ac, round 2, best ")
    assert resumed.steps == whole.steps
    assert resumed.feature_set.templates == whole.feature_set.templates
    assert select(progress=interrupting("Selecting"), **OPTIONS) == resumed


def test_an_unfinished_selection_keeps_its_name_and_settings_until_removed(select, store):
    with pytest.raises(KeyboardInterrupt):
        select(progress=interrupting("round 2"))
    with pytest.raises(SrldbError, match="differs in: method, seed"):
        select(method="exact", seed=1)
    with pytest.raises(SrldbError, match="An unfinished selection is called 's'"):
        store.derive_feature_set("default", "s")
    store.remove_features("s")
    assert not store.sql("FROM selection_steps")
    assert store.derive_feature_set("default", "s").name == "s"
