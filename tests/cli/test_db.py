from pathlib import Path

import duckdb
import pytest


def test_upkeep_of_a_sound_store(cli, trained):
    assert cli("db", "info", "--json").json["corpora"] == 3
    assert "MB" in cli("db", "info").out
    assert "up to date" in cli("db", "upgrade").out
    assert cli("db", "compact", "--json").json["bytes_after"] == trained.path.stat().st_size
    assert cli("db", "backup", "-o", "a.duckdb", "--json").json["backup"] == "a.duckdb"
    assert "Wrote b.duckdb" in cli("db", "backup", "b.duckdb").out
    assert cli("db", "check", "--db", "b.duckdb", "--json").json == {"ok": True, "problems": [], "leftovers": []}


def test_check_exits_with_1_on_damage_and_passes_once_the_record_is_removed(cli, trained):
    with duckdb.connect(trained.path) as connection:
        connection.execute("DELETE FROM stored_model_chunks WHERE chunk = 3")
    assert "m:1" in cli("db", "check", "--json", status=1).json["problems"][0]
    cli("model", "remove", "m:1", "--force")
    assert "is intact" in cli("db", "check").out


@pytest.mark.parametrize("command", ["info", "check", "upgrade", "backup", "compact"])
def test_upkeep_never_creates_a_store(cli, command):
    assert "no store" in cli("db", command, status=1).err
    assert not list(Path().iterdir())
