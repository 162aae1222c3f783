"""The limits on a request's size and on the queue."""

from dataclasses import asdict, dataclass

from .._util.errors import SrldbError
from ..corpus.rules import MAX_TOKENS

_QUEUED_BODIES = 10
# AllenNLP's reply has a tag for every word in every frame, so it grows with the square of the text's length.
_PREDICT_CHARACTERS = 5_000


@dataclass(frozen=True)
class Limits:
    max_body: int = 1_000_000  # in bytes
    max_inputs: int = 1_000  # texts or lists of tokens in one request
    max_characters: int = 100_000  # in one input
    max_queue: int = 256  # requests that are waiting or being labelled

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value < 1:
                raise SrldbError(f"{name} must be at least 1, not {value}.")

    @property
    def max_queue_characters(self) -> int:
        """The most text that long requests may have in the queue, which bounds the memory for their results."""
        return _QUEUED_BODIES * self.max_body

    @property
    def max_predict_characters(self) -> int:
        return min(self.max_characters, _PREDICT_CHARACTERS)

    def as_dict(self) -> dict[str, int]:
        return asdict(self) | {
            "max_queue_characters": self.max_queue_characters,
            "max_predict_characters": self.max_predict_characters,
            "max_tokens": MAX_TOKENS,
        }
