"""Whether an input follows the tags and relations that a model learnt from."""

import logging
from collections import Counter
from collections.abc import Mapping

import pyarrow.compute as pc

from ..corpus.columns import Syntax
from ..corpus.sentence import Parser

log = logging.getLogger(__name__)

# Above this share of unknown tags or relations, the input follows another scheme than the model's.
UNKNOWN_SHARE = 0.1
TAGSETS = {"pos": "POS tags", "deprel": "dependency labels"}

Tags = dict[str, dict[str, int]]  # how often each tag of each tag set occurs


def tags_of(syntax: Syntax) -> Tags:
    counts = {name: pc.value_counts(syntax.words[name].fill_null("_")) for name in TAGSETS}
    return {
        name: dict(zip(own.field(0).to_pylist(), own.field(1).to_pylist(), strict=True)) for name, own in counts.items()
    }


def remedy(pipeline: str) -> str:
    return f"Train on that syntax: `srldb annotate CORPUS --spacy {pipeline} --name NEW`, then `srldb train NEW`."


class SchemeCheck:
    """Warns, once each, when much of the input's tags or relations are unknown to the model."""

    def __init__(self, model: str, tagsets: Mapping[str, list[str]], parser: Parser | None) -> None:
        self._model, self._tagsets, self._parser = model, tagsets, parser
        self._counts = {name: Counter[str]() for name in TAGSETS}

    def add(self, tags: Tags) -> None:
        for name, counts in list(self._counts.items()):
            counts.update(tags.get(name, {}))
            known = set(self._tagsets[name])
            unknown = Counter({tag: count for tag, count in counts.items() if tag not in known})
            if unknown.total() > UNKNOWN_SHARE * counts.total():
                del self._counts[name]
                log.warning(
                    "%.0f%% of the input's %s are unknown to %s (such as %s), so its output will be poor. "
                    "Use %s, or train on this scheme.",
                    100 * unknown.total() / counts.total(),
                    TAGSETS[name],
                    self._model,
                    ", ".join(tag for tag, _ in unknown.most_common(4)),
                    f"the syntax of {self._parser.name} (`srldb annotate`, or `srldb parse --text`)"
                    if self._parser
                    else "the tagger and parser of its training corpus",
                )
