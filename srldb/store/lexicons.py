"""Storing, loading and removing lexicons."""

import pyarrow as pa
import sqlalchemy as sa

from .._util.errors import SrldbError, UnknownNameError
from ..corpus.lexicon import Lexicon, Roleset
from . import tables
from .session import Session


def fingerprints(session: Session) -> dict[str, str]:
    return {row["name"]: row["fingerprint"] for row in session.rows(sa.select(tables.lexicons).order_by("name"))}


def of_model(session: Session, sha256: str | None) -> str | None:
    """The stored lexicon that the model with this checksum was trained with."""
    wanted = sa.select(tables.models.c.lexicon_fingerprint).where(tables.models.c.sha256 == sha256)
    names = sa.select(tables.lexicons.c.name).where(tables.lexicons.c.fingerprint.in_(wanted)).order_by("name")
    return next(iter(session.column(names)), None)


def require(session: Session, name: str) -> None:
    if name not in (known := fingerprints(session)):
        raise UnknownNameError.among("lexicon", name, known, "`srldb lexicon import PATH --name NAME` adds one.")


def get(session: Session, name: str) -> Lexicon:
    require(session, name)
    query = "SELECT * EXCLUDE (lexicon) FROM {} WHERE lexicon = ? ORDER BY ALL"
    rows = session.arrow(query.format(tables.rolesets.name), name).to_pylist()
    rolesets = {row["roleset"]: Roleset(**row, roles={}) for row in rows}
    for row in session.arrow(query.format(tables.roles.name), name).to_pylist():
        rolesets[row["roleset"]].roles[row["label"]] = row["description"]
    return Lexicon([rolesets[each] for each in sorted(rolesets)])


def put(session: Session, name: str, lexicon: Lexicon, *, replace: bool) -> None:
    if not name.strip():
        raise SrldbError("A lexicon needs a name. Give one with --name.")
    if old := fingerprints(session).get(name):
        if old == lexicon.fingerprint:
            return
        if not replace:
            raise SrldbError(f"The lexicon '{name}' exists with other content. Use --replace, or another name.")
        remove(session, name)
    session.insert(tables.lexicons, name=name, fingerprint=lexicon.fingerprint)
    rolesets = [{key: value for key, value in vars(each).items() if key != "roles"} for each in lexicon.rolesets]
    session.load(tables.rolesets, pa.Table.from_pylist(rolesets), lexicon=name)
    if roles := [
        {"roleset": each.roleset, "label": label, "description": description}
        for each in lexicon.rolesets
        for label, description in each.roles.items()
    ]:
        session.load(tables.roles, pa.Table.from_pylist(roles), lexicon=name)


def remove(session: Session, name: str) -> None:
    require(session, name)
    session.delete(tables.lexicons, tables.lexicons.c.name == name)
    for table in (tables.rolesets, tables.roles):
        session.delete(table, table.c.lexicon == name)
