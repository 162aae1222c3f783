"""Takes one request's inputs through the queue, and turns what can go wrong into HTTP statuses."""

import re
from collections.abc import Sequence
from contextlib import aclosing

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from .._util.errors import ModelFileError, SrldbError
from .._util.printable import printable
from ..corpus.rules import MAX_TOKENS
from .batching import Input, InputError, Queue, QueueFullError, Task, characters_in

# A bad input is labelled alone in the end, so the model's message always calls it the first.
_NUMBER = re.compile(r"^(Sentence|Text) 1[:,] ")


async def labelled(request: Request, queue: Queue, task: Task, inputs: Sequence[Input], place: str) -> list[bytes]:
    """Return the JSON of each input's result. `place` names an input in messages, with {} for its position."""
    results: list[bytes] = []
    try:
        async with aclosing(queue.results(task, inputs)) as parts:
            async for part in parts:
                results += part
                if len(results) < len(inputs) and await request.is_disconnected():
                    raise ClientDisconnect
    except QueueFullError as error:
        raise HTTPException(503, f"{error} Try again shortly.", {"Retry-After": "1"}) from None
    except InputError as error:
        if not isinstance(error.__cause__, SrldbError) or isinstance(error.__cause__, ModelFileError):
            raise
        cause = printable(_NUMBER.sub("", str(error.__cause__)))
        raise HTTPException(422, f"{place.format(error.position)}: {cause}") from None
    return results


def check_sizes(inputs: Sequence[Input], place: str, max_inputs: int, max_characters: int) -> None:
    _check(len(inputs), max_inputs, "The request", "inputs")
    for position, each in enumerate(inputs):
        _check(characters_in(each), max_characters, place.format(position), "characters")
        if isinstance(each, list):
            _check(len(each), MAX_TOKENS, place.format(position), "tokens")


def _check(count: int, limit: int, subject: str, unit: str) -> None:
    if count > limit:
        raise HTTPException(413, f"{subject} has {count:,} {unit}, and the limit is {limit:,}. Split it.")
