"""The author and message of a revision."""

import getpass
import os
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Note:
    """Who makes a revision, and why."""

    message: str | None = None
    author: str | None = None

    def or_else(self, message: str) -> "Note":
        return replace(self, message=self.message or message)


def default_author() -> str | None:
    try:
        return os.environ.get("SRLDB_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
