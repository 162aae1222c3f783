"""The models that the editor can use. They come from the store alone, since a URL must not name a file to read."""

from functools import lru_cache
from typing import NamedTuple

from ..._util.errors import UnknownNameError
from ...api.store import Store
from ...models.model import Model


class StoredModel(NamedTuple):
    reference: str  # name:N
    sha256: str


def stored_models(store: Store) -> dict[str, StoredModel]:
    """Return the models by each of their references: name:N, name and name@alias."""
    found: dict[str, StoredModel] = {}
    for name, version, sha256, aliases in store.sql("SELECT model, version, sha256, aliases FROM models ORDER BY 1, 2"):
        model = StoredModel(f"{name}:{version}", sha256)
        found |= dict.fromkeys([model.reference, name, *(f"{name}@{alias}" for alias in aliases)], model)
    return found


def references(models: dict[str, StoredModel]) -> list[str]:
    """Return name:N for each model, with the versions of a name from the oldest."""
    return list(dict.fromkeys(each.reference for each in models.values()))


def pinned(store: Store, reference: str) -> StoredModel:
    if reference not in (known := stored_models(store)):
        raise UnknownNameError.among("model", reference, known)
    return known[reference]


@lru_cache(maxsize=2)
def loaded(store: Store, model: StoredModel) -> Model:
    return store.model(model.reference, expect_sha256=model.sha256)
