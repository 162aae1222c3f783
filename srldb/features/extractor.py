"""Runs templates, in a locked in-memory DuckDB that holds only the syntax of one batch."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa

from ..arrays import Ints
from ..containment import contain, require_query
from ..corpus.columns import Syntax
from ..exceptions import SrldbError
from ..progress import Progress, silent
from .column import Column
from .instances import Instances, Rows
from .templates import SENSE, Scope, Template, context, scope_query


class Extractor:
    """`relations` replaces today's context by the one that a model was trained with."""

    def __init__(self, templates: Iterable[Template], relations: Mapping[str, str] | None = None) -> None:
        self.templates = {template.name: template for template in templates}
        self.relations = dict(relations or context())
        self._connection = duckdb.connect(config={"temp_directory": ""})
        contain(self._connection)
        self._lock = threading.Lock()
        require_query(self.relations["nodes"])

    def batch(self, syntax: Syntax, predicates: Ints | Callable[[Instances], Ints]) -> Instances:
        """The columns of one batch, for these predicates or for those that a function finds among all words."""
        with self._lock:
            self._load(syntax)
            marked = np.arange(len(syntax)) if callable(predicates) else predicates
            instances = Instances(syntax, marked, self.templates, {})
            instances = self._with_scope("predicate", self._with_scope("token", instances))
            if callable(predicates):
                instances = replace(instances, predicates=predicates(instances))
            return self._with_scope("path", instances)

    def corpus(self, syntax: Syntax, predicates: Ints, progress: Progress = silent) -> Instances:
        """The columns of a whole corpus, with predicate templates evaluated for every word."""
        parts, done = [], 0
        for part, own in syntax.batches(predicates):
            progress("Extracting features", done, len(syntax))
            parts.append(self.batch(part, lambda _, own=own: own).columns)  # type: ignore[misc]
            done += len(part)
        progress("Extracting features", done, len(syntax))
        columns = {name: Column.concatenate([part[name] for part in parts]) for name in parts[0]}
        return Instances(syntax, predicates, self.templates, columns)

    def _load(self, syntax: Syntax) -> None:
        keys = _keys(syntax, np.arange(len(syntax)))
        columns = dict(zip(syntax.words.column_names, syntax.words.columns, strict=True))
        self._fill("words", self._arranged(pa.table(keys | columns)))
        self._run(f"CREATE OR REPLACE TABLE nodes AS {self.relations['nodes']}")

    def _arranged(self, words: pa.Table) -> pa.Table:
        return words

    def _fill(self, name: str, table: pa.Table) -> None:
        self._connection.execute(f"DROP TABLE IF EXISTS {name}")
        self._connection.from_arrow(table.to_reader()).create(name)

    def _with_scope(self, scope: Scope, instances: Instances) -> Instances:
        templates = [each for each in self.templates.values() if each.scope == scope and each.name != SENSE]
        if templates and scope != "token":
            self._fill("marks", pa.table(_keys(instances.syntax, instances.predicates)))
        for rows in dict.fromkeys(each.rows for each in templates):
            instances = self._with_columns([each for each in templates if each.rows == rows], instances)
        return instances

    def _with_columns(self, templates: list[Template], instances: Instances) -> Instances:
        """One query for templates that stand in the same relation."""
        syntax, scope = instances.syntax, templates[0].scope
        query = scope_query(self.relations, templates)
        require_query(query)
        table = self._run(query)
        sentence = table.column(0).to_numpy()
        at, size = syntax.word(sentence, table.column(1).to_numpy()), len(syntax)
        if scope == "path":
            at, size = instances.pair(Rows(at, syntax.word(sentence, table.column(2).to_numpy()))), len(table)
        # Rows come back in any order. A word that was not marked gets the NULL appended below.
        order = np.full(size, len(table))
        order[at] = np.arange(len(table))
        columns = dict(instances.columns)
        for template, array in zip(templates, table.columns[-len(templates) :], strict=True):
            chunks = array.chunks + ([pa.nulls(1, array.type)] if size > len(table) or not size else [])
            columns[template.name] = Column.encode(pa.concat_arrays(chunks)).take(order)
        return replace(instances, columns=columns)

    def _run(self, statement: str) -> pa.Table:
        try:
            return self._connection.execute(statement).to_arrow_table()
        except duckdb.Error as error:
            # What follows the cause is a place in srldb's own query.
            raise SrldbError(f"A template's SQL failed: {str(error).partition('LINE ')[0].strip()}") from error


def _keys(syntax: Syntax, words: Ints) -> dict[str, Ints]:
    return {"sentence": syntax.sentence[words].astype(np.int32), "token": syntax.token[words].astype(np.int32)}


class BackwardExtractor(Extractor):
    """Holds the words last to first, which changes the values of a template that leaves an order to chance."""

    def _arranged(self, words: pa.Table) -> pa.Table:
        return words.take(np.arange(len(words))[::-1])
