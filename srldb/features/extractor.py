"""Runs templates over syntax, a batch at a time, and gives their columns."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import joblib
import numpy as np
import pyarrow as pa

from ..arrays import Ints
from ..corpus.columns import PAIRS_AT_ONCE, Syntax
from ..progress import Progress, silent
from .abbreviations import Abbreviations
from .column import Column
from .instances import Instances, Rows
from .sandbox import Sandbox
from .templates import SENSE, Scope, Template, context, scope_query

_PRUNING = "ANTI JOIN dropped AS d ON d.up = path.up AND d.down = path.down AND d.deprel = arg.deprel"


class Extractor:
    """`relations` replaces today's context by the one that a model was trained with."""

    def __init__(self, templates: Iterable[Template], relations: Mapping[str, str] | None = None) -> None:
        self.templates = {template.name: template for template in templates}
        self.relations = dict(relations or context())
        self._sandbox = Sandbox(self.relations["nodes"])

    def batch(
        self, syntax: Syntax, predicates: Ints | Callable[[Instances], Ints], dropped: pa.Table | None = None
    ) -> Instances:
        """The columns of one batch, for these predicates or for those that a function finds among all words.

        A pair is left out if `dropped` has a row with its steps `up` and `down`, and its candidate's `deprel`.
        """
        syntax.check_size()
        columns = dict(zip(syntax.words.column_names, syntax.words.columns, strict=True))
        with self._sandbox.holding(self._arranged(pa.table(_keys(syntax, np.arange(len(syntax))) | columns))):
            marked = np.arange(len(syntax)) if callable(predicates) else predicates
            self._sandbox.add("marks", pa.table(_keys(syntax, marked)))
            instances = Instances(syntax, marked, self.templates, {})
            instances = self._with_scope("predicate", self._with_scope("token", instances))
            if callable(predicates):
                instances = replace(instances, predicates=predicates(instances))
                self._mark(syntax, instances.predicates)
            if dropped is not None:
                self._sandbox.add("dropped", dropped)
            return self._with_paths(instances, "" if dropped is None else _PRUNING)

    def corpus(self, syntax: Syntax, predicates: Ints, progress: Progress = silent, jobs: int | None = 1) -> Instances:
        """The columns of a whole corpus, with predicate templates evaluated for every word."""
        batches = list(syntax.batches(predicates))
        threads = min(jobs or joblib.cpu_count(), len(batches))
        extractors = [self, *(type(self)(self.templates.values(), self.relations) for _ in range(threads - 1))]

        def columns_of(number: int) -> Mapping[str, Column]:
            part, own = batches[number]
            return extractors[number % threads].batch(part, lambda _: own).columns

        parts: list[Mapping[str, Column]] = []
        with ThreadPoolExecutor(threads) as pool:
            progress("Extracting features", 0, len(batches))
            for columns in pool.map(columns_of, range(len(batches))):
                parts.append(columns)
                progress("Extracting features", len(parts), len(batches))
            joined = pool.map(lambda name: Column.concatenate([part[name] for part in parts]), parts[0])
            return Instances(syntax, predicates, self.templates, dict(zip(parts[0], joined, strict=True)))

    def _arranged(self, words: pa.Table) -> pa.Table:
        return words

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
        """A query for a few predicates at a time, since one sentence can have millions of pairs."""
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
        """One query for templates that stand in the same relation."""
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
    """Holds the words last to first, which changes the values of a template that leaves an order to chance."""

    def _arranged(self, words: pa.Table) -> pa.Table:
        return words.take(np.arange(len(words))[::-1])
