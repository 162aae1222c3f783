"""The registry of systems, keyed by the stable names that `--system` and model files use.

A system's module is imported only when one of its models is loaded, and its trainer's module only for training.
"""

from pkgutil import resolve_name
from typing import NamedTuple

from .._util.errors import SrldbError, UnknownNameError
from .protocol import System
from .training import Trainer


class Kind(NamedTuple):
    """The import paths of a system's class and its trainer's class, each as `module:Class`."""

    system: str
    trainer: str | None  # None for a system that is made from trained models


_LINEAR, _ENCODER = f"{__package__}.linear", f"{__package__}.encoder"
KINDS = {
    "pipeline": Kind(f"{_LINEAR}.pipeline.system:Pipeline", f"{_LINEAR}.pipeline.trainer:PipelineTrainer"),
    "crf": Kind(f"{_LINEAR}.crf.system:Crf", f"{_LINEAR}.crf.trainer:CrfTrainer"),
    "encoder": Kind(f"{_ENCODER}.system:Encoder", f"{_ENCODER}.training.trainer:EncoderTrainer"),
    "combined": Kind(f"{__package__}.combined:Combined", None),
}


def register(name: str, *, system: str, trainer: str) -> None:
    """Register a kind of system.

    A model file stores only `name`, so a file can never choose which code is imported when it is loaded.
    """
    KINDS[name] = Kind(system, trainer)


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise UnknownNameError.among("system", name, KINDS)
    return KINDS[name]


def system_class(name: str) -> type[System]:
    found: type[System] = resolve_name(_kind(name).system)
    return found


def trainer_class(name: str) -> type[Trainer]:
    if not (trainer := _kind(name).trainer):
        raise SrldbError(
            f"A {name} model is not trained. Train an encoder and a pipeline, and join them with `srldb model combine`."
        )
    found: type[Trainer] = resolve_name(trainer)
    return found
