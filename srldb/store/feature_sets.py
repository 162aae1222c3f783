"""Storing feature templates and feature sets. The built-in ones are copied into the store so the views show them."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict

import pyarrow as pa
import sqlalchemy as sa

from .._util.errors import SrldbError, UnknownNameError
from ..features.sets import FeatureSet, built_in_sets, checked_name
from ..features.templates import Template, built_in_templates, parts_of
from . import instances, tables
from .session import Session

log = logging.getLogger(__name__)

# These were not built into release 0.1, so a program may give their names to sets of its own.
_NOT_RESERVED = ("lean",)


def replace_built_ins(session: Session) -> None:
    session.delete(tables.templates, tables.templates.c.built_in)
    session.load(tables.templates, pa.Table.from_pylist([*map(asdict, built_in_templates().values())]))
    # A user-defined set keeps its name, even if a later srldb has a built-in set of that name.
    user_defined = _user_defined_sets(session)
    _insert(session, [each for name, each in built_in_sets().items() if name not in user_defined], built_in=True)


def catalogue(session: Session) -> dict[str, Template]:
    """Return all templates, built-in and user-defined, by name."""
    user_defined = session.rows(sa.select(tables.templates).where(~tables.templates.c.built_in).order_by("name"))
    return built_in_templates() | {row["name"]: Template(**row) for row in user_defined}


def put_template(session: Session, template: Template) -> bool:
    """Store a user-defined template, and return whether it replaced a different definition."""
    known = catalogue(session)
    for each in all_sets(session).values():
        for stage, _, name in each.entries():
            if template.name in parts_of(name):
                try:
                    checked_name(stage, name, known | {template.name: template})
                except SrldbError as error:
                    raise SrldbError(f"The set {each.name} needs {template.name} as it is. {error}") from error
    session.delete(tables.templates, tables.templates.c.name == template.name)
    session.insert(tables.templates, **asdict(template))
    old = known.get(template.name)
    if old and old.digest != template.digest:
        uses = tables.materializations
        instances.forget(session, uses.c.feature_set.in_(sa.select(uses.c.feature_set).where(uses.c.part == old.name)))
    return old is not None and old.expression != template.expression


def _user_defined_sets(session: Session) -> dict[str, FeatureSet]:
    rows = session.rows(sa.select(tables.feature_sets).where(~tables.feature_sets.c.built_in).order_by("name"))
    return {
        row["name"]: FeatureSet(
            row["name"], json.loads(row["templates"]), row["pruning"], row["reranker"], row["core_labels"]
        )
        for row in rows
    }


def all_sets(session: Session) -> dict[str, FeatureSet]:
    return built_in_sets() | _user_defined_sets(session)


def reserved_sets(session: Session) -> dict[str, FeatureSet]:
    """Return the sets whose names a new set cannot take."""
    return _reserved_built_ins() | _user_defined_sets(session)


def _reserved_built_ins() -> dict[str, FeatureSet]:
    return {name: each for name, each in built_in_sets().items() if name not in _NOT_RESERVED}


def check_name(name: str) -> None:
    if not name.strip() or "+" in name:
        raise SrldbError(
            f"'{name}' cannot name a feature set: it must not be empty or contain +, which is reserved for the sets "
            "that --add creates."
        )


def taken(name: str) -> SrldbError:
    return SrldbError(
        f"The feature set '{name}' exists, and feature sets cannot be modified. Choose another name"
        + ("." if name in _reserved_built_ins() else ", or remove it with `srldb features remove`.")
    )


def put(session: Session, feature_set: FeatureSet) -> None:
    """Store a set under a name that the user chose."""
    check_name(name := feature_set.name)
    if all_sets(session).get(name, feature_set) != feature_set:
        if name in reserved_sets(session):
            raise taken(name)
        log.warning("In this store, your set takes the place of the built-in %s, so `train` uses default.", name)
        instances.forget(session, tables.materializations.c.feature_set == name)
    ensure(session, feature_set)


def ensure(session: Session, feature_set: FeatureSet) -> None:
    """Store a set unless it is stored already. The name is not checked, so it may be one that --add generated."""
    if all_sets(session).get(feature_set.name) != feature_set:
        _insert(session, [feature_set], built_in=False)


def remove(session: Session, name: str) -> str:
    """Remove a user-defined set, unfinished selection or template, and return its kind. Models keep their copies."""
    sets, templates = (
        _user_defined_sets(session),
        [each.name for each in catalogue(session).values() if not each.built_in],
    )
    removable = {*sets, *session.column(sa.select(tables.selections.c.feature_set))}
    if name in removable:
        session.delete(tables.feature_sets, tables.feature_sets.c.name == name)
        for table in (tables.set_entries, tables.selections, tables.selection_steps):
            session.delete(table, table.c.feature_set == name)
        instances.forget(session, tables.materializations.c.feature_set == name)
        if name in built_in_sets():
            replace_built_ins(session)
        return "feature set"
    if name not in templates:
        raise UnknownNameError.among("user-defined template or feature set", name, [*removable, *templates])
    if users := [each.name for each in sets.values() if name in each.parts()]:
        raise SrldbError(f"The template {name} is in the feature sets {', '.join(users)}. Remove those first.")
    session.delete(tables.templates, tables.templates.c.name == name)
    return "template"


def _insert(session: Session, sets: Iterable[FeatureSet], *, built_in: bool) -> None:
    recipes, entries = [], []
    for each in sets:
        recipes.append(asdict(each) | {"templates": json.dumps(each.templates)})
        for stage, pos, name in each.entries():
            entries.append({"feature_set": each.name, "stage": stage, "predicate_pos": pos, "template": name})
    set_names = [recipe["name"] for recipe in recipes]
    session.delete(tables.feature_sets, tables.feature_sets.c.name.in_(set_names))
    session.delete(tables.set_entries, tables.set_entries.c.feature_set.in_(set_names))
    session.load(tables.feature_sets, pa.Table.from_pylist(recipes), built_in=built_in)
    if entries:
        session.load(tables.set_entries, pa.Table.from_pylist(entries))
