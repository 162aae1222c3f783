from dataclasses import replace

import pytest

from srldb import SrldbError
from srldb.features.sets import built_in_sets, checked_name
from srldb.features.templates import built_in_templates


@pytest.mark.parametrize("name", built_in_sets())
def test_every_entry_of_a_built_in_set_suits_its_stage(name):
    feature_set = built_in_sets()[name]
    entries = [(stage, template) for stage in feature_set.templates for template in feature_set.union(stage)]
    assert [(stage, checked_name(stage, template, built_in_templates())) for stage, template in entries] == entries


def test_the_fallback_group_has_the_templates_of_all_pos_groups():
    groups = built_in_sets()["thesis-en"].groups("ai")
    assert set(groups["*"]) == {*groups["N"], *groups["V"]} != set(groups["V"])


def test_a_stage_that_is_left_out_gets_the_default_templates_and_an_empty_one_stays_empty():
    japanese, default = built_in_sets()["thesis-ja"], built_in_sets()["default"]
    without = replace(japanese, templates={stage: each for stage, each in japanese.templates.items() if stage != "pd"})
    assert not any(japanese.templates_or_default("pd").values())
    assert without.templates_or_default("pd") == default.templates["pd"]


def test_an_added_template_goes_to_every_group_and_names_the_set():
    wider = built_in_sets()["thesis-en"].adding(["ac:PredLemmaSense + LeftFeats"], built_in_templates())
    assert wider.name == "thesis-en+ac:Sense+LeftFeats"
    assert [names[-1] for names in wider.templates["ac"].values()] == ["Sense+LeftFeats"] * 2
    assert (wider.pruning, wider.reranker) == ("none", "thesis")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("ArgPOS", "needs a stage"),
        ("xx:ArgPOS", "no stage 'xx'"),
        ("ac:ArgPoss", "Did you mean ArgPOS"),
        ("pd:Sense", "pd cannot use Sense"),
        ("pi:ArgWord", "pi cannot use ArgWord"),
    ],
)
def test_a_faulty_addition_is_refused(entry, message):
    with pytest.raises(SrldbError, match=message):
        built_in_sets()["thesis-en"].adding([entry], built_in_templates())
