"""The bundled recipes, and the ids by which their data is checked."""

import csv
import subprocess
import tomllib
from pathlib import Path

import pytest

from srldb import UnknownNameError
from srldb._util.git_ids import blob_id, tree_id
from srldb.recipes.published import Documents
from srldb.recipes.recipe import RECIPES, recipe_for

LANGUAGES = list(tomllib.loads(RECIPES.read_text("utf-8"))["recipes"])


def test_ids_are_those_of_git():
    files = {"a.xml": b"one\r\n", "a-b.xml": b"", "B é.xml": b"\xff"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    script = "git init --quiet && git -c core.autocrlf=false add . && git write-tree"
    assert subprocess.check_output(script, shell=True, text=True).strip() == tree_id(
        {name: blob_id(content) for name, content in files.items()}
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_recipe_credits_its_data_and_has_a_quicker_way(language):
    recipe = recipe_for(language)
    assert all(each.licence and each.creators and each.url.startswith("https://") for each in recipe.sources)
    assert len(recipe.sources) == (4 if language == "en" else 3)
    assert recipe.quick.minutes < recipe.full.minutes and recipe.quick.epochs == 1


def test_the_public_addresses_are_those_of_github(monkeypatch):
    monkeypatch.delenv("SRLDB_MIRROR", raising=False)
    recipe = recipe_for("de")
    corpus, frames = recipe.dev.repository, recipe.frames.repository
    assert recipe.dev.address == f"https://raw.githubusercontent.com/{corpus.name}/{corpus.commit}/{recipe.dev.path}"
    assert frames.archive_address == f"https://github.com/{frames.name}/archive/{frames.commit}.tar.gz"


def test_the_recipes_pin_the_sources_of_the_real_corpora(data):
    with (data / "sources.tsv").open() as file:
        pinned = {tuple(row) for row in csv.reader(file, delimiter="\t")}
    for item in (item for language in LANGUAGES for item in recipe_for(language).items):
        place = item.repository.name, item.repository.commit, item.path
        assert place in {row[:3] for row in pinned} if isinstance(item, Documents) else (*place, item.id) in pinned


def test_an_unknown_language_gets_the_known_ones():
    with pytest.raises(UnknownNameError, match=r"no recipe for 'english'.* en \(English\)"):
        recipe_for("english")
