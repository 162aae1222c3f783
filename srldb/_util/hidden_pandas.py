"""Keeping pandas out of a command's processes.

srldb never uses it, but PyArrow and DuckDB import it wherever it is installed, which is a fifth of a short command.
"""

import sys


class _Refusal:
    """An import hook. Putting None into `sys.modules` would be simpler, but PyArrow takes that for the module."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


_REFUSAL = _Refusal()


def is_hidden() -> bool:
    return _REFUSAL in sys.meta_path


def hide() -> None:
    if not is_hidden():
        sys.meta_path.insert(0, _REFUSAL)


def reveal() -> None:
    if is_hidden():
        sys.meta_path.remove(_REFUSAL)
