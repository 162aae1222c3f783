def test_a_derived_set_differs_by_what_was_asked_and_never_changes(cli):
    derive = "features", "derive", "thesis-de", "--name", "mine"
    cli(*derive, "--add", "ac:Voice+ArgPOS", "--drop", "ai:POSPath", "--pruning", "learnt")
    assert cli("features", "compare", "thesis-de", "mine", "--json").json == {
        "added": [{"stage": "ac", "predicate_pos": "*", "template": "Voice+ArgPOS"}],
        "dropped": [{"stage": "ai", "predicate_pos": "*", "template": "POSPath"}],
        "recipe": {"pruning": ["none", "learnt"]},
    }
    assert "feature sets cannot be modified" in cli(*derive, status=1).err
    assert "no template in ai of thesis-de" in cli(*derive, "--drop", "ai:Voice", status=1).err
    assert "no user-defined template or feature set" in cli("features", "remove", "thesis-de", status=1).err


def test_a_folder_with_a_users_template_is_imported_where_that_is_defined(cli, tmp_path):
    define = "features", "define", "Suffix", "--sql", "right(arg.form, 3)"
    assert "--add ac:Suffix" in cli(*define).out
    derived = cli("features", "derive", "default", "--name", "mine", "--add", "ac:Suffix", "--json").json
    cli("features", "export", "mine", "-o", "mine")
    assert "Suffix # Suffix: right(arg.form, 3)\n" in (tmp_path / "mine/ac.feats").read_text()
    assert "no template 'Suffix'" in cli("features", "import", "mine", "--db", "other.duckdb", status=1).err
    cli(*define, "--db", "other.duckdb")
    assert cli("features", "import", "mine", "--db", "other.duckdb", "--json").json == derived


def test_a_refused_template_creates_no_store(cli, store):
    assert "not deterministic" in cli("features", "define", "Luck", "--sql", "random()", status=1).err
    assert not store.path.exists()
