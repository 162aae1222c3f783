import csv
from collections import defaultdict

import duckdb
import pytest
from small_corpora import conll09

import srldb
from srldb.features.sets import built_in_sets

# The tree is rebuilt from the values that section 4.3.1 prints.
FIGURE_4_2 = """
    Wie          wie         PWAV  _              4 MO   _            _  _
    die          der         ART   _              3 NK   _            _  _
    Polizei      Polizei     NN    Nom|Sg|Fem     4 SB   _            A0 A0
    mitteilte    mitteilen   VVFIN 3|Sg|Past|Ind  6 MO   mitteilen.1  _  _
    ,            ,           $,    _              6 PUNC _            _  _
    wurden       werden      VAFIN 3|Pl|Past|Ind  0 ROOT _            _  _
    acht         acht        CARD  _              8 NK   _            _  _
    Protestanten Protestant  NN    Nom|Pl|Masc    6 SB   _            _  A1
    festgenommen festnehmen  VVPP  _              6 OC   festnehmen.1 _  _
    .            .           $.    _              6 PUNC _            _  _
"""
OF_MITTEILTE_AND_POLIZEI = {
    "PredWord": {"mitteilte"},
    "PredLemma": {"mitteilen"},
    "PredPOS": {"VVFIN"},
    "PredDeprel": {"MO"},
    "PredFeats": {"3", "Sg", "Past", "Ind"},
    "PredParentWord": {"wurden"},
    "PredParentPOS": {"VAFIN"},
    "PredParentFeats": {"3", "Pl", "Past", "Ind"},
    "DepSubCat": {"MO+SB"},
    "ChildDepSet": {"MO", "SB"},
    "ChildWordSet": {"Wie", "Polizei"},
    "ChildPOSSet": {"PWAV", "NN"},
    "Sense": {"mitteilen.1"},
    "ArgWord": {"Polizei"},
    "ArgPOS": {"NN"},
    "ArgFeats": {"Nom", "Sg", "Fem"},
    "ArgDeprel": {"SB"},
    "LeftWord": {"die"},
    "LeftPOS": {"ART"},  # the thesis prints PWAV, the tag of the left sibling
    "LeftFeats": set(),
    "RightWord": {None},
    "RightPOS": {None},
    "RightFeats": set(),
    "LeftSiblingWord": {"Wie"},
    "LeftSiblingPOS": {"PWAV"},
    "LeftSiblingFeats": set(),
    "RightSiblingWord": {None},
    "RightSiblingPOS": {None},
    "RightSiblingFeats": set(),
    "Position": {"Before"},
}
OF_FESTGENOMMEN_AND_POLIZEI = {"DeprelPath": {"OC↑MO↓SB↓"}, "POSPath": {"VVPP↑VAFIN↓VVFIN↓NN"}}
CONJUNCTIONS = {
    "ChildDepSet+ChildWordSet": {"MO & Wie", "SB & Polizei"},
    "ChildDepSet+Position+ChildPOSSet": {"MO & Before & PWAV", "SB & Before & NN"},
    "ChildDepSet+ArgFeats": {f"{a} & {b}" for a in ("MO", "SB") for b in ("Nom", "Sg", "Fem")},
    "ArgPOS+RightPOS": {r"NN & \N"},
    "ArgPOS+RightFeats": set(),
}


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    """By predicate, candidate and template."""
    folder = tmp_path_factory.mktemp("figure")
    store = srldb.open(folder / "srl.duckdb")
    store.import_corpus(conll09(folder / "figure.txt", FIGURE_4_2))
    templates = OF_MITTEILTE_AND_POLIZEI | OF_FESTGENOMMEN_AND_POLIZEI | CONJUNCTIONS
    store.train(features="thesis-de", add=[f"ai:{name}" for name in templates], reranker=False, jobs=1)
    found = defaultdict(set)
    for *key, value in store.sql(
        "SELECT predicate, argument, template, value FROM feature_instances WHERE stage = 'ai'"
    ):
        found[*key].add(value)
    return found


