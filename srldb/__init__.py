"""srldb: a semantic role labeller whose corpora, features, models and runs live in one DuckDB file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.store import Store as Store
    from .api.store import open as open
    from .corpus.reader import read as read
    from .corpus.sentence import Argument as Argument
    from .corpus.sentence import Predicate as Predicate
    from .corpus.sentence import Sentence as Sentence
    from .corpus.writer import write as write
    from .exceptions import FormatError as FormatError
    from .exceptions import ModelFileError as ModelFileError
    from .exceptions import SrldbError as SrldbError
    from .exceptions import StoreError as StoreError
    from .exceptions import StoreLockedError as StoreLockedError
    from .exceptions import UnknownNameError as UnknownNameError
    from .scoring.sentences import score as score
    from .systems.model import Model as Model
    from .systems.model import load_model as load_model

# Each name is imported on first use: the whole stack takes a second, which `srldb --help` should not pay.
_NAMES = {
    "api.store": ["Store", "open"],
    "corpus.reader": ["read"],
    "corpus.sentence": ["Argument", "Predicate", "Sentence"],
    "corpus.writer": ["write"],
    "exceptions": ["FormatError", "ModelFileError", "SrldbError", "StoreError", "StoreLockedError", "UnknownNameError"],
    "scoring.sentences": ["score"],
    "systems.model": ["Model", "load_model"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'srldb' has no attribute '{name}'")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
