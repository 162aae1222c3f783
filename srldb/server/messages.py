"""The JSON of requests and replies. Docstrings and descriptions here appear in /openapi.json."""

from typing import Annotated, TypedDict, TypeVar

import msgspec
from fastapi import HTTPException
from msgspec import UNSET, Meta, Struct, UnsetType

T = TypeVar("T")

ModelName = Annotated[str | None, Meta(description="One of the models in /v1/models. Default: the first.")]
Word = Annotated[str, Meta(description="Not blank, and with no tab, line break or NUL.")]
Span = Annotated[list[int], Meta(description="The first and last token, counted from 1.")]
Offset = Annotated[int, Meta(description="In Unicode code points from the start of the input.")]


class LabelRequest(Struct, forbid_unknown_fields=True):
    """Either `texts` or `tokens`."""

    texts: Annotated[list[str], Meta(description="Raw texts, each of any number of sentences.")] | UnsetType = UNSET
    tokens: Annotated[list[list[Word]], Meta(description="Sentences, each a list of words.")] | UnsetType = UNSET
    model: ModelName = None
    verbs_only: Annotated[bool, Meta(description="Leave out predicates that are not verbs.")] = False
    min_probability: Annotated[float, Meta(ge=0, le=1, description="Leave out arguments below this probability.")] = 0.0

    def __post_init__(self) -> None:
        if (self.texts is UNSET) == (self.tokens is UNSET):
            raise ValueError('Give either "texts" or "tokens", as in {"texts": ["Ann sold the car."]}')


class PredictRequest(Struct):
    """AllenNLP's request. Other fields are ignored, as they are there."""

    sentence: str
    model: ModelName = None


def decoded(body: bytes, kind: type[T]) -> T:
    """Parse a request, whatever its Content-Type.

    FastAPI's own parser would accept lone surrogates, list every fault of a large body, and send the body back.
    """
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=kind)
    except msgspec.ValidationError as error:
        message = f"{error!s:.200}."
    except msgspec.DecodeError as error:
        message = f"The body must be JSON, with no lone surrogate in its strings. {error}."
    except UnicodeDecodeError:
        message = "The body is not in UTF-8."
    except RecursionError:
        message = "The body is nested too deeply."
    raise HTTPException(422, message)


class _Phrase(TypedDict):
    span: Span
    text: str
    start: Offset
    end: Offset
    probability: float | None


class _SharedPhrase(TypedDict, total=False):
    other_heads: list[int]


class Argument(_Phrase, _SharedPhrase):
    label: str
    head: int
    description: str | None


class Predicate(_Phrase):
    index: int
    sense: str | None
    arguments: list[Argument]
    tags: Annotated[list[str], Meta(description="A BIO tag for each token.")]


class _Unlabelled(TypedDict, total=False):
    error: Annotated[str, Meta(description="Why the sentence was left unlabelled.")]


class Sentence(_Unlabelled):
    """A record of the jsonl format."""

    document: str | None
    sent_id: str | None
    text: str
    start: Offset
    end: Offset
    tokens: list[str]
    predicates: list[Predicate]


class Result(TypedDict):
    sentences: list[Sentence]


class LabelReply(TypedDict):
    """One result for each input, in order."""

    model: str
    results: list[Result]


class Verb(TypedDict):
    verb: str
    description: str
    tags: list[str]


class PredictReply(TypedDict):
    """AllenNLP's reply."""

    words: list[str]
    verbs: list[Verb]


class ModelRecord(TypedDict):
    model: Annotated[str, Meta(description="The name for requests: name:version, or the stem of a file.")]
    name: str
    version: int | None
    system: str
    sha256: str


class ModelsReply(TypedDict):
    """The loaded models, of which the first is the default, and the server's limits."""

    models: list[ModelRecord]
    limits: dict[str, int]


class HealthReply(TypedDict):
    """The models are loaded and warmed up."""

    status: str


class Refusal(TypedDict):
    detail: str
