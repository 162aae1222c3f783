"""Checking that an optional part of srldb is installed."""

from importlib.util import find_spec

from . import hidden_pandas
from .errors import SrldbError

# The modules by which each extra is recognised.
_MODULES = {
    "dask": ["distributed"],
    "encoder": ["onnx", "onnxruntime", "regex", "tokenizers", "ufal.chu_liu_edmonds"],
    "serve": ["fastapi", "uvicorn"],
    "spacy": ["spacy"],
    "train": ["torch", "transformers", "pooch"],
}


def require_extra(extra: str, purpose: str) -> None:
    """Raise an error with the command that installs `extra`, unless it is there. Nothing is imported.

    Call this before using an extra. It also lets pandas be imported again, since the extra's libraries may need it.
    """
    hidden_pandas.reveal()
    for module in _MODULES[extra]:
        if not (find_spec(module.partition(".")[0]) and find_spec(module)):
            raise SrldbError(
                f"{purpose} needs {module}, which is missing. Install it with: pip install 'srldb[{extra}]'"
            )
