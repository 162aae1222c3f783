"""Whether an input has the columns, tags and relations that a model learnt from."""

import logging
import re
from collections import Counter
from collections.abc import Mapping

import pyarrow.compute as pc

from ..corpus.columns import Syntax
from ..corpus.sentence import Parser
from ..systems.protocol import HasFeatures, System

log = logging.getLogger(__name__)

# Above this share of unknown tags or relations, the input follows another scheme than the model's.
UNKNOWN_SHARE = 0.1
TAGSETS = {"pos": "POS tags", "deprel": "dependency labels"}
# The columns that an input may lack, with the names by which a template's SQL reads each.
OPTIONAL_COLUMNS = {"lemma": "lemma|base|marker|particle", "upos": "upos", "feats": "feats"}
_CHANCE = 0.001  # below which a column is not empty by chance, as FEATS can be in a few short sentences

# How often each tag of each tag set occurs. Under "empty" is the number of words, for each column that has no value.
Tags = dict[str, dict[str, int]]


def tags_of(syntax: Syntax) -> Tags:
    counts = {name: pc.value_counts(syntax.words[name].fill_null("_")) for name in TAGSETS}
    empty = {name: len(syntax) for name in OPTIONAL_COLUMNS if syntax.words[name].null_count == len(syntax)}
    return {"empty": empty} | {
        name: dict(zip(own.field(0).to_pylist(), own.field(1).to_pylist(), strict=True)) for name, own in counts.items()
    }


def reads_column(sql: str, column: str) -> bool:
    return bool(re.search(rf"\b({column})(_at)?\b", sql, re.IGNORECASE))


def tagsets_used(system: System, syntax: Syntax) -> dict[str, list[str]]:
    """The POS tags and relations of the training data, as far as the system reads them."""
    needed = {"pos": "tags" in system.needs, "deprel": "trees" in system.needs}
    return {name: sorted(pc.unique(syntax.words[name]).fill_null("_").to_pylist()) for name in TAGSETS if needed[name]}


def columns_used(system: System, syntax: Syntax) -> dict[str, float]:
    """The optional columns that the system reads, each with the share of these words that have a value in it."""
    used = list(OPTIONAL_COLUMNS) if "tags" in system.needs else []
    if isinstance(system, HasFeatures):
        templates = system.features.templates
        used = [
            name for name in used if any(reads_column(each.expression, OPTIONAL_COLUMNS[name]) for each in templates)
        ]
    return {name: round(1 - syntax.words[name].null_count / len(syntax), 3) for name in used}


class InputCheck:
    """Warns, once each, of a column that the input lacks, and when many of its tags or relations are unknown."""

    def __init__(
        self, model: str, tagsets: Mapping[str, list[str]], columns: Mapping[str, float], parser: Parser | None
    ) -> None:
        self._model, self._tagsets, self._columns, self._parser = model, tagsets, dict(columns), parser
        self._counts = {name: Counter[str]() for name in TAGSETS if name in tagsets}

    def add(self, tags: Tags) -> None:
        for column, words in tags.get("empty", {}).items():
            if (1 - self._columns.get(column, 0)) ** words < _CHANCE:
                del self._columns[column]
                log.warning(
                    "The input has no %s, which %s learnt from, so its output will be worse. "
                    "Give input that has this column, or train on a corpus without it.",
                    column.upper(),
                    self._model,
                )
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
