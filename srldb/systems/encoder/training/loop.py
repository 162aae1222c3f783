"""The training loop: batches, progress, checkpoints, and a dev score after each epoch."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from ...._util.errors import SrldbError
from ...._util.memory import release_freed
from ....parallel.workers import Workers
from ...training import Epoch
from ..graphs import Graphs
from ..path_features import PathFeatures
from .checkpoints import Checkpoint, State
from .examples import Examples
from .loss import BatchLoss
from .network import Network
from .optimisation import set_rates

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Loop:
    network: Network
    optimiser: torch.optim.Optimizer
    examples: Examples
    features: PathFeatures
    checkpoint: Checkpoint
    export: Callable[[], Graphs]
    score: Callable[[Graphs], float]
    earliest: int  # the first epoch that may be kept as the best
    workers: Workers

    def run(self, epochs: int, seed: int, *, score_first: bool) -> State:
        """Train, and return the final state. With `score_first`, the weights at the start are scored as epoch 0."""
        self.checkpoint.require_room()
        state, size = self.checkpoint.restore(), len(self.examples.batches(_random(seed)))
        if state.step:
            log.info("%sResuming the training at %.0f%%.", self.workers.prefix, 100 * state.step / (epochs * size))
        elif score_first:
            self._end_epoch(state, 0, epochs, None)
        saved = time.monotonic()
        for epoch in range(state.step // size, epochs):
            for sentences in self.examples.batches(_random(seed, epoch))[state.step % size :]:
                started = time.monotonic()
                set_rates(self.optimiser, state.step, epochs * size)
                # Each step has its own seed, so a resumed training is the same as one that never stopped.
                state.loss += self._step(sentences, _random(seed, epoch, state.step + 1))
                state.step, state.seconds = state.step + 1, state.seconds + time.monotonic() - started
                self._report(state, epochs, size)
                if state.step % size and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self.checkpoint.save(state)
                    release_freed()  # or the heap's gaps would add up over the hours
                    saved = time.monotonic()
            self._end_epoch(state, epoch + 1, epochs, state.loss / size)
            self.checkpoint.save(state)
        kept = max((each for each in state.epochs if each.epoch >= self.earliest), key=lambda e: (e.dev_score, e.epoch))
        if kept.epoch:
            log.info("%sKept epoch %d.", self.workers.prefix, kept.epoch)
        else:
            log.warning("No epoch beat the starting model on --dev, so its weights are kept and nothing was learnt.")
        return state

    def _step(self, sentences: np.ndarray, random: np.random.Generator) -> float:
        torch.manual_seed(random.integers(2**63))
        loss = BatchLoss(self.network.train(), self.examples, self.features, sentences, random).total()
        if not math.isfinite(value := loss.item()):
            raise SrldbError("The training diverged: its loss is no longer a number. Try a lower --learning-rate.")
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)
        self.optimiser.step()
        return value

    def _report(self, state: State, epochs: int, size: int) -> None:
        epoch, done = divmod(state.step - 1, size)
        seconds_left = (epochs * size - state.step) * _spent(state) / state.step
        task = f"epoch {epoch + 1} of {epochs}, loss {state.loss / (done + 1):.3f}, {_duration(seconds_left)} left"
        self.workers.report(f"Training: {task}", state.step, epochs * size)

    def _end_epoch(self, state: State, epoch: int, epochs: int, loss: float | None) -> None:
        started, graphs = time.monotonic(), self.export()
        score = self.score(graphs)
        if all(score >= each.dev_score for each in state.epochs if each.epoch >= self.earliest):
            state.best = Graphs(graphs.files)  # a new object, so that the loaded sessions are freed
        state.epochs.append(Epoch(epoch, loss, score, state.seconds + time.monotonic() - started))
        state.loss = state.seconds = 0.0
        if loss is None:
            log.info("%sBefore training: dev score %.2f.", self.workers.prefix, score)
            return
        left = f", {_duration(_spent(state) / epoch * (epochs - epoch))} left" if epoch < epochs else ""
        log.info(
            "%sEpoch %d of %d: loss %.3f, dev score %.2f%s.", self.workers.prefix, epoch, epochs, loss, score, left
        )


def _random(seed: int, *keys: int) -> np.random.Generator:
    return np.random.default_rng([seed % 2**64, *keys])


def _spent(state: State) -> float:
    return state.seconds + sum(each.seconds for each in state.epochs)


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"
