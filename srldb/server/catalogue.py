"""The models that a server has loaded, and the names by which requests choose among them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from fastapi import HTTPException

from .._util.errors import SrldbError
from .._util.files import PathLike
from .._util.printable import printable
from ..allennlp import Predictor
from ..corpus.sentence import Sentence
from ..models.model import Model
from .logs import only_server_messages
from .messages import ModelRecord


@dataclass(frozen=True, eq=False)
class Served:
    """A model whose methods return JSON for each input. They run in a lane's thread, so the event loop stays free."""

    model: Model
    spacy: PathLike | None

    @classmethod
    def of(cls, model: Model, spacy: PathLike | None) -> "Served":
        """A file is known by its stem, also in the model's messages, so that clients do not see the server's paths."""
        name = printable(f"{model.name}:{model.version}" if model.version else model.name)
        return cls(replace(model, reference=name), spacy)

    @property
    def name(self) -> str:
        return self.model.reference

    def require_tags(self) -> None:
        """Refuse a request for verbs if nothing will tag its words. The library's advice is for the command line."""
        if "tags" not in self.model.system.gives and self.model.splitter_for(self.spacy):
            raise HTTPException(
                422, f"{self.name} has no POS tags to tell which words are verbs. Use /v1/label without verbs_only."
            )

    def record(self) -> ModelRecord:
        model = self.model
        return ModelRecord(
            model=self.name,
            name=printable(model.name),
            version=model.version,
            system=model.description.system,
            sha256=model.sha256,
        )

    def label_texts(self, texts: list[str], **options: Any) -> list[bytes]:
        return [*map(_result, self.model.label_texts(texts, spacy=self.spacy, **options))]

    def label_tokens(self, tokens: list[list[str]], **options: Any) -> list[bytes]:
        return [_result([each]) for each in self.model.label_tokens(tokens, spacy=self.spacy, **options)]

    def predict(self, texts: list[str]) -> list[bytes]:
        replies = Predictor(self.model, spacy=self.spacy).predict_batch_json([{"sentence": text} for text in texts])
        return [*map(msgspec.json.encode, replies)]

    def warm_up(self) -> None:
        """Load what the model loads on first use, and raise an error if it cannot label text or tokens."""
        try:
            self.label_texts(["Ann sold the car."])
            with only_server_messages():  # any warning about the model has just been given
                self.label_tokens([["Ann", "sold", "the", "car", "."]])
        except SrldbError as error:
            raise SrldbError(f"{self.name} cannot label text, so it cannot be served. {error}") from error


def _result(sentences: list[Sentence]) -> bytes:
    return msgspec.json.encode({"sentences": [each.to_dict() for each in sentences]})


class Catalogue:
    def __init__(self, models: Mapping[str, Model], spacy: PathLike | None) -> None:
        """`models` are keyed by the references that the user gave. The first is the default."""
        if not models:
            raise SrldbError("Give at least one model to serve.")
        by_name: dict[str, Served] = {}
        others: dict[str, Served] = {}
        for reference, model in models.items():
            new = Served.of(model, spacy)
            served = by_name.setdefault(new.name, new)
            if served.model.sha256 != model.sha256:
                raise SrldbError(f"{reference} and an earlier model would both be served as {new.name}. Rename one.")
            others = {model.name: served, reference: served} | others
        self.models, self._by_any_name = list(by_name.values()), others | by_name

    def __str__(self) -> str:
        return ", ".join(each.name for each in self.models)

    def named(self, name: str | None) -> Served:
        """Find a model by its name in replies, its reference as given, or its name without a version."""
        if name is None:
            return self.models[0]
        if name not in self._by_any_name:
            raise HTTPException(422, f"There is no model {name!r:.80}. This server has {self}.")
        return self._by_any_name[name]
