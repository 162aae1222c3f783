"""The state of an unfinished training, saved so that the same command can resume it."""

import logging
import pickle
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from ...._util.errors import SrldbError
from ...._util.files import replacing
from ...protocol import File
from ...training import Epoch
from ..graphs import Graphs
from .network import Network

log = logging.getLogger(__name__)

# A checkpoint has 4 bytes for each weight, 8 for its optimiser state and a few for the best graphs. Replacing one
# takes room for two.
_BYTES_PER_WEIGHT = 2 * 14


@dataclass
class State:
    step: int = 0  # how many batches are done
    loss: float = 0.0  # summed over the current epoch
    seconds: float = 0.0  # spent on the current epoch
    epochs: list[Epoch] = field(default_factory=list)
    best: Graphs | None = None  # from the epoch with the best dev score


class Checkpoint:
    def __init__(self, path: Path, network: Network, optimiser: torch.optim.Optimizer) -> None:
        self._path, self._optimiser = path, optimiser
        # The frozen word embeddings are left out. In a multilingual encoder they are most of the weights.
        self._weights = {name: each.detach() for name, each in network.named_parameters() if each.requires_grad}

    def require_room(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        needed = _BYTES_PER_WEIGHT * sum(each.numel() for each in self._weights.values())
        if (free := shutil.disk_usage(self._path.parent).free) < needed // (2 if self._path.exists() else 1):
            raise SrldbError(
                f"Training needs {needed / 1e6:,.0f} MB for its checkpoints in {self._path.parent}, and the disk has "
                f"{free / 1e6:,.0f} MB free. Free some space."
            )

    def save(self, state: State) -> None:
        files = state.best.files if state.best else {}
        saved = {
            "progress": [state.step, state.loss, state.seconds],
            "epochs": [tuple(each) for each in state.epochs],
            "best": {name: torch.tensor(np.frombuffer(file.content, np.uint8)) for name, file in files.items()},
            "weights": self._weights,
            "optimiser": self._optimiser.state_dict(),
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path) as new, new.open("wb") as file:
            try:
                torch.save(saved, file)
            except RuntimeError as error:  # torch hides the error of a failed write behind one of its own
                raise (error.__context__ or error) from None

    def restore(self) -> State:
        """Load the weights and the optimiser's state, if there is a checkpoint, and return how far training got."""
        try:
            saved = torch.load(self._path, map_location="cpu", weights_only=True)
        except FileNotFoundError:
            return State()
        except (RuntimeError, EOFError, pickle.UnpicklingError):
            log.warning("The checkpoint %s is damaged, so training starts from the beginning.", self._path)
            return State()
        for name, weight in self._weights.items():
            weight.copy_(saved["weights"][name])
        self._optimiser.load_state_dict(saved["optimiser"])
        files = {name: File(f"{name}.onnx", each.numpy().tobytes()) for name, each in saved["best"].items()}
        step, loss, seconds = saved["progress"]
        return State(step, loss, seconds, [Epoch(*each) for each in saved["epochs"]], Graphs(files) if files else None)
