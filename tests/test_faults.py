"""Real processes that are killed, interrupted, out of disk, or at work on one store together."""

import os
import re
import shutil
import signal
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from faults import announce_query, be_patient, endless_crf, endless_fit, kill_at, limit_files, on_a_terminal
from processes import started, wait_until

import srldb
from srldb._util import scratch
from srldb._util.files import replacing
from srldb.sample import SAMPLE
from srldb.store.database import Database

TRAIN = ["train", "c", "--name", "m", "--features", "thesis-en", "--no-reranker"]
WRITES = {
    "import": ["import", SAMPLE, "--name", "c", "--update"],
    "train": [*TRAIN, "--jobs", 1],
    "eval": ["eval", "m", "c"],
    "compact": ["db", "compact"],
}
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    store = srldb.open(tmp_path_factory.mktemp("small") / "srl.duckdb")
    store.add_corpus(list(srldb.read(SAMPLE))[:20], "c")
    store.train("c", name="m", features="thesis-en", reranker=False, jobs=1)
    return store.path


@pytest.fixture
def small(store, small_file):
    shutil.copy(small_file, store.path)
    return store


def row_counts(store):
    with Database(store.path).reading() as session:
        return {table: rows for table, (rows, _) in session.contents().items()}


def reset(store, small_file):
    Path("srl.duckdb.wal").unlink(missing_ok=True)
    shutil.copy(small_file, store.path)


def names():
    return {path.name for path in Path().iterdir()}


