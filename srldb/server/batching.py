"""The queue, which labels the inputs of concurrent requests together.

Short and long requests have a lane each, and each lane labels one batch at a time in a thread, so a short request never
waits for a long one. A long request goes through its lane in parts, one at a time, so long requests take turns.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .limits import Limits

Input = str | list[str]  # a text, or the tokens of a sentence
# Returns JSON for each input. Inputs share a batch only if their tasks are equal.
Task = Callable[[list[Any]], list[bytes]]

# These are in characters.
_MAX_SHORT_REQUEST = 2_000
_MAX_BATCH = 8_000  # about a hundred sentences: enough for all cores, and done in under a second
_MIN_INPUT = 40  # a shorter input counts as this long, since every sentence has a fixed cost

_PAUSE_SECONDS, _MAX_PAUSES = 0.003, 10


class QueueFullError(Exception):
    """The request was not admitted to the queue."""


class InputError(Exception):
    """Labelling failed on the input at this position in its request. `__cause__` says why."""

    def __init__(self, position: int) -> None:
        super().__init__(position)
        self.position = position


def characters_in(given: Input) -> int:
    return len(given if isinstance(given, str) else " ".join(given))


@dataclass(frozen=True, eq=False)
class _Part:
    """Consecutive inputs of one request."""

    task: Task
    inputs: list[Input]
    first: int  # the position of the first one in the request
    characters: int


class Queue:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._short, self._long = limits, _Lane(), _Lane()
        self._requests = self._characters = 0

    async def results(self, task: Task, inputs: Sequence[Input]) -> AsyncGenerator[list[bytes], None]:
        """Yield the results of one request in order, a part at a time. Close the generator to give up its place."""
        parts, limits = list(_parts(task, inputs)), self._limits
        characters = sum(part.characters for part in parts)
        is_long = characters > _MAX_SHORT_REQUEST
        if self._requests >= limits.max_queue:
            raise QueueFullError(f"The queue is at its limit of {limits.max_queue:,} requests.")
        # An empty queue admits any request, since trying again would not help.
        if is_long and self._requests and self._characters + characters > limits.max_queue_characters:
            raise QueueFullError(f"The queue is at its limit of {limits.max_queue_characters:,} characters.")
        self._requests += 1
        self._characters += characters
        try:
            for part in parts:
                yield await (self._long if is_long else self._short).submit(part)
        finally:
            self._requests -= 1
            self._characters -= characters


def _parts(task: Task, inputs: Sequence[Input]) -> Iterator[_Part]:
    """Cut a request into parts that fit a batch. An input that is longer than a batch is a part by itself."""
    first = characters = 0
    for position, each in enumerate(inputs):
        size = max(characters_in(each), _MIN_INPUT)
        if position > first and characters + size > _MAX_BATCH:
            yield _Part(task, list(inputs[first:position]), first, characters)
            first, characters = position, 0
        characters += size
    if inputs:
        yield _Part(task, list(inputs[first:]), first, characters)


class _Lane:
    """A batch is what arrived while the last one was labelled. A request to an idle lane starts at once."""

    def __init__(self) -> None:
        self._waiting: dict[_Part, asyncio.Future[list[bytes]]] = {}  # in order of arrival
        self._worker: asyncio.Task[None] | None = None

    def submit(self, part: _Part) -> asyncio.Future[list[bytes]]:
        self._waiting[part] = asyncio.get_running_loop().create_future()
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return self._waiting[part]

    async def _work(self) -> None:
        while self._waiting:
            batch = self._next_batch()
            for part, outcome in zip(batch, await asyncio.to_thread(_outcomes, batch), strict=True):
                future = self._waiting.pop(part)
                if future.cancelled():
                    continue
                if isinstance(outcome, InputError):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
            if len(batch) + len(self._waiting) > 1:
                await self._gather()

    async def _gather(self) -> None:
        """Pause while requests keep arriving, so that the clients that were just answered can join the next batch.

        Otherwise they settle into two groups that take turns, and each pays the fixed cost of a call to the model,
        which for a pipeline is that of about twenty sentences.
        """
        await asyncio.sleep(0)  # the replies are sent first
        for _ in range(_MAX_PAUSES):
            count = len(self._waiting)
            await asyncio.sleep(_PAUSE_SECONDS)
            if len(self._waiting) == count:
                break

    def _next_batch(self) -> list[_Part]:
        """Return the oldest part, and the later ones with the same task that fit beside it."""
        oldest, *others = self._waiting
        batch, characters = [oldest], oldest.characters
        for part in others:
            if part.task == oldest.task and characters + part.characters <= _MAX_BATCH:
                batch.append(part)
                characters += part.characters
        return batch


def _outcomes(batch: list[_Part]) -> Sequence[list[bytes] | InputError]:
    """Label the parts together or, if that fails, one by one, so that a bad input fails only its own request."""
    try:
        results = iter(_results(batch[0].task, [each for part in batch for each in part.inputs], batch[0].first))
    except InputError as error:
        return [error] if len(batch) == 1 else [_outcomes([part])[0] for part in batch]
    return [list(islice(results, len(part.inputs))) for part in batch]


def _results(task: Task, inputs: list[Input], first: int) -> list[bytes]:
    """Label the inputs. If that fails, halve them until the first bad one is found, and raise `InputError` for it."""
    try:
        return task(inputs)
    except BaseException as error:  # a panic in a Rust library, such as the tokenizer, is not an Exception
        if len(inputs) == 1:
            raise InputError(first) from error
    half = len(inputs) // 2
    return _results(task, inputs[:half], first) + _results(task, inputs[half:], first + half)
