"""Stores feature selections one round at a time, so that an interrupted selection can be resumed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from .._util.errors import SrldbError
from ..features.sets import STAGES
from ..systems.linear.selection.search import Step
from . import feature_sets, tables
from .session import Session


def steps(session: Session, name: str, settings: dict[str, Any]) -> list[Step]:
    """Return the trials made so far by the selection with this name and these settings."""
    stored = session.column(sa.select(tables.selections.c.settings).where(tables.selections.c.feature_set == name))
    same = stored == [json.dumps(settings)]
    if not same and name in feature_sets.reserved_sets(session):
        raise feature_sets.taken(name)
    if stored and not same:
        changed = [key for key, value in json.loads(stored[0]).items() if value != settings.get(key)]
        raise SrldbError(
            f"An unfinished selection is called '{name}', and differs in: {', '.join(changed)}. Repeat its command "
            "to resume it, choose another name, or remove it with `srldb features remove`."
        )
    table = tables.selection_steps
    query = sa.select(*(table.c[field.name] for field in fields(Step))).where(table.c.feature_set == name)
    found = [Step(**row) for row in session.rows(query)]
    return sorted(found, key=lambda step: (STAGES.index(step.stage), step.step, step.template))


def require_none_unfinished(session: Session, name: str) -> None:
    """Raise an error if an unfinished selection has this name. A set stored under it would look like its result."""
    begun = session.column(sa.select(tables.selections.c.feature_set))
    if name in begun and name not in feature_sets.reserved_sets(session):
        raise SrldbError(
            f"An unfinished selection is called '{name}'. "
            "Choose another name, or remove it with `srldb features remove`."
        )


def add_round(session: Session, name: str, corpus: str, settings: dict[str, Any], trials: Sequence[Step]) -> None:
    earlier = steps(session, name, settings)
    if any((step.stage, step.step) == (trials[0].stage, trials[0].step) for step in earlier):
        raise SrldbError(f"Another process is selecting '{name}' too, and is further ahead. Let it finish.")
    if not earlier:
        record = {"corpus": corpus, "method": settings["method"], "settings": json.dumps(settings)}
        session.insert(tables.selections, feature_set=name, **record)
    session.load(tables.selection_steps, pa.Table.from_pylist([*map(asdict, trials)]), feature_set=name)
