"""A model with a 500 MB file member, in and out of a store, beside reading the same file into memory."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from common import command, show_table
from measure import measure

import srldb
from srldb.models import archive
from srldb.sample import SAMPLE

MEMBER_BYTES = 500_000_000
BLOCKS = "SELECT DISTINCT block_id FROM pragma_storage_info('stored_model_chunks') WHERE block_id >= 0"


def write_large_model(small: srldb.Model, path: Path) -> None:
    """The small model with a member of random bytes, which compress as badly as a network's weights."""
    opened = archive.Archive(small.blob, small.reference)
    members = {name: opened.read(name) for name in (archive.DOCUMENT, archive.ARRAYS)}
    path.write_bytes(archive.pack(members | {f"{archive.FILES}weights": os.urandom(MEMBER_BYTES)}))


def blocks_of_models(store: srldb.Store) -> set[int]:
    with duckdb.connect(store.path, read_only=True) as connection:
        return {block for (block,) in connection.execute(BLOCKS).fetchall()}


def main(folder: Path) -> None:
    store, large = srldb.open(folder / "srl.duckdb"), folder / "large.srlmodel"
    store.import_corpus(SAMPLE, "sample")
    write_large_model(store.train("sample", jobs=1).model, large)
    read = "import hashlib, sys, srldb.api.store; hashlib.sha256(open(sys.argv[1], 'rb').read())"
    steps = {"Read and hash the file": measure(sys.executable, "-c", read, large)}
    steps["`model import`"] = command("model", "import", large, "--db", store.path)
    before, size = blocks_of_models(store), store.path.stat().st_size
    steps["A second `model import`"] = command("model", "import", large, "--db", store.path)
    kept, growth = len(before & blocks_of_models(store)) / len(before), store.path.stat().st_size - size
    steps["`model export`"] = command("model", "export", "large:1", "-o", folder / "out.srlmodel", "--db", store.path)
    base = steps["Read and hash the file"]
    show_table(
        ["Step", "Time, s", "Relative", "Memory, GB", "Relative"],
        [
            [name, each.seconds, each.seconds / base.seconds, each.peak_bytes / 1e9, each.peak_bytes / base.peak_bytes]
            for name, each in steps.items()
        ],
    )
    print(f"The second import left {kept:.0%} of the first one's blocks in place, and added {growth / 1e6:.0f} MB.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
