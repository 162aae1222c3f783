"""The encoder's trainer. It checks its options before torch is imported, which takes several seconds."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...._util.errors import SrldbError
from ...._util.extras import require_extra
from ...._util.plurals import count_of
from ....parallel.workers import Workers
from ...training import Epoch, Resources, TrainingData, parse_options
from ..options import EncoderOptions
from ..system import Encoder

log = logging.getLogger(__name__)

_OPTIONS = ("encoder", "epochs", "learning_rate", "seed", "device")
_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.05, 1_000


class EncoderTrainer:
    def __init__(self, options: Mapping[str, Any], resources: Resources) -> None:
        for name in options.keys() - set(_OPTIONS):
            raise SrldbError(f"--{name.replace('_', '-')} does not apply to --system encoder.")
        self._options, self._resources = parse_options(EncoderOptions, options, also=["device"]), resources
        self._device, self._parent = options.get("device", "auto"), None
        if parent := resources.parent:
            if not isinstance(parent.system, Encoder):
                raise SrldbError(f"--from needs an encoder model, and {parent.reference} is not one.")
            if "encoder" in options:
                raise SrldbError("Choose either --encoder or --from: a model goes on with the encoder that it has.")
            self._parent, self._options = parent.system, replace(self._options, parent=parent.sha256)
        for extra in ("train", "encoder"):
            require_extra(extra, "Training an encoder")
        self.epochs: list[Epoch] = []

    def train(self, data: TrainingData, dev: TrainingData | None, workers: Workers) -> Encoder:
        from .fitting import fit

        is_held_out = not dev
        if not dev:
            data, dev = _hold_out(data)
            held_out = count_of(int(dev.sentences.sum()), "sentence")
            log.info("%sEach epoch is scored on %s held out of the corpus.", workers.prefix, held_out)
        system, self.epochs = fit(
            self._options, self._device, self._resources, self._parent, data, dev, workers, is_held_out=is_held_out
        )
        return system


def _hold_out(data: TrainingData) -> tuple[TrainingData, TrainingData]:
    draws = np.unique(data.draws[data.has_arguments])
    if len(draws) < 2:
        raise SrldbError("Without --dev, an encoder needs at least 2 different sentences with arguments.")
    held_out = np.isin(data.draws, draws[: min(max(round(_HELD_OUT_SHARE * len(draws)), 1), _MAX_HELD_OUT)])
    return data.only(~held_out), data.only(held_out)
