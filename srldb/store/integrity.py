"""The checks behind `db check`. The tables declare no keys, so their constraints are listed here."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from .._util import scratch
from .._util.errors import StoreDamagedError, StoreError
from .._util.plurals import count_of
from .._util.progress import Progress
from . import corpora, models, runs, tables, views
from .database import Database
from .session import Session, quoted
from .staging import NOT_FROM_SOURCE, Staged

# Unique keys.
KEYS = [
    "counters(name)", "settings(name)", "corpora(id)", "corpora(name)", "sentences(corpus_id, sentence)",
    "lexicons(name)", "rolesets(lexicon, roleset)", "templates(name)", "feature_sets(name)", "selections(feature_set)",
    "columns(id)", "column_values(column_id, code)", "column_codes(column_id, sentence)",
    "models(id)", "models(name, version)", "aliases(name, alias)", "runs(id)",
]  # fmt: skip

# Foreign keys: each row on the left needs a matching row on the right, unless one of its columns is NULL.
REFERENCES = [
    ("sentences(corpus_id)", "corpora(id)"),
    ("tokens(corpus_id, sentence)", "sentences(corpus_id, sentence)"),
    ("predicates(corpus_id, sentence, predicate)", "tokens(corpus_id, sentence, token)"),
    ("arguments(corpus_id, sentence, predicate)", "predicates(corpus_id, sentence, predicate)"),
    ("arguments(corpus_id, sentence, argument)", "tokens(corpus_id, sentence, token)"),
    ("rolesets(lexicon)", "lexicons(name)"),
    ("roles(lexicon, roleset)", "rolesets(lexicon, roleset)"),
    ("set_entries(feature_set)", "feature_sets(name)"),
    ("selection_steps(feature_set)", "selections(feature_set)"),
    ("columns(fingerprint)", "corpora(fingerprint)"),
    ("column_values(column_id)", "columns(id)"),
    ("column_codes(column_id)", "columns(id)"),
    ("materializations(column_id, fingerprint, layer)", "columns(id, fingerprint, layer)"),
    ("model_chunks(model_id)", "models(id)"),
    ("model_features(model_id)", "models(id)"),
    ("model_weights(model_id)", "models(id)"),
    ("training_steps(model_id)", "models(id)"),
    ("aliases(model_id, name)", "models(id, name)"),
    ("runs(model_id, sha256)", "models(id, sha256)"),
    ("runs(corpus_id)", "corpora(id)"),
    ("outcomes(run_id)", "runs(id)"),
    ("span_outcomes(run_id)", "runs(id)"),
    ("pools(run_id)", "runs(id)"),
]

# Queries that return one message for each problem.
_RULES = [
    """WITH given AS (
        SELECT 'corpus' AS name, id FROM stored_corpora UNION ALL SELECT 'model', id FROM stored_models
        UNION ALL SELECT 'model:' || name, version FROM stored_models UNION ALL SELECT 'run', id FROM stored_runs
        UNION ALL SELECT 'column', id FROM stored_columns)
    SELECT DISTINCT format('The counter {} is behind, and would reuse a number.', name)
    FROM given LEFT JOIN stored_counters USING (name) WHERE id > coalesce(value, 0)""",
    """WITH codes AS (
        SELECT column_id AS id, count(*) AS sentences, max(list_max(codes)) AS last
        FROM stored_column_codes GROUP BY ALL
    ), known AS (SELECT column_id AS id, count(*) AS size, max(code) AS last FROM stored_column_values GROUP BY ALL)
    SELECT DISTINCT format('The stored instances of the corpus ''{}'' are incomplete.', corpus.name)
    FROM stored_columns AS col JOIN stored_corpora AS corpus USING (fingerprint)
    LEFT JOIN codes ON codes.id = col.id LEFT JOIN known ON known.id = col.id
    WHERE codes.sentences IS DISTINCT FROM corpus.sentences OR codes.last >= coalesce(size, 0)
        OR known.last + 1 <> size""",
    """SELECT DISTINCT format('Run {} has outcomes on words that its corpus lacks.', run.id)
    FROM (
        SELECT run_id, sentence, predicate, argument AS last FROM stored_outcomes UNION ALL
        SELECT run_id, sentence, predicate, greatest(list_max(flatten(gold_span)), list_max(flatten(predicted_span)))
        FROM stored_span_outcomes
    ) AS outcome JOIN stored_runs AS run ON run.id = outcome.run_id
    LEFT JOIN stored_sentences AS s ON s.corpus_id = run.corpus_id AND s.sentence = outcome.sentence
    WHERE greatest(outcome.predicate, outcome.last) > coalesce(s.length, 0)""",
]


class Columns(NamedTuple):
    table: str
    names: list[str]

    @classmethod
    def of(cls, text: str) -> "Columns":
        table, _, names = text.rstrip(")").partition("(")
        return cls(f"stored_{table}", names.split(", "))


@dataclass(frozen=True)
class Checked:
    problems: list[str]
    leftovers: list[Path]  # temporary files left by killed commands, which do not count as damage

    @property
    def ok(self) -> bool:
        return not self.problems


def check(database: Database, progress: Progress) -> Checked:
    return Checked(_problems(database, progress), scratch.leftovers(database.file.parent))


def _problems(database: Database, progress: Progress) -> list[str]:
    """Return all problems. Each model and corpus is checked in separate sessions, so writers can run in between."""
    found: list[str] = []
    try:
        with database.reading() as session:
            session.contents()
            if missing := list(_missing_parts(session)):
                return missing
            found += [*_repeated_keys(session), *_broken_references(session), *_miscounted_runs(session)]
            found += [row[0] for rule in _RULES for row in sorted(session.duckdb.execute(rule).fetchall())]
            records = [
                (f"The corpus '{corpus.name}'", partial(_corpus_faults, database, corpus))
                for corpus in corpora.all_corpora(session)
            ] + [
                (f"The model {row['name']}:{row['version']}", partial(_model_faults, database, row))
                for row in session.rows(sa.select(tables.models).order_by("id"))
            ]
        for done, (subject, verify) in enumerate(records):
            progress("Checking corpora and models", done, len(records))
            try:
                faults = verify()
            except (StoreError, MemoryError):
                raise
            except Exception as error:  # reading damaged rows can raise anything
                faults = [f"cannot be read: {str(error).rstrip('.')}"]
            found += [f"{subject} {fault}." for fault in faults]
        progress("Checking corpora and models", len(records), len(records))
    except StoreDamagedError as error:
        found.append(str(error))
    return found


def _missing_parts(session: Session) -> Iterator[str]:
    query = "SELECT table_name, list(column_name) FROM duckdb_columns() WHERE NOT internal GROUP BY ALL"
    stored = dict(session.duckdb.execute(query).fetchall())
    for name, table in tables.metadata.tables.items():
        if name not in stored:
            yield f"The table {name} is missing."
        elif lacking := [column.name for column in table.c if column.name not in stored[name]]:
            yield f"The table {name} lacks {', '.join(lacking)}."
    for name in sorted(views.definitions().keys() - stored.keys()):
        yield f"The view {name} is missing. `srldb db upgrade` restores it."


def _repeated_keys(session: Session) -> Iterator[str]:
    for table, names in map(Columns.of, KEYS):
        key = ", ".join(map(quoted, names))
        if count := session.summary(f"(SELECT {key} FROM {table} GROUP BY ALL HAVING count(*) > 1)")[0]:
            yield f"In {table}, ({', '.join(names)}) repeats {count_of(count, 'value')}."


def _broken_references(session: Session) -> Iterator[str]:
    for reference in REFERENCES:
        child, parent = map(Columns.of, reference)
        same = " AND ".join(f"child.{a} = parent.{b}" for a, b in zip(child.names, parent.names, strict=True))
        filled = " AND ".join(f"child.{name} IS NOT NULL" for name in child.names)
        orphans = f"(SELECT 1 FROM {child.table} AS child ANTI JOIN {parent.table} AS parent ON {same} WHERE {filled})"
        if count := session.summary(orphans)[0]:
            rows = count_of(count, "row")
            yield f"In {child.table}, ({', '.join(child.names)}) refers to no row of {parent.table} in {rows}."


def _miscounted_runs(session: Session) -> Iterator[str]:
    query = """SELECT run_id, measure, count(gold), count(predicted), count(*) FILTER (kind = 'correct') FROM (
        SELECT run_id, if(argument IS NULL, 'pred', 'arg') AS measure, gold, predicted, kind FROM stored_outcomes
        UNION ALL SELECT run_id, 'span', gold, predicted, kind FROM stored_span_outcomes
    ) GROUP BY ALL"""
    counted = {(run, measure): counts for run, measure, *counts in session.duckdb.execute(query).fetchall()}
    for run in session.rows(sa.select(tables.runs).order_by("id")):
        try:
            scores = json.loads(run["scores"])
            agree = all(
                [scores.get(f"{measure}_{name}") or 0 for name in ("gold", "predicted", "correct")]
                == counted.get((run["id"], measure), [0, 0, 0])
                for measure in ("pred", "arg", "span")
            ) and all(run[name] == scores.get(name) for name in runs.HEADLINE)
        except (ValueError, TypeError, AttributeError):
            agree = False
        if not agree:
            yield f"The outcomes of run {run['id']} do not add up to its scores."


def _corpus_faults(database: Database, corpus: corpora.Corpus) -> list[str]:
    """Parse the stored source lines again, and check them against the fingerprint, the counts and the rows."""
    with database.reading() as session:
        if not _exists(session, tables.corpora, corpus.id):
            return []
        sentences = corpora.sentences(session, corpus)
    staged = Staged.of(sentences)
    parts = {name: getattr(staged, name) for name in ("sentences", "tokens", "predicates", "arguments")}
    faults = [] if staged.fingerprint == corpus.fingerprint else ["does not match its fingerprint"]
    for name, rows in parts.items():
        if len(rows) != getattr(corpus, name):
            faults.append(f"should have {count_of(getattr(corpus, name), name[:-1])}, and has {len(rows)}")
    expected = {
        getattr(tables, name): rows.drop_columns(
            [each for each in rows.column_names if f"{name}.{each}" in NOT_FROM_SOURCE]
        )
        for name, rows in parts.items()
    }
    return faults + _differing(database, tables.corpora, "corpus_id", corpus.id, expected)


def _model_faults(database: Database, row: Mapping[str, Any]) -> list[str]:
    version = models.Version(row["id"], row["name"], row["version"], row["sha256"])
    with database.reading(memory=models.BLOB_MEMORY) as session:
        if not _exists(session, tables.models, version.id):
            return []
        blob = models.read(session, version)
    if hashlib.sha256(blob).hexdigest() != version.sha256 or len(blob) != row["size_bytes"]:
        return ["does not have the checksum or the size that it was stored with"]
    staged = models.StagedModel.of(models.load(blob, version))
    return _differing(database, tables.models, "model_id", version.id, staged.rows)


def _exists(session: Session, table: sa.Table, number: int) -> bool:
    """Return whether the record still exists. Another process may have removed it since the check began."""
    return bool(session.column(sa.select(table.c.id).where(table.c.id == number)))


def _differing(
    database: Database, records: sa.Table, key: str, number: int, expected: Mapping[sa.Table, pa.Table]
) -> list[str]:
    faults = []
    with database.reading() as session:
        for table, rows in expected.items() if _exists(session, records, number) else ():
            columns = ", ".join(f"{quoted(name)}::{table.c[name].type}" for name in rows.column_names)
            session.duckdb.register("expected", rows.to_reader())
            stored = session.summary(f"(SELECT {columns} FROM {table.name} WHERE {key} = ?)", number)
            if stored != session.summary(f"(SELECT {columns} FROM expected)"):
                faults.append(f"differs from its rows in {table.name}")
    return faults
