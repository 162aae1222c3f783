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
from . import corpora, entries, members, models, revisions, runs, tables, views
from .database import Database
from .session import Session, quoted
from .staging import NOT_FROM_SOURCE, Staged

# Unique keys.
KEYS = [
    "counters(name)", "settings(name)", "corpora(id)", "corpora(name)", "corpora(history, revision)",
    "entries(entry)", "entry_contents(entry)", "members(history, sentence, since)", "edits(corpus_id, place)",
    "lexicons(name)", "rolesets(lexicon, roleset)", "templates(name)", "feature_sets(name)", "selections(feature_set)",
    "columns(id)", "column_values(column_id, code)", "column_codes(column_id, key_id)",
    "instance_keys(id)", "instance_keys(syntax, predicate)",
    "models(id)", "models(name, version)", "model_corpora(model_id, place)", "aliases(name, alias)", "runs(id)",
]  # fmt: skip

# Foreign keys: each row on the left needs a matching row on the right, unless one of its columns is NULL.
REFERENCES = [
    ("members(history)", "corpora(history)"),
    ("members(entry)", "entries(entry)"),
    ("edits(corpus_id)", "corpora(id)"),
    ("drafts(history)", "corpora(history)"),
    ("entries(entry)", "members(entry)"),
    ("entry_contents(entry)", "entries(entry)"),
    ("entry_tokens(entry)", "entries(entry)"),
    ("entry_predicates(entry, predicate)", "entry_tokens(entry, token)"),
    ("entry_arguments(entry, predicate)", "entry_predicates(entry, predicate)"),
    ("entry_arguments(entry, argument)", "entry_tokens(entry, token)"),
    ("rolesets(lexicon)", "lexicons(name)"),
    ("roles(lexicon, roleset)", "rolesets(lexicon, roleset)"),
    ("set_entries(feature_set)", "feature_sets(name)"),
    ("selection_steps(feature_set)", "selections(feature_set)"),
    ("column_values(column_id)", "columns(id)"),
    ("column_codes(column_id)", "columns(id)"),
    ("column_codes(key_id)", "instance_keys(id)"),
    ("materializations(fingerprint)", "corpora(fingerprint)"),
    ("model_corpora(model_id)", "models(id)"),
    ("model_corpora(corpus_id)", "corpora(id)"),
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
        UNION ALL SELECT 'instance key', max(id) FROM stored_instance_keys
        UNION ALL SELECT 'column', id FROM stored_columns UNION ALL SELECT 'entry', max(entry) FROM stored_entries)
    SELECT DISTINCT format('The counter {} is behind, and would reuse a number.', name)
    FROM given LEFT JOIN stored_counters USING (name) WHERE id > coalesce(value, 0)""",
    """SELECT DISTINCT format('The stored instances of the corpus ''{}'' are incomplete.', corpus)
    FROM stored_incomplete_sets JOIN stored_corpus_parts AS part USING (corpus_id, layer, feature_set)
    JOIN stored_corpora AS corpus_record ON corpus_record.id = corpus_id
    WHERE complete AND part.fingerprint = corpus_record.fingerprint""",
    """WITH faulty AS (
        SELECT digest FROM (SELECT DISTINCT column_id, unnest(codes) AS code FROM stored_column_codes)
        ANTI JOIN stored_column_values USING (column_id, code) JOIN stored_columns ON id = column_id
        UNION SELECT digest FROM stored_column_codes JOIN stored_columns ON id = column_id
        GROUP BY digest, key_id HAVING count(*) > 1)
    SELECT DISTINCT format('The stored instances of the template {} have unknown or repeated codes.', part)
    FROM faulty JOIN stored_materializations USING (digest)""",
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
            verified: set[int] = set()
            records = [
                (f"The corpus '{corpus.name}'", partial(_corpus_faults, database, corpus, verified))
                for corpus in reversed(corpora.revisions(session))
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
    for name in sorted((views.INTERNAL.keys() | views.definitions().keys()) - stored.keys()):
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


def _corpus_faults(database: Database, corpus: corpora.Corpus, verified: set[int]) -> list[str]:
    """Check a revision against its fingerprint and counts, and its source lines against their rows.

    Entries that are `verified` already, as part of another revision, are not parsed again.
    """
    with database.reading() as session:
        if not _exists(session, tables.corpora, corpus.id):
            return []
        content = members.of(session, corpus.id)
        entry_of = content["entry"].to_pylist()
        faults = list(_wrong_counts(corpus, content, revisions.summary(session, content)))
        numbers = [number for number, entry in enumerate(entry_of, 1) if entry not in verified]
        is_whole = len(numbers) == len(entry_of)
        fingerprint = None if is_whole else entries.fingerprint(session, entry_of)
        sentences = corpora.sentences(session, corpus, None if is_whole else numbers)
        has_contents = session.summary(members.rows("contents", corpus.id))[0] > 0
    verified.update(entry_of)
    if numbers:
        staged = Staged.of(sentences)
        fingerprint, expected = fingerprint or staged.fingerprint, {}
        for part, table_name in members.ENTRY_PARTS.items():
            table = tables.metadata.tables[table_name]
            columns = [name for name in table.c.keys()[1:] if f"{part}.{name}" not in NOT_FROM_SOURCE]
            rows = pa.concat_tables(batch.select(["sentence", *columns]) for batch in staged.parts[part])
            if part != "contents" or has_contents:
                renumbered = rows.set_column(0, "sentence", pa.array([0, *numbers], pa.int32()).take(rows["sentence"]))
                expected[table] = members.rows(part, corpus.id, None if is_whole else numbers), renumbered
        faults += _differing(database, tables.corpora, corpus.id, expected)
    return faults if fingerprint == corpus.fingerprint else ["does not match its fingerprint", *faults]


def _wrong_counts(corpus: corpora.Corpus, content: pa.Table, summary: Mapping[str, Any]) -> Iterator[str]:
    for name in ("sentences", "tokens", "predicates", "arguments"):
        if summary[name] != getattr(corpus, name):
            yield f"should have {count_of(getattr(corpus, name), name[:-1])}, and has {summary[name]}"
    if (summary["checked"], summary["model_labelled"]) != (corpus.checked, corpus.model_labelled):
        yield "does not match its counts of checked and model-labelled sentences"
    if content["sentence"].to_pylist() != list(range(1, len(content) + 1)):
        yield "has gaps or repeats in the numbers of its sentences"
    if len(content["uid"].unique()) < len(content):
        yield "has two sentences with the same uid"


def _model_faults(database: Database, row: Mapping[str, Any]) -> list[str]:
    version = models.Version(row["id"], row["name"], row["version"], row["sha256"])
    with database.reading(memory=models.BLOB_MEMORY) as session:
        if not _exists(session, tables.models, version.id):
            return []
        blob = models.read(session, version)
    if hashlib.sha256(blob).hexdigest() != version.sha256 or len(blob) != row["size_bytes"]:
        return ["does not have the checksum or the size that it was stored with"]
    staged = models.StagedModel.of(models.load(blob, version))
    expected = {
        table: (f"(FROM {table.name} WHERE model_id = {version.id:d})", rows) for table, rows in staged.rows.items()
    }
    return _differing(database, tables.models, version.id, expected)


def _exists(session: Session, table: sa.Table, number: int) -> bool:
    """Return whether the record still exists. Another process may have removed it since the check began."""
    return bool(session.column(sa.select(table.c.id).where(table.c.id == number)))


def _differing(
    database: Database, records: sa.Table, number: int, expected: Mapping[sa.Table, tuple[str, pa.Table]]
) -> list[str]:
    """Compare a record's rows in each table, given as a subquery, with those that it should have."""
    faults = []
    with database.reading() as session:
        for table, (stored, rows) in expected.items() if _exists(session, records, number) else ():
            kinds = {"sentence": "INTEGER"} | {column.name: column.type for column in table.c}
            columns = ", ".join(f"{quoted(name)}::{kinds[name]}" for name in rows.column_names)
            session.duckdb.register("expected", rows.to_reader())
            found, wanted = (session.summary(f"(SELECT {columns} FROM {each})") for each in (stored, "expected"))
            if found != wanted:
                faults.append(f"differs from its rows in {table.name}")
    return faults
