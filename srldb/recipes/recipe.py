"""A recipe says which data and settings make the model of one language. The recipes are in recipes.toml."""

import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from .._util.errors import UnknownNameError
from ..models.provenance import Source
from .published import Documents, File, Folder, Item

RECIPES = Path(__file__).with_name("recipes.toml")


class Training(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of a training. Those that are None keep the defaults of `train`."""

    minutes: int  # roughly, on two cores
    encoder: str | None = None
    epochs: int | None = None
    words: int | None = None  # train on at most about this much of the corpus


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    language: str
    title: str
    corpus: str  # the corpora are stored as CORPUS-train and CORPUS-dev
    lexicon: str
    example: str  # the sentence that is labelled at the end
    train: File
    dev: File
    frames: Folder
    treebank: Source  # the text and trees that the corpus is built on
    limits: list[str]  # for the model card
    full: Training
    quick: Training
    train_spans: Documents | None = None
    dev_spans: Documents | None = None

    @property
    def parts(self) -> dict[str, tuple[File, Documents | None]]:
        return {"train": (self.train, self.train_spans), "dev": (self.dev, self.dev_spans)}

    @property
    def items(self) -> list[Item]:
        return [each for each in (self.train, self.dev, self.train_spans, self.dev_spans, self.frames) if each]

    @property
    def sources(self) -> list[Source]:
        corpus, *others = dict.fromkeys(each.repository.source for each in self.items)
        return [corpus, self.treebank, *others]


def recipe_for(language: str) -> Recipe:
    document = tomllib.loads(RECIPES.read_text("utf-8"))
    recipes = document["recipes"]
    if language not in recipes:
        known = ", ".join(f"{code} ({recipes[code]['title']})" for code in sorted(recipes))
        raise UnknownNameError(
            f"There is no recipe for '{language}'. There are recipes for {known}. For another language, use "
            "`srldb import` and `srldb train --system encoder`."
        )

    def resolved(value: Any) -> Any:
        is_published = isinstance(value, dict) and "repository" in value
        return value | {"repository": document["repositories"][value["repository"]]} if is_published else value

    fields = {"language": language, "corpus": language} | document["defaults"] | recipes[language]
    return msgspec.convert({key: resolved(value) for key, value in fields.items()}, Recipe)
