"""srldb: a semantic role labeller whose corpora, features, models and runs live in one DuckDB file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._util.errors import ConflictError as ConflictError
    from ._util.errors import FormatError as FormatError
    from ._util.errors import ModelFileError as ModelFileError
    from ._util.errors import SrldbError as SrldbError
    from ._util.errors import StoreError as StoreError
    from ._util.errors import StoreLockedError as StoreLockedError
    from ._util.errors import UnknownNameError as UnknownNameError
    from .api.store import Store as Store
    from .api.store import open as open
    from .corpus.sentence import Argument as Argument
    from .corpus.sentence import Predicate as Predicate
    from .corpus.sentence import Sentence as Sentence
    from .corpus.verbs import verbs_in as verbs_in
    from .formats.labels import propbank_label as propbank_label
    from .formats.reader import read as read
    from .formats.records import to_arrow as to_arrow
    from .formats.writer import write as write
    from .models.model import Model as Model
    from .models.model import load_model as load_model
    from .scoring.sentences import score as score

# Each name is imported on first use: importing everything takes a second, which would slow `srldb --help`.
_NAMES = {
    "api.store": ["Store", "open"],
    "formats.reader": ["read"],
    "corpus.sentence": ["Argument", "Predicate", "Sentence"],
    "corpus.verbs": ["verbs_in"],
    "formats.labels": ["propbank_label"],
    "formats.records": ["to_arrow"],
    "formats.writer": ["write"],
    "_util.errors": [
        "ConflictError",
        "FormatError",
        "ModelFileError",
        "SrldbError",
        "StoreError",
        "StoreLockedError",
        "UnknownNameError",
    ],
    "scoring.sentences": ["score"],
    "models.model": ["Model", "load_model"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'srldb' has no attribute '{name}'")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
