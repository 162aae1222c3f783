"""Upgrades a store that release 0.1 made from the real corpora, kills the upgrade on its way, and checks the result."""

import argparse
import filecmp
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from accuracy import LANGUAGES
from common import ENGLISH, command, corpus_file, option_parser, say, show_conditions, show_table
from release import RELEASE, Version

import srldb

FILES = ENGLISH | {code: f"up1/{code}-up-dev.conllu" for code in LANGUAGES}
FILES |= {"fipb": "fipb/fipb-ud-dev.conllu", "es-trial": "conll09/es-trial.txt", "hr": "conll09/hr-dev.conll"}
KILLED_AFTER = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95)  # as shares of a whole upgrade's time


def fill(release: Version, options: argparse.Namespace, folder: Path) -> None:
    say("Filling the store")
    for name, file in FILES.items():
        release.command("import", corpus_file(file, options.sentences, folder), "--name", name)
        release.command("export", name, "-o", folder / f"{name}.before")
    release.command("train", "train", "--dev", "dev", "--no-reranker", "--jobs", options.jobs)
    release.command("train", "de", "--cv", 2, "--jobs", options.jobs)
    release.command("train", "it", "--system", "crf")


def upgrade_with_kills(original: Path, path: Path) -> None:
    whole = command("db", "upgrade", "--db", shutil.copy(original, path.with_name("unkilled.duckdb")))
    shutil.copy(original, path)
    unchanged = 0
    for share in KILLED_AFTER:
        with suppress(subprocess.TimeoutExpired):  # raised after SIGKILL
            subprocess.run(
                [sys.executable, "-m", "srldb_cli", "db", "upgrade", "--db", path],
                timeout=share * whole.seconds,
                stdout=sys.stderr,
            )
        if filecmp.cmp(original, path, shallow=False):
            unchanged += 1
        elif srldb.open(path).info()["needs_upgrade"]:
            sys.exit("A killed upgrade changed the store.")
    command("db", "upgrade", "--db", path)
    backups = len(list(path.parent.glob(f"{path.stem}.schema-*")))
    print(
        f"Upgrading {original.stat().st_size / 1e6:.0f} MB takes {whole.seconds:.1f} s and "
        f"{whole.peak_bytes / 1e9:.2f} GB. {unchanged} of {len(KILLED_AFTER)} kills came before the end, and left the "
        f"store byte for byte as it was. Backups left: {backups}.\n"
    )


def compare_views(original: Path, path: Path) -> None:
    """Show the views whose rows differ in the columns that the release had."""
    rows = []
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{original}' AS old (READ_ONLY); ATTACH '{path}' AS new (READ_ONLY)")
        views = connection.sql("SELECT view_name FROM duckdb_views WHERE database_name = 'old' ORDER BY 1").fetchall()
        for (view,) in views:
            columns = ", ".join(f'"{each}"' for each in connection.sql(f"FROM old.{view}").columns)
            where = "WHERE sentence <= 100" if view == "feature_instances" else ""  # all of it does not fit in memory
            for side in ("old", "new"):
                connection.execute(
                    f"CREATE OR REPLACE TABLE {side}_rows AS SELECT {columns} FROM {side}.{view} {where}"
                )
            queries = (
                "FROM old_rows",
                "FROM old_rows EXCEPT ALL FROM new_rows",
                "FROM new_rows EXCEPT ALL FROM old_rows",
            )
            rows.append([f"`{view}`", *(len(connection.sql(each)) for each in queries)])
    print(f"{len(rows)} views with {sum(row[1] for row in rows):,} rows were compared.\n")
    show_table(["View that differs", "Rows", "Gone", "New"], [row for row in rows if row[2] or row[3]])


def main(options: argparse.Namespace, folder: Path) -> None:
    release, path = Version.at(RELEASE, folder / "release"), folder / "upgraded.duckdb"
    fill(release, options, folder)
    upgrade_with_kills(release.store, path)
    command("db", "check", "--db", path)
    for name in FILES:
        command("export", name, "-o", folder / f"{name}.after", "--db", path)
        if not filecmp.cmp(folder / f"{name}.before", folder / f"{name}.after", shallow=False):
            sys.exit(f"{name} is no longer exported as it was.")
    print(f"`db check` finds no damage, and all {len(FILES)} corpora are exported as they were.\n")
    compare_views(release.store, path)


if __name__ == "__main__":
    chosen = option_parser(__doc__).parse_args()
    show_conditions(chosen)
    with TemporaryDirectory() as scratch:
        main(chosen, Path(scratch))
