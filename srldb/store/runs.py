"""Storing and removing evaluation runs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from .._util.errors import SrldbError
from ..scoring.scores import Scores
from ..scoring.spans import SpanOutcome
from . import tables
from .session import Session, now

# The scores that have a column in the runs table.
HEADLINE = (
    "arg_f1", "pred_f1", "sem_f1", "las", "roleset_f1", "unlabeled_arg_f1", "span_f1", "span_precision", "span_recall"
)  # fmt: skip

_INT, _TEXT, _PIECES = pa.int32(), pa.string(), pa.list_(pa.list_(pa.int32()))
_SPAN_OUTCOME = pa.struct(
    dict(zip(SpanOutcome._fields, [_INT, _INT, _TEXT, _TEXT, _TEXT, _PIECES, _PIECES, pa.float64()], strict=True))
)


@dataclass(frozen=True)
class Settings:
    """What was scored, and under which conditions."""

    model: str
    layer: str
    version: int | None = None
    sha256: str | None = None
    reranker: bool | None = None
    oracle: bool = False
    gold_senses: bool = False
    predicates: str = "given"
    protocol: str | None = None
    on_training_data: bool | None = None
    folds: int | None = None
    pruned: int | None = None  # gold arguments that never reached the classifiers
    training_overlap: int | None = None  # sentences that the model was trained on


@dataclass(frozen=True)
class Run:
    """A stored evaluation: the corpus, the settings and the scores."""

    id: int
    corpus: str
    settings: Settings
    scores: Scores
    labelled_by: str | None = None  # the model whose output was taken as gold

    def as_dict(self) -> dict[str, Any]:
        record = {"run": self.id, "corpus": self.corpus, "labelled_by": self.labelled_by}
        return record | asdict(self.settings) | self.scores.as_dict()


def add(
    session: Session,
    corpus_id: int,
    settings: Settings,
    scores: Scores,
    outcomes: pa.Table,
    spans: Sequence[SpanOutcome],
    pool: pa.Table | None,
) -> int:
    models = tables.models
    same_model = sa.select(models.c.id).where(models.c.name == settings.model, models.c.version == settings.version)
    model_id = session.connection.scalar(same_model)
    if settings.version and not model_id:
        raise SrldbError(
            f"The model {settings.model}:{settings.version} was removed meanwhile, so the run was not stored."
        )
    number = session.next_number("run")
    session.insert(
        tables.runs,
        id=number,
        model_id=model_id,
        corpus_id=corpus_id,
        scores=json.dumps(scores.as_dict(), ensure_ascii=False),
        created_at=now(),
        **asdict(settings),
        **{name: getattr(scores, name) for name in HEADLINE},
    )
    session.load(tables.outcomes, outcomes, run_id=number)
    if spans:
        session.load(tables.span_outcomes, pa.Table.from_struct_array(pa.array(spans, _SPAN_OUTCOME)), run_id=number)
    if pool is not None:
        session.load(tables.pools, pool, run_id=number)
    return number


def labelled_by(session: Session, number: int) -> str | None:
    """Return the model whose output a run took as gold, if any."""
    [(model,)] = session.duckdb.execute("SELECT labelled_by FROM runs WHERE run = ?", [number]).fetchall()
    return str(model) if model else None


def release(
    session: Session, dependent: sa.ColumnElement[bool], subject: str, *, force: bool, aliases: list[str] | None = None
) -> None:
    """Delete the runs that depend on a record being removed. Without `force`, fail if it has runs or aliases."""
    numbers = session.column(sa.select(tables.runs.c.id).where(dependent).order_by("id"))
    holders = [*(f"run {number}" for number in numbers), *(f"the alias {alias}" for alias in aliases or [])]
    if holders and not force:
        raise SrldbError(f"{subject} is needed by {', '.join(holders)}. Use --force to remove them too.")
    session.delete(tables.runs, tables.runs.c.id.in_(numbers))
    for table in (tables.outcomes, tables.span_outcomes, tables.pools):
        session.delete(table, table.c.run_id.in_(numbers))
