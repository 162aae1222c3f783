import hashlib
from pathlib import Path

import pytest


def test_list_and_show_give_the_lineage(cli, trained):
    (listed,) = cli("model", "list", "--json").json
    assert (listed["model"], listed["version"], listed["corpus"]) == ("m", 1, "sample-train")
    assert listed["sha256"][:12] in cli("model", "list").out
    shown = cli("model", "show", "m").out
    assert all(words in shown for words in (listed["sha256"], "sample-train", "seed=0", "DeprelPath"))


def test_an_exported_file_has_the_checksum_of_the_model_and_makes_a_new_store(cli, trained):
    sha256 = cli("model", "export", "m:1", "-o", "copy.srlmodel", "--json").json["sha256"]
    assert hashlib.sha256(Path("copy.srlmodel").read_bytes()).hexdigest() == sha256
    assert sha256 in cli("model", "show", "copy.srlmodel").out
    stored = cli("--db", "new.duckdb", "model", "import", "copy.srlmodel", "--expect-sha256", sha256[:8], "--json").json
    assert stored == {"name": "copy", "version": 1, "sha256": sha256}
    assert "Stored m:2" in cli("model", "import", "copy.srlmodel", "--name", "m").out


def test_a_model_with_runs_or_aliases_is_removed_only_by_force(cli, trained):
    assert "m@best now points to m:1" in cli("model", "alias", "m", "best").out
    assert "run 1, the alias best" in cli("model", "remove", "m:1", status=1).err
    assert cli("model", "list", "--json").json[0]["aliases"] == ["best"]
    assert cli("model", "remove", "m@best", "--force", "--json").json == {"removed": "m:1"}
    assert cli("model", "list", "--json").json == cli("runs", "--json").json == []


def test_a_removed_alias_leaves_the_model(cli, trained):
    cli("model", "alias", "m", "best")
    cli("model", "alias", "m", "best", "--remove")
    assert "no model 'm@best'" in cli("model", "show", "m@best", status=1).err
    assert cli("model", "show", "m", "--json").json["aliases"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "m:2"], "m:1"),
        (["show", "missing.srlmodel"], "cannot be read"),
        (["alias", "m", "a:b"], "cannot name an alias"),
        (["export", "m", "-o", "srl.duckdb"], "the store itself"),
        (["export", "m", "-o", "nowhere/m.srlmodel"], "Cannot write"),
        (["import", "srl.duckdb"], "not a srldb model"),
    ],
)
def test_a_mistake_is_explained(cli, trained, arguments, message):
    assert message in cli("model", *arguments, status=1).err


def test_a_damaged_file_is_not_imported(cli, trained):
    Path("cut.srlmodel").write_bytes(trained.model("m").blob[:-500])
    assert "cut.srlmodel is damaged" in cli("--db", "new.duckdb", "model", "import", "cut.srlmodel", status=1).err
    assert not Path("new.duckdb").exists()
