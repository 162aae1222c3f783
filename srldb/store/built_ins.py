"""Keeps the parts of a store that come from srldb up to date: the views and the built-in templates and feature sets."""

import hashlib
from functools import cache

from ..features.sets import built_in_sets
from ..features.templates import built_in_templates
from . import feature_sets, settings, views
from .session import Session


@cache
def _digest() -> str:
    parts = [built_in_templates(), built_in_sets(), views.INTERNAL, views.definitions()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def refresh(session: Session, *, force: bool = False) -> None:
    """Update the views and built-ins to this release. They contain no user data, so no migration is needed."""
    if force or settings.get(session, "built_ins") != _digest():
        feature_sets.replace_built_ins(session)
        views.create(session)
        settings.put(session, "built_ins", _digest())
