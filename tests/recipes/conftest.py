import pytest
from sample_recipe import mirroring

from srldb.recipes.recipe import recipe_for


@pytest.fixture
def mirror(tmp_path):
    with mirroring(tmp_path) as server:
        yield server


@pytest.fixture
def recipe(mirror):
    return recipe_for("xx")
