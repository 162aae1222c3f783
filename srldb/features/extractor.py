"""Feature extraction: evaluates templates on batches of sentences and returns their values as columns."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

import joblib
import numpy as np
import pyarrow as pa

from .._util.arrays import Ints
from .._util.progress import Progress, silent
from ..corpus.columns import PAIRS_AT_ONCE, Rows, Syntax
from .abbreviations import Abbreviations
from .column import Column
from .instances import Instances
from .sandbox import Sandbox, Sandboxes
from .templates import SENSE, Scope, Template, context, scope_query

_PRUNING = "ANTI JOIN dropped AS d ON d.up = path.up AND d.down = path.down AND d.deprel = arg.deprel"


class Extractor:
    """Evaluates a set of templates.

    Pass `relations` to use the SQL that a model was trained with instead of the current `context()`.
    """

    def __init__(self, templates: Iterable[Template], relations: Mapping[str, str] | None = None) -> None:
        self.templates = {template.name: template for template in templates}
        self.relations = dict(relations or context())
        self._sandboxes = Sandboxes(self.relations["nodes"])

    @contextmanager
    def holding(self, syntax: Syntax) -> Iterator["Extraction"]:
        """Load one batch of sentences, and yield an `Extraction` that extracts its features step by step."""
        syntax.check_size()
        columns = dict(zip(syntax.words.column_names, syntax.words.columns, strict=True))
        words = self._in_load_order(pa.table(_keys(syntax, np.arange(len(syntax))) | columns))
        with self._sandboxes.holding(words) as sandbox:
            yield Extraction(self.templates, self.relations, sandbox, syntax)

    def batch(self, syntax: Syntax, predicates: Ints, *, every_word: bool = False) -> Instances:
        """Extract the columns of one batch. With `every_word`, predicate templates are evaluated for all words."""
        with self.holding(syntax) as extraction:
            return extraction.with_pairs(extraction.of_words(None if every_word else predicates), predicates)

    def corpus(self, syntax: Syntax, predicates: Ints, progress: Progress = silent, jobs: int | None = 1) -> Instances:
        """Extract the columns of a whole corpus, with predicate templates evaluated for every word."""
        batches = list(syntax.batches(predicates))
        threads = min(jobs or joblib.cpu_count(), len(batches))

        def columns_of(batch: tuple[Syntax, Ints]) -> Mapping[str, Column]:
            return self.batch(*batch, every_word=True).columns

        parts: list[Mapping[str, Column]] = []
        with ThreadPoolExecutor(threads) as pool:
            progress("Extracting features", 0, len(batches))
            for columns in pool.map(columns_of, batches):
                parts.append(columns)
                progress("Extracting features", len(parts), len(batches))
            joined = pool.map(lambda name: Column.concatenate([part[name] for part in parts]), parts[0])
            return Instances(syntax, predicates, self.templates, dict(zip(parts[0], joined, strict=True)))

    def _in_load_order(self, words: pa.Table) -> pa.Table:
        return words


@dataclass(frozen=True)
class Extraction:
    """Runs the queries on one loaded batch.

    Word features are extracted first, so that predicates can be identified before predicate-word pairs are built.
    """

    templates: Mapping[str, Template]
    relations: Mapping[str, str]
    _sandbox: Sandbox
    _syntax: Syntax

    def of_words(self, predicates: Ints | None) -> Instances:
        """Extract the token columns, and the predicate columns of `predicates` (of all words if it is None)."""
        marked = np.arange(len(self._syntax)) if predicates is None else predicates
        self._sandbox.add("marks", pa.table(_keys(self._syntax, marked)))
        instances = Instances(self._syntax, marked, self.templates, {})
        return self._with_scope("predicate", self._with_scope("token", instances))

    def with_pairs(self, instances: Instances, predicates: Ints, dropped: pa.Table | None = None) -> Instances:
        """Add the path columns of these predicates.

        A pair is skipped if a row of `dropped` matches its numbers of steps `up` and `down` and its candidate's
        `deprel`.
        """
        if predicates is not instances.predicates:
            instances = replace(instances, predicates=predicates)
            self._mark(self._syntax, predicates)
        if dropped is not None:
            self._sandbox.add("dropped", dropped)
        return self._with_paths(instances, "" if dropped is None else _PRUNING)

    def _mark(self, syntax: Syntax, predicates: Ints) -> None:
        self._sandbox.clear("marks")
        self._sandbox.add("marks", pa.table(_keys(syntax, predicates)))

    def _with_paths(self, instances: Instances, pruning: str) -> Instances:
        templates = [each for each in self.templates.values() if each.scope == "path"]
        if not templates:
            return instances
        abbreviations = Abbreviations.apply(self._sandbox)
        if instances.pair_count > PAIRS_AT_ONCE:
            instances = self._with_paths_in_parts(instances, pruning)
        else:
            instances = self._with_scope("path", instances, pruning)
        expanded = {
            each.name: abbreviations.expand(instances.columns[each.name]) for each in templates if each.built_in
        }
        return replace(instances, columns={**instances.columns, **expanded})

    def _with_paths_in_parts(self, instances: Instances, pruning: str) -> Instances:
        """Add the path columns a few predicates at a time, since one sentence can have millions of pairs."""
        parts = []
        for predicates in instances.syntax.predicate_groups(instances.predicates, PAIRS_AT_ONCE):
            self._mark(instances.syntax, predicates)
            parts.append(self._with_scope("path", replace(instances, predicates=predicates, columns={}), pruning))
        columns = {name: Column.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
        reached = [np.ones(part.pair_count, dtype=bool) if part.reached is None else part.reached for part in parts]
        return replace(instances, columns={**instances.columns, **columns}, reached=np.concatenate(reached))

    def _with_scope(self, scope: Scope, instances: Instances, pruning: str = "") -> Instances:
        templates = [each for each in self.templates.values() if each.scope == scope and each.name != SENSE]
        for rows in dict.fromkeys(each.rows for each in templates):
            instances = self._with_columns([each for each in templates if each.rows == rows], instances, pruning)
        return instances

    def _with_columns(self, templates: list[Template], instances: Instances, pruning: str) -> Instances:
        """Add the columns of templates that are evaluated on the same relation, using a single query."""
        syntax, scope = instances.syntax, templates[0].scope
        query = scope_query(self.relations, templates).replace("/* pruning */", pruning)
        table = self._sandbox.query(query)
        sentence = table.column(0).to_numpy()
        at, size = syntax.word(sentence, table.column(1).to_numpy()), len(syntax)
        if scope == "path":
            at, size = instances.pair(Rows(at, syntax.word(sentence, table.column(2).to_numpy()))), instances.pair_count
        # Rows come back in any order. An unmarked word or a dropped pair gets the NULL appended below.
        order = np.full(size, len(table))
        order[at] = np.arange(len(table))
        if scope == "path" and len(table) < size:
            instances = replace(instances, reached=order < len(table))
        columns = dict(instances.columns)
        for template, array in zip(templates, table.columns[-len(templates) :], strict=True):
            chunks = array.chunks + ([pa.nulls(1, array.type)] if size > len(table) or not size else [])
            columns[template.name] = Column.encode(pa.concat_arrays(chunks), sort=False).take(order)
        return replace(instances, columns=columns)


def _keys(syntax: Syntax, words: Ints) -> dict[str, Ints]:
    return {"sentence": syntax.sentence[words].astype(np.int32), "token": syntax.token[words].astype(np.int32)}


class BackwardExtractor(Extractor):
    """An extractor that loads the words in reverse, to expose templates that rely on an unspecified row order."""

    def _in_load_order(self, words: pa.Table) -> pa.Table:
        return words.take(np.arange(len(words))[::-1])
