import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import duckdb
import pytest
from strategies import TEXTS, saved

import srldb
from srldb.sample import SAMPLE
from srldb.store import migration
from srldb.store.database import Database
from srldb.store.session import REVISION


def contents(path):
    with Database(Path(path)).reading(older=True) as session:
        return session.contents()


def names():
    return sorted(path.name for path in Path().iterdir())


def leave_in_the_log(path, statement):
    code = f"import duckdb, os; c = duckdb.connect({str(path)!r}); c.execute({statement!r}); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert Path(f"{path}.wal").stat().st_size


@pytest.fixture
def next_release(tmp_path_factory, monkeypatch):
    """Makes this a srldb with one more migration, whose last line is given."""

    def release(last_line):
        scripts, revision = tmp_path_factory.mktemp("release") / "migrations", f"{int(REVISION) + 1:04}"
        shutil.copytree(str(files("srldb_migrations")), scripts)
        (scripts / "versions/next.py").write_text(
            f"import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = {revision!r}, {REVISION!r}\n"
            f"def upgrade():\n    op.add_column('stored_runs', sa.Column('note', sa.String))\n    {last_line}\n"
        )
        monkeypatch.setattr(migration, "SCRIPTS", str(scripts))
        for module in ("copies", "database"):
            monkeypatch.setattr(f"srldb.store.{module}.REVISION", revision)

    return release


def test_an_older_store_names_the_upgrade_which_backs_it_up(trained, next_release, cli):
    before, old = contents(trained.path), REVISION
    next_release("""op.execute("UPDATE stored_runs SET note = 'kept'")""")
    for command in ("corpus list", "corpus remove sample", "db check", "db compact"):
        assert "srldb db upgrade" in cli(*command.split(), status=1).err
    assert trained.info()["needs_upgrade"]
    assert cli("db", "upgrade", "--json").json["backup"] == f"srl.schema-{old}.duckdb"
    assert contents(f"srl.schema-{old}.duckdb") == before
    assert trained.sql("SELECT note FROM stored_runs") == [("kept",)]
    assert trained.check().ok and trained.upgrade().backup is None
    assert names() == ["srl.duckdb", f"srl.schema-{old}.duckdb"]


@pytest.mark.parametrize("failure", ["op.execute('FROM absent')", "raise KeyError('absent')"])
def test_a_failed_upgrade_leaves_the_store_as_it_was(trained, next_release, failure):
    before = trained.path.read_bytes()
    next_release(failure)
    with pytest.raises(srldb.StoreError, match=r"(?s)left as it is.*absent"):
        trained.upgrade()
    assert trained.path.read_bytes() == before
    assert len(names()) == 2


def test_a_repeated_upgrade_makes_another_backup_only_if_the_store_has_changed(trained, next_release):
    def backups_after_failure():
        with pytest.raises(srldb.StoreError):
            trained.upgrade()
        return len(names()) - 1

    next_release("raise KeyError")
    assert [backups_after_failure(), backups_after_failure()] == [1, 1]
    with duckdb.connect(trained.path) as connection:
        connection.execute("CREATE VIEW mine AS SELECT 1")
    assert backups_after_failure() == 2


def test_an_upgrade_brings_back_the_views(trained):
    with duckdb.connect(trained.path) as connection:
        connection.execute("DROP VIEW runs")
    trained.upgrade()
    assert trained.sql("SELECT run FROM runs") == [(1,)]


def test_compacting_gives_back_the_space_of_removed_records(trained):
    trained.remove_model("m", force=True)
    before, done = contents(trained.path), trained.compact()
    assert trained.path.stat().st_size == done.bytes_after < done.bytes_before
    assert contents(trained.path) == before and trained.check().ok


@pytest.mark.parametrize("operation", ["backup", "compact"])
def test_a_copy_has_the_log_the_comments_and_user_created_objects(trained, operation):
    comments = "SELECT table_name, column_name, comment FROM duckdb_columns() WHERE comment NOT NULL ORDER BY ALL"
    before = trained.sql(comments)
    leave_in_the_log(trained.path, "CREATE TABLE notes AS SELECT 'mine' AS note; CREATE VIEW mine AS FROM notes")
    done = getattr(trained, operation)()
    copy = srldb.open(done) if operation == "backup" else trained
    assert copy.sql("FROM mine") == [("mine",)] and copy.sql(comments) == before
    assert not Path(f"{copy.path}.wal").exists()
    assert copy.sql("SELECT tags['storage_version'] FROM duckdb_databases() WHERE NOT internal") == [("v1.4.0+",)]


