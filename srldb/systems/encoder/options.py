"""The training options of the encoder system. A model records them."""

import math
from dataclasses import dataclass

from ..._util.errors import SrldbError

ENGLISH_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class EncoderOptions:
    """Training fills in each option that is None."""

    encoder: str | None = None  # the name on the Hugging Face Hub, or the last part of a folder's path
    revision: str | None = None  # the commit of that name on the Hub
    epochs: int | None = None
    learning_rate: float | None = None  # of the encoder's top layer
    seed: int = 0
    parent: str | None = None  # the SHA-256 of the model that training went on from

    def __post_init__(self) -> None:
        if self.epochs is not None and self.epochs < 1:
            raise SrldbError(f"There must be at least 1 epoch, not {self.epochs}.")
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise SrldbError(f"The learning rate must be above 0, not {self.learning_rate}.")


def is_english(language: str | None) -> bool:
    return (language or "").lower().replace("_", "-").partition("-")[0] in ("en", "eng", "english")


def default_encoder(language: str | None) -> str:
    return ENGLISH_ENCODER if is_english(language) else MULTILINGUAL_ENCODER
