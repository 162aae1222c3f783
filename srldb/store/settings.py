"""Key-value settings kept in the store."""

import sqlalchemy as sa

from . import tables
from .session import Session


def get(session: Session, name: str) -> str | None:
    return next(iter(session.column(sa.select(tables.settings.c.value).where(tables.settings.c.name == name))), None)


def put(session: Session, name: str, value: str | None) -> None:
    session.delete(tables.settings, tables.settings.c.name == name)
    session.insert(tables.settings, name=name, value=value)
