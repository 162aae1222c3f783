"""Time the workbench's pages and searches on English train, beside the cost of opening the store."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests
from common import ENGLISH, corpus_file, option_parser, say, show_conditions, show_table
from revisions import relabelled

import srldb

REPEATS = 5
CORRECTIONS = 20
CLIENTS = 4
PAGE_MS, SEARCH_MS = 300, 1_000  # the targets
PAGES = {
    "Corpora": "/corpora",
    "Sentences": "/corpora/train?page=2",
    "One sentence": "/corpora/train/sentences/20",
    "Revisions": "/corpora/train/revisions",
    "One revision": "/corpora/train/revisions/2",
    "Two revisions compared": f"/corpora/train/revisions/{CORRECTIONS + 1}?since=1",
    "Search form": "/corpora/train/search",
    "Models": "/models",
    "One model": "/models/m",
    "SQL": "/sql?sql=SELECT label, count(*) FROM arguments GROUP BY ALL",
    "Editor": "/corpora/train/edit/20",
    "Editor, the next sentence": "/corpora/train/edit/21/state",
    "Queues": "/corpora/train/queues",
    "A queue of suspects": "/corpora/train/queue?kind=suspects&run=1",
    "Drafts": "/corpora/train/drafts",
    "Runs": "/runs",
    "One run": "/runs/1",
    "One run, filtered": "/runs/1/errors?kind=label&gold=ARG1",
    "Two runs compared": "/compare?a=1&b=2",
}
SEARCHES = ["word=the", "word=don't", "lemma=give", "roleset=be.01", "label=ARG1", "word=to&label=ARG*&lemma=g*"]


def fill(store, options, folder):
    """Store English train with some corrections, and two runs on it. The model learns from dev, and so errs often."""
    for name, file in ENGLISH.items():
        store.import_corpus(corpus_file(file, options.sentences, folder), name)
    numbers = store.sql("SELECT DISTINCT sentence FROM arguments WHERE corpus = 'train' ORDER BY ALL")[:CORRECTIONS]
    for sentence in store.sentences("train", [row.sentence for row in numbers]):
        store.update_corpus("train", [relabelled(sentence)])
    store.train("dev", name="m", reranker=False, jobs=options.jobs)
    for gold_senses in (False, True):
        store.evaluate("m", "train", gold_senses=gold_senses)


@contextmanager
def workbench(store):
    command = [sys.executable, "-m", "srldb_cli", "workbench", "--port", "0", "--db", store.path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"SRLDB_TOKEN": ""}) as process:
        try:
            if not (address := re.search(r"http://\S+", line := process.stderr.readline())):
                sys.exit(line)
            yield psutil.Process(process.pid), address[0]
        finally:
            process.terminate()
            process.communicate()


def get(address):
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        session.get(address, headers={"Accept": "text/html"}).raise_for_status()


def milliseconds(process, action):
    """Return the time and CPU time of the first call, then the median time and mean CPU time of the later ones."""

    def cpu():
        return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))

    def wall():
        start = time.perf_counter()
        action()
        return 1000 * (time.perf_counter() - start)

    at_start, first, after_first = cpu(), wall(), cpu()
    median = statistics.median(wall() for _ in range(REPEATS))
    return first, 1000 * (after_first - at_start), median, 1000 * (cpu() - after_first) / REPEATS


def writes_under_load(store, address):
    """Return the seconds of several writes, while clients load pages without a pause."""
    done, times = threading.Event(), []

    def load():
        while not done.is_set():
            get(address)

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(load) for _ in range(CLIENTS)]
        try:
            for _ in range(REPEATS):
                time.sleep(1)
                start = time.perf_counter()
                store.alias_model("m", "latest")
                times.append(time.perf_counter() - start)
        finally:
            done.set()
    for each in clients:
        each.result()
    return times


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--db", type=Path, help="Keep the store here, or use the one that an earlier run kept.")
    options = parser.parse_args()
    show_conditions(options)
    with tempfile.TemporaryDirectory() as folder:
        store = srldb.open(options.db or Path(folder, "srl.duckdb"))
        if not store.path.exists():
            fill(store, options, Path(folder))
        store.info()  # so that imports are not timed
        baseline = milliseconds(psutil.Process(), lambda: store.sql("SELECT 1"))
        rows = [["Opening the store", *map(round, baseline), 1.0, ""]]
        views = [(name, path, PAGE_MS) for name, path in PAGES.items()]
        views += [(f"Search `{each}`", f"/corpora/train/search?{each}", SEARCH_MS) for each in SEARCHES]
        with workbench(store) as (process, address):
            for name, path, target in views:
                say(name)
                times = milliseconds(process, lambda path=path: get(address + path))
                rows.append([name, *map(round, times), times[2] / baseline[2], "yes" if times[2] < target else "NO"])
            writes = writes_under_load(store, address + PAGES["Sentences"])
    show_table(["View", "First, ms", "Its CPU", "Again, ms", "Its CPU", "Ratio", "Within its target"], rows)
    print(f"The slowest of {REPEATS} writes, while {CLIENTS} clients loaded pages: {max(writes):.2f} s.")


if __name__ == "__main__":
    main()