@pytest.mark.parametrize(
    "arguments",
    [pytest.param(each, id=name, marks=[pytest.mark.slow] * (name != "import")) for name, each in WRITES.items()],
)
def test_a_killed_or_failed_write_leaves_the_whole_record_or_none(small, small_file, arguments):
    before = row_counts(small)
    with started(*arguments, prepare=partial(kill_at, 0)) as whole:
        assert whole.status() == 0
    after, last = row_counts(small), whole.err.count("step\n")
    faults = [(partial(kill_at, step), {-signal.SIGKILL}) for step in {last // 2, last - 7, last - 5, last - 3}]
    faults += [(partial(limit_files, 1_000, signal.SIG_IGN), {1})]
    faults += [(partial(limit_files, 1_000_000, signal.SIG_IGN), {0, 1})]
    faults += [(partial(limit_files, 1_000_000, signal.SIG_DFL), {-signal.SIGXFSZ})]
    for fault, statuses in faults:
        reset(small, small_file)
        with started(*arguments, prepare=fault) as command:
            assert command.status() in statuses, (fault, command.err)
        assert "Traceback" not in command.err
        assert row_counts(small) in ([after] if command.status() == 0 else [before, after]), fault
        assert small.check().problems == [], fault
    small.compact()
    assert names() == {"srl.duckdb"}


@pytest.mark.parametrize("action", [signal.SIG_IGN, signal.SIG_DFL], ids=["full", "killed"])
def test_a_store_or_an_output_that_cannot_be_finished_does_not_appear(small, action):
    Path("out").write_text("earlier")
    for *arguments, size in (
        ["import", SAMPLE, "--db", "new", 4_096],
        ["db", "backup", "new", 20_000],
        ["export", "c", "-o", "out", 2_000],
    ):
        with started(*arguments, prepare=partial(limit_files, size, action)) as command:
            assert command.status() == (1 if action == signal.SIG_IGN else -signal.SIGXFSZ)
        assert action == signal.SIG_DFL or "Free some space" in command.err
    assert bool(small.check().leftovers) == (action == signal.SIG_DFL)
    small.alias_model("m", "best")
    assert names() == {"srl.duckdb", "out"} and Path("out").read_text() == "earlier"


def test_the_scratch_of_a_running_process_is_left_alone(small):
    with scratch.path_in(Path.cwd()) as path:
        path.touch()
        with started("db", "compact") as command:
            assert command.status() == 0
        assert path.exists()


def test_two_trainings_started_together_both_land(small):
    with started(*WRITES["train"]) as one, started(*WRITES["train"], "--seed", 1) as other:
        assert one.status() == other.status() == 0
    assert [row["version"] for row in small.models()] == [1, 2, 3]


def test_no_write_is_lost_to_a_compaction_or_a_backup(small):
    commands = [["db", "compact"], ["model", "alias", "m", "a"], ["db", "backup", "copy"], ["db", "compact"]]
    commands += [["model", "alias", "m", alias] for alias in "bc"]
    with ExitStack() as stack:
        running = [stack.enter_context(started(*each, prepare=be_patient)) for each in commands]
        assert [each.status() for each in running] == [0] * len(commands)
    assert small.models()[0]["aliases"] == ["a", "b", "c"]
    assert names() == {"srl.duckdb", "copy"} and srldb.open("copy").check().ok


@pytest.mark.parametrize(
    ("arguments", "prepare"),
    [
        (["sql", "SELECT sum(hash(a.range + b.range)) FROM range(1e7::INT) a, range(1e7::INT) b"], announce_query),
        (WRITES["train"], endless_fit),
        (["train", "c", "--system", "crf", "--jobs", 1], endless_crf),
    ],
    ids=["query", "liblinear", "crfsuite"],
)
def test_ctrl_c_ends_a_command_quietly_and_leaves_nothing(small, arguments, prepare):
    with started(*arguments, prepare=prepare) as command:
        wait_until(lambda: command.log.exists() and "busy" in command.err)
        assert small.sql("SELECT count(*) FROM models") == [(1,)]  # no writer's lock is held meanwhile
        os.kill(command.pid, signal.SIGINT)
        assert command.status() == 130
    assert command.err.endswith("busy") and names() == {"srl.duckdb"}


def test_ctrl_c_gives_the_cursor_back(small):
    screen, terminal = os.openpty()
    with started(*WRITES["train"], prepare=on_a_terminal, log=Path(os.ttyname(terminal))) as command:
        shown = b""
        while b"busy" not in shown:
            shown += os.read(screen, 4096)
        os.kill(command.pid, signal.SIGINT)
        assert command.status() == 130
    os.write(terminal, b"end")
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert 0 <= shown.rfind(b"\x1b[?25l") < shown.rfind(b"\x1b[?25h")


@linux
@pytest.mark.parametrize(
    ("arguments", "send", "number", "status"),
    [
        (TRAIN, os.kill, signal.SIGINT, 130),
        (TRAIN, os.killpg, signal.SIGINT, 130),
        (TRAIN, os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
    ids=["parent", "terminal", "killed"],
)
def test_no_worker_outlives_its_command(small, arguments, send, number, status):
    with started(*arguments, "--jobs", 2) as command:
        wait_until(lambda: len(command.workers()) == 2)
        send(command.pid, number)
        assert command.status() == status
        wait_until(lambda: not command.family())
    assert number == signal.SIGKILL or re.fullmatch(r"Learning from .*\nReusing the stored .*\n", command.err)


@linux
@pytest.mark.parametrize("arguments", [["train"], ["features", "select"]], ids=["train", "select"])
def test_a_killed_worker_is_a_plain_failure(trained, arguments):
    with started(*arguments, "sample", "--name", "new", "--jobs", 2) as command:
        wait_until(command.workers)
        os.kill(command.workers()[0], signal.SIGKILL)
        assert command.status() == 1
        wait_until(lambda: not command.family())
    assert command.err.endswith("Error: A worker process was killed, perhaps for lack of memory. Try fewer --jobs.\n")
    assert "Traceback" not in command.err and names() == {"srl.duckdb"}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["import", SAMPLE, "--db", "new.duckdb"], "new.duckdb"),
        (["db", "backup", "new.duckdb"], "Cannot write new.duckdb"),
        (["db", "compact"], "srl.duckdb"),
        (["sql", "FROM tokens", "-o", "x.parquet"], "Cannot write x.parquet"),
        (["sql", "FROM tokens", "-o", "x.csv.gz"], "Cannot write x.csv.gz"),
        (["report", 1, "-o", "r.html.gz"], "Free some space"),
        (["train", "sample-dev", "--system", "crf", "--jobs", 1], "Error"),
    ],
)
def test_no_message_names_a_scratch_file(trained, arguments, named):
    with started(*arguments, prepare=partial(limit_files, 4_096, signal.SIG_IGN)) as command:
        assert command.status() == 1
    assert named in command.err and not re.search(r"\.srldb-|draft\.duckdb|Traceback", command.err)


def test_an_output_that_cannot_be_moved_into_place_is_named():
    with pytest.raises(srldb.SrldbError, match=r"^Cannot write out: Is a directory\.$"), replacing("out"):
        Path("out").mkdir()
