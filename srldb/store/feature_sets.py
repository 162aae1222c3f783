"""Templates and feature sets as records. The built-in ones are copied in, for the views to show."""

from collections.abc import Iterable
from dataclasses import asdict

import pyarrow as pa
import sqlalchemy as sa

from ..features.sets import FeatureSet, built_in_sets
from ..features.templates import Template, built_in_templates
from . import tables
from .session import Session


def replace_built_ins(session: Session) -> None:
    session.delete(tables.templates, tables.templates.c.built_in)
    session.load(tables.templates, pa.Table.from_pylist([*map(asdict, built_in_templates().values())]), built_in=True)
    _insert(session, built_in_sets().values(), built_in=True)


def catalogue(session: Session) -> dict[str, Template]:
    """All templates: the built-in ones and the users' own."""
    columns = [column for column in tables.templates.c if column.name != "built_in"]
    own = session.rows(sa.select(*columns).where(~tables.templates.c.built_in).order_by("name"))
    return built_in_templates() | {row["name"]: Template(**row) for row in own}


def all_sets(session: Session) -> dict[str, FeatureSet]:
    sets = dict(built_in_sets())
    entries = session.rows(sa.select(tables.set_entries).order_by("place"))
    for row in session.rows(sa.select(tables.feature_sets).where(~tables.feature_sets.c.built_in).order_by("name")):
        templates: dict[str, dict[str, list[str]]] = {}
        for entry in entries:
            if entry["feature_set"] == row["name"]:
                templates.setdefault(entry["stage"], {}).setdefault(entry["predicate_pos"], []).append(
                    entry["template"]
                )
        sets[row["name"]] = FeatureSet(row["name"], templates, row["pruning"], row["reranker"], row["core_labels"])
    return sets


def ensure(session: Session, feature_set: FeatureSet) -> None:
    """Store a set that was derived on the fly, under the name that says how."""
    if all_sets(session).get(feature_set.name) != feature_set:
        _insert(session, [feature_set], built_in=False)


def _insert(session: Session, sets: Iterable[FeatureSet], *, built_in: bool) -> None:
    recipes = []
    entries: list[dict[str, object]] = []
    for each in sets:
        recipes.append({name: value for name, value in asdict(each).items() if name != "templates"})
        for stage, groups in each.templates.items():
            for pos, names in groups.items():
                for name in names:
                    entry = {"stage": stage, "predicate_pos": pos, "template": name}
                    entries.append({"feature_set": each.name, "place": len(entries), **entry})
    set_names = [recipe["name"] for recipe in recipes]
    session.delete(tables.feature_sets, tables.feature_sets.c.name.in_(set_names))
    session.delete(tables.set_entries, tables.set_entries.c.feature_set.in_(set_names))
    session.load(tables.feature_sets, pa.Table.from_pylist(recipes), built_in=built_in)
    if entries:
        session.load(tables.set_entries, pa.Table.from_pylist(entries))
