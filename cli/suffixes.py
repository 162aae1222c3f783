"""Checks that the extension of an output file matches the format being written."""

from collections.abc import Collection
from pathlib import Path

from srldb._util.errors import SrldbError
from srldb._util.files import suffix_of

from .terminal import say

_COMPRESSED = ".7z .br .bz2 .gz .gzip .lz4 .lzma .rar .snappy .tar .tgz .xz .z .zip .zst .zstd"
# Any other suffix, such as that of scores.2024 or run.out, is assumed not to imply a format.
_FORMATS = """.arrow .avro .conll .conllu .conllup .csv .db .doc .docx .duckdb .feather .h5 .hdf5 .htm .html .ipc .jpeg
    .jpg .json .jsonl .ndjson .npy .npz .ods .odt .onnx .orc .parquet .pdf .pickle .pkl .png .pq .pt .rtf
    .safetensors .sql .sqlite .sqlite3 .srlmodel .svg .tex .toml .tsv .xls .xlsb .xlsm .xlsx .xml .yaml .yml"""


def check_compression(output: Path, suffix: str, advice: str) -> None:
    if suffix in _COMPRESSED.split():
        raise SrldbError(f"Cannot write {output}: this command writes no {suffix} files. {advice}")


def check_suffix(output: Path, suffix: str, allowed: Collection[str], advice: str) -> None:
    """Raise an error if the extension implies a format that the file would not have."""
    if _misleads(suffix, allowed):
        raise SrldbError(f"Cannot write {output}: this command writes no {suffix} files. {advice}")


def warn_of_suffix(output: Path, suffix: str, allowed: Collection[str], content: str) -> None:
    """Warn about a misleading extension, for commands that write the same format whatever the file is called."""
    if _misleads(suffix, allowed):
        say(f"Warning: {output} is {content}, and not what {suffix} suggests.")


def _misleads(suffix: str, allowed: Collection[str]) -> bool:
    return suffix not in allowed and suffix in (*_FORMATS.split(), *_COMPRESSED.split())


def warn_of_corpus_suffix(output: Path | None) -> None:
    if output and output.is_file():
        known = [".conll", ".conllu", ".conllup", ".tsv", ".jsonl", ".ndjson", ".parquet"]
        warn_of_suffix(output, suffix_of(output), known, "in the input's format or the one that --format names")
