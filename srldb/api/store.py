"""The store, as users hold it."""

from ..files import PathLike
from ..progress import Progress, silent
from .analysis import Analysis
from .parsing import Parsing
from .selecting import Selecting
from .training import Training
from .upkeep import Upkeep


class Store(Training, Selecting, Analysis, Parsing, Upkeep):
    """A path, and everything that can be done with the file there. The first write creates the file."""


def open(path: PathLike | None = None, *, progress: Progress = silent) -> Store:
    """The store at `path`, else at $SRLDB, else at srl.duckdb. Long jobs call `progress(task, done, total)`."""
    return Store(path, progress=progress)
