"""Whole commands with their default options, beside the same commands of release 0.1 in the same run."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import ENGLISH, corpus_file, option_parser, say, show_conditions, show_table
from measure import Measured, measure

ROOT = Path(__file__).parent.parent
RELEASE = "cad2bdb"  # 0.1
PACKAGES = {"srldb": "srldb", "srldb_cli": "cli", "srldb_migrations": "migrations"}
ONE_SENTENCE = """
import itertools, statistics, sys, time, srldb
model, times = srldb.load_model(sys.argv[1]), []
for sentence in itertools.islice(srldb.read(sys.argv[2]), 200):
    start = time.perf_counter()
    model.label([sentence], predicates="find")
    times.append(time.perf_counter() - start)
print(statistics.median(times))
"""


class Version:
    """One version of srldb, run with this Python and its libraries, in a folder of its own."""

    def __init__(self, source: Path, folder: Path) -> None:
        for package, name in PACKAGES.items():
            shutil.copytree(source / name, folder / package)
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        self.folder, self.store, self.model = folder, folder / "srl.duckdb", folder / "m.srlmodel"

    @classmethod
    def at(cls, commit: str, folder: Path) -> "Version":
        with TemporaryDirectory() as scratch:
            subprocess.run(["git", "-C", ROOT, "archive", commit, "-o", Path(scratch, "source.tar")], check=True)
            shutil.unpack_archive(Path(scratch, "source.tar"), scratch)
            return cls(Path(scratch), folder)

    def python(self, *arguments: object) -> Measured:
        return measure("env", f"PYTHONPATH={self.folder}", sys.executable, "-P", *arguments)

    def command(self, *arguments: object) -> Measured:
        return self.python("-m", "srldb_cli", *arguments, "--db", self.store)

    def import_anew(self, file: Path) -> Measured:
        self.store.unlink(missing_ok=True)
        return self.command("import", file, "--name", "train")

    def train(self, *flags: object) -> Measured:
        return self.command("train", "train", "--name", "m", *flags)

    def label(self, file: Path, jobs: int) -> Measured:
        (output := self.folder / "labelled.conllu").unlink(missing_ok=True)
        return self.command("parse", file, "--model", self.model, "-o", output, "--jobs", jobs)

    def one_sentence(self, file: Path) -> Measured:
        run = self.python("-c", ONE_SENTENCE, self.model, file)
        return run._replace(seconds=float(run.output))

    def arg_f1(self, dev: Path) -> float:
        self.command("import", dev, "--name", "dev")
        scores = json.loads(self.command("eval", "m", "dev", "--json").output)
        return scores.get("scores", scores)["arg_f1"]


def compared(job: str, versions: list[Version], run, times: int) -> list[object]:
    """The versions take turns, so that a change in the machine's speed affects both."""
    say(job)
    rounds = zip(*([run(each) for each in versions] for _ in range(times)), strict=True)
    (old, old_peak), (new, new_peak) = (
        (median(each.seconds for each in runs), max(each.peak_bytes for each in runs) / 1e9) for runs in rounds
    )
    return [job, f"{old:.3g}", f"{new:.3g}", old / new, old_peak, new_peak]


def main(options: argparse.Namespace, folder: Path) -> None:
    train, dev = (corpus_file(name, options.sentences, folder) for name in ENGLISH.values())
    versions = [Version.at(RELEASE, folder / "release"), Version(ROOT, folder / "now")]
    rows = [
        compared("`import`", versions, lambda each: each.import_anew(train), 3),
        compared("`train`", versions, lambda each: each.train("--jobs", options.jobs), 1),
    ]
    for each in versions:
        each.command("model", "export", "m", "-o", each.model)
    one = folder / "one.conllu"
    one.write_text(dev.read_text("utf-8").split("\n\n")[1] + "\n\n", "utf-8")
    rows += [
        compared("`parse`", versions, lambda each: each.label(train, options.jobs), 3),
        compared("`parse` of one sentence", versions, lambda each: each.label(one, options.jobs), 5),
        compared("`model.label` of one sentence", versions, lambda each: each.one_sentence(dev), 1),
    ]
    show_table(["Job", "Release, s", "Now, s", "Times as fast", "Release, GB", "Now, GB"], rows)
    print("ArgF1 on dev is {:.2f} for the release, and {:.2f} now.".format(*(each.arg_f1(dev) for each in versions)))


if __name__ == "__main__":
    chosen = option_parser(__doc__).parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        main(chosen, Path(scratch))