def test_links_and_permissions_are_kept(trained):
    Path("it's").mkdir()
    real = trained.path.rename('it\'s/"real".db')
    real.chmod(0o640)
    trained.path.symlink_to(real)
    trained.compact()
    assert trained.path.is_symlink() and list(real.parent.iterdir()) == [real]
    assert real.stat().st_mode & 0o777 == trained.backup().stat().st_mode & 0o777 == 0o640


def test_a_backup_replaces_nothing(trained):
    saved("mine", "taken.db")
    saved("log", "other.db.wal")
    for name in ("taken.db", "other.db", "srl.duckdb", "srl.duckdb.wal", "absent/new.db"):
        with pytest.raises(srldb.SrldbError, match=r"never overwrites|store itself|does not exist"):
            trained.backup(name)
    assert names() == ["other.db.wal", "srl.duckdb", "taken.db"] and Path("taken.db").read_text() == "mine"
    assert trained.backup() != trained.backup()


def test_a_new_store_does_not_take_up_the_log_of_a_deleted_one(trained):
    leave_in_the_log(trained.path, "DELETE FROM stored_runs")
    trained.path.unlink()
    with pytest.raises(srldb.StoreError, match=r"srl\.duckdb\.wal is left from"):
        trained.import_corpus(saved(TEXTS["conllu"]))


def test_a_writer_that_locks_a_file_just_replaced_opens_the_new_one(trained, monkeypatch):
    shutil.copy(trained.path, "successor")
    connect = duckdb.connect

    def overtaken(*arguments, read_only, **options):
        connection = connect(*arguments, read_only=read_only, **options)
        if not read_only and Path("successor").exists():
            Path("successor").replace(trained.path)
        return connection

    monkeypatch.setattr(duckdb, "connect", overtaken)
    trained.alias_model("m", "best")
    assert trained.model("m@best").version == 1


@pytest.mark.parametrize("name", ["a?b.duckdb", "a#b%20c*[d]/e?f=g&h.duckdb"])
@pytest.mark.slow
def test_upkeep_takes_a_name_that_looks_like_a_url_as_it_is(trained, next_release, name):
    Path(name).parent.mkdir(exist_ok=True)
    store = srldb.open(trained.path.rename(name))
    copy = store.backup()
    store.compact()
    next_release("pass")
    older = store.upgrade().backup
    assert {path for path in Path().rglob("*") if path.is_file()} == {Path(name), copy, older}
    assert store.check().ok


def test_the_log_of_a_store_with_a_question_mark_is_known(trained):
    store = srldb.open(trained.path.rename("a?b"))
    code = "import duckdb, os; c = duckdb.connect('a?b'); c.execute('CREATE TABLE t (n INT)'); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert names() == ["a.wal?b", "a?b"]
    with pytest.raises(srldb.SrldbError, match="store itself"):
        store.backup("a.wal?b")
    store.path.unlink()
    with pytest.raises(srldb.StoreError, match="is left from a store"):
        store.import_corpus(saved(TEXTS["conllu"]))


@pytest.mark.parametrize(("folder", "cause"), [("a?b", "folder with ? in its path"), ("\udcff", "not UTF-8")])
def test_a_folder_that_duckdb_cannot_use_is_refused(trained, cli, folder, cause):
    for each in (folder, "a.wal?b"):  # DuckDB would put the log in the second
        Path(each).mkdir()
    moved, new = shutil.copy(trained.path, folder), f"{folder}/new"
    before = set(Path().rglob("*"))
    for command in (["db", "compact"], ["db", "upgrade"], ["corpus", "remove", "sample"]):
        assert cause in cli(*command, "--db", moved, status=1).err
    assert cause in cli("db", "backup", new, status=1).err
    assert cause in cli("import", SAMPLE, "--db", new, status=1).err
    assert set(Path().rglob("*")) == before


def test_a_store_in_a_folder_with_a_question_mark_is_read_unless_it_has_a_log(trained):
    Path("a?b").mkdir()
    moved = srldb.open(shutil.copy(trained.path, "a?b"))
    assert contents(moved.backup("copy")) == contents(trained.path)
    leave_in_the_log(trained.path, "CREATE TABLE t (n INT)")
    shutil.copy("srl.duckdb.wal", "a?b")
    with pytest.raises(srldb.StoreError, match="Rename the folder"):
        moved.corpora()
