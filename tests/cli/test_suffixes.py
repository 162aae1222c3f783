import gzip
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("trained")


def test_a_report_is_compressed_if_its_name_says_so(cli):
    cli("report", 1, "-o", "r.html")
    assert cli("report", 1, "-o", "r.HTML.GZ").out == "Wrote r.HTML.GZ.\n"
    assert gzip.decompress(Path("r.HTML.GZ").read_bytes()) == Path("r.html").read_bytes()


@pytest.mark.parametrize(
    ("command", "name", "suffix"),
    [
        ("report 1", "r.PDF", ".pdf"),
        ("report 1", "r.json.gz", ".json"),
        ("report 1", "r.html.zst", ".zst"),
        ("model export m", "m.srlmodel.gz", ".gz"),
        ("model export m", "m.json", ".json"),
        ("db backup", "b.duckdb.gz", ".gz"),
        ("export sample", "x.csv", ".csv"),
        ("parse sample-dev --model m", "x.conllu.zst", ".zst"),
        ("db backup", "b.sql", ".sql"),
        ("features export default", "feats.zip", ".zip"),
    ],
)
def test_a_name_that_promises_another_format_is_warned_of(cli, command, name, suffix):
    assert f"and not what {suffix} suggests" in cli(*command.split(), "-o", name).err


@pytest.mark.parametrize("command", ["report 1", "model export m", "db backup"])
def test_any_other_name_will_do(cli, command):
    assert not cli(*command.split(), "-o", "out.2024").err
    assert Path("out.2024").is_file()
