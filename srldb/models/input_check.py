"""Checks that an input has the columns, POS tags and dependency relations that a model was trained on."""

import logging
import re
from collections import Counter
from collections.abc import Mapping

import pyarrow.compute as pc

from ..corpus.columns import Syntax
from ..corpus.sentence import Parser
from ..systems.protocol import HasFeatures, System

log = logging.getLogger(__name__)

# If more than this fraction of tags or relations is unknown, the input probably uses a different scheme.
UNKNOWN_SHARE = 0.1
TAGSETS = {"pos": "POS tags", "deprel": "dependency labels"}
# The columns that an input may lack, with the names by which a template's SQL reads each.
OPTIONAL_COLUMNS = {"lemma": "lemma|base|marker|particle", "upos": "upos", "feats": "feats"}
# An empty column is reported only if the probability that it is empty by chance is below this. FEATS, for example, can
# be empty throughout a few short sentences.
_SIGNIFICANCE_LEVEL = 0.001

# Tag counts for each tag set. The extra key "empty" maps each column that has no values to the number of words.
Tags = dict[str, dict[str, int]]


def tags_of(syntax: Syntax) -> Tags:
    counts = {name: pc.value_counts(syntax.words[name].fill_null("_")) for name in TAGSETS}
    empty = {name: len(syntax) for name in OPTIONAL_COLUMNS if syntax.words[name].null_count == len(syntax)}
    return {"empty": empty} | {
        name: dict(zip(table.field(0).to_pylist(), table.field(1).to_pylist(), strict=True))
        for name, table in counts.items()
    }


def reads_column(sql: str, column: str) -> bool:
    return bool(re.search(rf"\b({column})(_at)?\b", sql, re.IGNORECASE))


def tagsets_used(system: System, syntax: Syntax) -> dict[str, list[str]]:
    """Return the POS tags and relations of the training data, omitting either set if the system does not read it."""
    needed = {"pos": "tags" in system.needs, "deprel": "trees" in system.needs | system.gives}
    return {name: sorted(pc.unique(syntax.words[name]).fill_null("_").to_pylist()) for name in TAGSETS if needed[name]}


def columns_used(system: System, syntax: Syntax) -> dict[str, float]:
    """Return the optional columns that the system reads, each with the fraction of words that have a value."""
    used = list(OPTIONAL_COLUMNS) if "tags" in system.needs else []
    if isinstance(system, HasFeatures):
        templates = system.features.templates
        used = [
            name for name in used if any(reads_column(each.expression, OPTIONAL_COLUMNS[name]) for each in templates)
        ]
    return {name: round(1 - syntax.words[name].null_count / len(syntax), 3) for name in used}


class InputCheck:
    """Warns if the input lacks a column or has many unknown tags or relations. Each warning is given once."""

    def __init__(
        self,
        model: str,
        tagsets: Mapping[str, list[str]],
        columns: Mapping[str, float],
        parser: Parser | None,
        *,
        has_own_trees: bool,
    ) -> None:
        self._has_own_trees = has_own_trees
        self._model, self._tagsets, self._columns, self._parser = model, tagsets, dict(columns), parser
        self._counts = {name: Counter[str]() for name in TAGSETS if name in tagsets}

    def add(self, tags: Tags) -> None:
        for column, words in tags.get("empty", {}).items():
            if (1 - self._columns.get(column, 0)) ** words < _SIGNIFICANCE_LEVEL:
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
            if self._has_own_trees:
                del counts["_"]  # such a model needs no trees in its input
            unknown = Counter({tag: count for tag, count in counts.items() if tag not in known})
            if unknown.total() > UNKNOWN_SHARE * counts.total():
                del self._counts[name]
                log.warning(
                    "%.0f%% of the input's %s are unknown to %s (such as %s), so %s.",
                    100 * unknown.total() / counts.total(),
                    TAGSETS[name],
                    self._model,
                    ", ".join(tag for tag, _ in unknown.most_common(4)),
                    self._consequence(),
                )

    def _consequence(self) -> str:
        if self._has_own_trees:
            return "it finds the roles from the words and its own trees instead"
        source = "the tagger and parser of its training corpus"
        if self._parser:
            source = f"the syntax of {self._parser.name} (`srldb annotate`, or `srldb parse --text`)"
        return f"its output will be poor. Use {source}, or train on this scheme"
