from dataclasses import replace
from pathlib import Path

import pytest

from srldb import SrldbError
from srldb.features.feats_files import read_folder, write_folder
from srldb.features.sets import FeatureSet, built_in_sets
from srldb.features.templates import built_in_templates

BLOCKS = "N\nArgPOS\nArgWord+PredLemmaSense\n\nV\nPosition\n"
FOR_ALL = "\nArgPOS\nPosition\n"


def read(ac, **others):
    for name, content in ({"pd.feats": "", "ai.feats": FOR_ALL, "ac.feats": ac} | others).items():
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_folder(Path(), "own", built_in_templates())


EMPTY_STAGES = FeatureSet("own", {"pd": {"*": []}, "ac": {"N": [], "*": ["ArgPOS"]}, "reranker": {"*": []}})


@pytest.mark.parametrize("feature_set", [*built_in_sets().values(), EMPTY_STAGES], ids=lambda each: each.name)
def test_a_set_comes_back_as_it_was_written(feature_set, tmp_path):
    write_folder(built_in_sets()["default"], tmp_path, built_in_templates())  # of which nothing may be left
    write_folder(feature_set, tmp_path, built_in_templates())
    assert read_folder(tmp_path, "own", built_in_templates()) == replace(feature_set, name="own")


def test_files_are_written_in_the_spelling_of_mate_tools(tmp_path):
    write_folder(read(BLOCKS), tmp_path / "out", built_in_templates())
    assert [Path("out", name).read_text() for name in ("ac.feats", "ai.feats")] == [BLOCKS, FOR_ALL]


SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "blank lines at the end": lambda text: text + "\n\n\n",
    "spaces at the ends": lambda text: text.replace("\n", " \t\n "),
    "comments": lambda text: "# mine\n" + text.replace("ArgPOS", "ArgPOS 0.53 ArgLemma\n#ArgLemma"),
    "repeats": lambda text: text.replace("Sense\n", "Sense\nSense+ArgWord\n") + "Position\n",
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_files_are_read_however_an_editor_saved_them(saved):
    assert read(saved(BLOCKS), **{"ai.feats": saved(FOR_ALL)}) == FeatureSet(
        "own",
        {"ai": {"*": ["ArgPOS", "Position"]}, "ac": {"N": ["ArgPOS", "ArgWord+Sense"], "V": ["Position"]}},
        "none",
        "thesis",
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ac.feats", None, "There is no ac.feats"),
        ("ac.feats", "\n", "ac.feats: there is no template"),
        ("ac.feats", "ArgPOS\nPosition\n", "line 1: a block begins with a POS prefix"),
        ("ac.feats", "\nArgPOS\n\nPosition+Voic\n", "line 4: a block begins with a POS prefix"),
        ("ac.feats", "\nArgPoss\n", "ac.feats, line 2: .* Did you mean ArgPOS"),
        ("ac.feats", BLOCKS.encode("utf-16"), "Save it as UTF-8"),
        ("ac.feats", BLOCKS.encode("utf-16-le"), "Save it as UTF-8"),
        ("pd.feats", FOR_ALL, "pd.feats, line 2: pd cannot use ArgPOS"),
        ("recipe.json", "[]", "recipe.json: this must be a JSON object"),
        ("recipe.json", '{"pruning": "learn"}', "recipe.json: .* Did you mean learnt"),
        ("recipe.json", '{"reranker": null}', 'recipe.json: Write "none"'),
    ],
)
def test_a_faulty_folder_is_refused(name, content, message):
    with pytest.raises(SrldbError, match=message):
        read(BLOCKS, **{name: content})


def test_likely_mistakes_get_a_warning(caplog):
    assert read("\nArgPOS + Position\n", **{"pd.feats": None}).templates["ac"] == {"*": ["ArgPOS"]}
    assert "line 2: what follows a space is a comment" in caplog.text
    assert "There is no pd.feats" in caplog.text
