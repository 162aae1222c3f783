from small_corpora import SLEEPS, conll09


def test_templates_and_sets_are_shown_without_a_store(cli, store):
    assert "DeprelPath" in [each["template"] for each in cli("features", "list", "--json").json]
    assert "DeprelPath" in cli("features", "list").out
    assert "thesis-zh" in cli("features", "sets").out
    assert "ArgDeprel+DeprelPath" in cli("features", "sets", "thesis-en").out
    assert "the bundled sample" in cli("features", "show", "ArgPOS+Position").out
    assert not store.path.exists()


def test_show_counts_the_values_that_feature_instances_has(cli, trained):
    shown = cli("features", "show", "DeprelPath", "--corpus", "sample-dev", "--limit", 1000, "--json").json
    cli("features", "materialize", "sample-dev", "--features", "thesis-de")
    counts = trained.sql(
        """SELECT value, count(*) FROM feature_instances
        WHERE corpus = 'sample-dev' AND stage = 'ac' AND template = 'DeprelPath' GROUP BY ALL"""
    )
    assert {each["value"]: each["count"] for each in shown["values"]} == dict(map(tuple, counts))


def test_show_gives_the_weights_in_a_model(cli, trained):
    trained.train("sample-train", name="de", features="thesis-de", reranker=False, jobs=1)
    commonest = cli("features", "show", "ArgDeprel", "--model", "de", "--json").json["values"][0]
    stored = trained.sql(
        """SELECT label, round(weight::DOUBLE, 3) FROM weights
        WHERE model = 'de' AND stage = 'ac' AND template = 'ArgDeprel' AND value = ?""",
        [commonest["value"]],
    )
    assert commonest["weights"]
    assert commonest["weights"].items() <= dict(map(tuple, stored)).items()


def test_materialize_extracts_only_what_is_missing(cli):
    cli("import", conll09("one.txt", SLEEPS))
    first, again, other = (
        cli("features", "materialize", "--features", name, "--json").json["extracted"]
        for name in ("thesis-en", "thesis-en", "thesis-cs")
    )
    assert first > other > again == 0


def test_an_unknown_template_or_set_gets_the_nearest_names(cli):
    assert "Did you mean DeprelPath" in cli("features", "show", "deprelpth", status=1).err
    assert "thesis-en" in cli("features", "sets", "thesis-eng", status=1).err