def test_feature_instances_has_the_values_of_figure_4_2(values):
    assert len(OF_MITTEILTE_AND_POLIZEI | OF_FESTGENOMMEN_AND_POLIZEI) == 32
    assert {name: values[4, 3, name] for name in OF_MITTEILTE_AND_POLIZEI} == OF_MITTEILTE_AND_POLIZEI
    assert {name: values[9, 3, name] for name in OF_FESTGENOMMEN_AND_POLIZEI} == OF_FESTGENOMMEN_AND_POLIZEI


def test_a_conjunction_is_the_cross_product_but_children_pair_up(values):
    assert {name: values[4, 3, name] for name in CONJUNCTIONS} == CONJUNCTIONS


def test_position_is_before_on_or_after(values):
    assert [values[4, token, "Position"] for token in (3, 4, 5)] == [{"Before"}, {"On"}, {"After"}]


def test_the_outermost_dependents_and_the_nearest_siblings_count(values):
    assert (values[4, 6, "LeftWord"], values[4, 6, "RightWord"]) == ({"mitteilte"}, {"."})
    assert (values[4, 8, "LeftSiblingWord"], values[4, 8, "RightSiblingWord"]) == ({","}, {"festgenommen"})


def paths(store, sentence):
    store.import_corpus(conll09("corpus.txt", sentence))
    rows = store.sql("SELECT argument, DeprelPath, POSPath FROM path_features WHERE layer = 'gold'")
    return {row.argument: row[1:] for row in rows}


@pytest.mark.parametrize("scope, rows", [("token", 6_000), ("predicate", 3), ("path", 6_000)])
def test_a_view_does_not_pair_all_words_of_a_long_sentence(store, scope, rows):
    star = "\n".join(f"w{n} w X _ {min(n, 1)} dep {'_' if n else 'w.01'} _" for n in range(2_000))
    store.import_corpus(conll09("corpus.txt", star, star, star))
    with duckdb.connect(store.path, config={"memory_limit": "400MB", "temp_directory": "", "threads": 2}) as tight:
        query = f"SELECT count(DISTINCT hash(row)) FROM {scope}_features AS row WHERE layer = 'gold'"
        assert tight.sql(query).fetchall() == [(rows,)]


def test_a_path_between_two_roots_passes_through_an_artificial_one(store):
    assert paths(store, "go go V _ 0 R1 go.01 _ \n now now B _ 0 R2 _ A0")[2] == ("R1↑R2↓", "V↑ROOT↓B")


def test_a_path_of_more_than_twenty_steps_is_far(store):
    chain = ["go go V _ 0 ROOT go.01 _", *(f"w w N _ {head} d _ _" for head in range(1, 22))]
    found = paths(store, "\n".join(chain))
    assert found[21] == ("d↓" * 20, "V" + "↓N" * 20)
    assert found[22] == ("far", "far")


def test_the_thesis_sets_are_those_of_appendix_a(data):
    appendix = data.parent / "papers" / "feature-sets.tsv"
    if not appendix.exists():
        pytest.skip("Appendix A is not beside the corpora")
    wanted = defaultdict(dict)
    for row in csv.DictReader(appendix.read_text("utf-8").splitlines(), delimiter="\t"):
        # English is split by POS in all three stages, and the appendix prints one list for both halves of pd.
        for pos in "NV" if (row["language"], row["predicate_pos"]) == ("en", "*") else [row["predicate_pos"]]:
            wanted[f"thesis-{row['language']}"].setdefault(row["stage"], {})[pos] = row["templates"].split()
    found = {
        name: {stage: groups for stage, groups in each.templates.items() if stage != "reranker" and each.union(stage)}
        for name, each in built_in_sets().items()
        if name.startswith("thesis-")
    }
    assert len(found) == 7
    assert found == wanted
