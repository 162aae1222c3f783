import pytest
from small_corpora import conll09, propositions

import srldb
from srldb.corpus.columns import Syntax
from srldb.features.sets import built_in_sets
from srldb.features.space import FeatureSpace
from srldb.systems.linear.crf.trainer import attributes

SENTENCE = """
    The   the  DT  Def=Y         2 NMOD _       _
    Dogs  dog  NNS Num=P|Case=N  3 SBJ  _       A0
    bark  bark VBP Num=P|Tense=R 0 ROOT bark.01 _
    loud  loud RB  Deg=P         3 MNR  _       AM-MNR
"""
# What each set adds to the one before, for "Dogs".
ADDED = [
    "ArgWord:Dogs ArgLemma:dog ArgPOS:NNS ArgMorph:Num=P|Case=N ArgDeprel:SBJ",
    "PredWord:bark PredLemma:bark PredPOS:VBP PredMorph:Num=P|Tense=R PredDeprel:ROOT Sense:bark.01 IsPredicate:false",
    "IsChild:true",
    """ChildWordSet:Dogs ChildLemmaSet:dog ChildPOSSet:NNS ChildMorphSet:Num=P|Case=N ChildDepSet:SBJ
    ChildWordSet:loud ChildLemmaSet:loud ChildPOSSet:RB ChildMorphSet:Deg=P ChildDepSet:MNR""",
    """ArgFeats:Num=P ArgFeats:Case=N PredFeats:Num=P PredFeats:Tense=R
    ChildFeats:Num=P ChildFeats:Case=N ChildFeats:Deg=P""",
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The sentence's chain, with every template of the five sets."""
    folder = tmp_path_factory.mktemp("dogs")
    store, sentences = srldb.open(folder / "srl.duckdb"), list(srldb.read(conll09(folder / "dogs.txt", SENTENCE)))
    store.add_corpus(sentences, "dogs")
    model = store.train(system="crf", features="tosik-5", jobs=1).model
    syntax = Syntax.of(sentences, "gold")
    predicates = syntax.starts[:1] + 2
    instances = model.features.extractor.batch(syntax, predicates).with_senses(predicates, ["bark.01"])
    return instances.source(model.system.chains(instances, predicates)[0])


def attributes_of_each_token(source, features):
    space, matrix = FeatureSpace.fit(attributes(built_in_sets()[features]), source)
    names = ["{template}:{value}".format(**each) for each in space.describe().to_pylist()]
    return [{names[feature] for feature in row.indices} for row in matrix]


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_each_of_tosiks_sets_adds_its_attributes_to_the_one_before(source, number):
    assert attributes_of_each_token(source, f"tosik-{number}")[1] == set(" ".join(ADDED[:number]).split())


def test_every_token_is_in_the_chain_with_its_two_flags(source):
    tokens = attributes_of_each_token(source, "tosik-3")
    assert ["IsPredicate:true" in each for each in tokens] == [False, False, True, False]
    assert ["IsChild:true" in each for each in tokens] == [False, True, False, True]


def test_forms_and_labels_of_any_characters_stay_distinct_and_intact(store, tmp_path):
    forms = ["a", "a:", "a:2", ":", "a=b", "=", "a b", "a  b", "a --> b: 1.0", "a\\:", "猫", "ёж", "قط", "0", "1"]
    labels = {form: f"é:{number}=" for number, form in enumerate(forms)}
    path = conll09(
        "forms.txt", *(f"FORM x N _ 2 SBJ _ {label} \n go go V _ 0 ROOT go.01 _" for label in labels.values())
    )
    (tmp_path / path).write_text((tmp_path / path).read_text("utf-8").replace("FORM", "{}").format(*forms), "utf-8")
    store.import_corpus(path, "forms")
    model = store.train(system="crf", features="tosik-1", c2=0.01, jobs=1).model
    weights = store.sql("SELECT value, label FROM weights WHERE template = 'ArgWord' AND weight > 0")
    assert {tuple(row) for row in weights} == {*labels.items(), ("go", "_")}
    assert propositions(model.label(srldb.read(path))) == propositions(srldb.read(path))


def test_equal_strings_of_two_templates_stay_apart(store):
    sentences = "x y N _ 2 SBJ _ A0 \n go go V _ 0 ROOT go.01 _", "y x N _ 2 SBJ _ A1 \n go go V _ 0 ROOT go.01 _"
    store.import_corpus(conll09("swapped.txt", *sentences))
    store.train(system="crf", features="tosik-1", jobs=1)
    weights = store.sql("SELECT template, label FROM weights WHERE stage = 'crf' AND value = 'x'")
    assert {tuple(row) for row in weights} == {("ArgWord", "A0"), ("ArgLemma", "A1")}
