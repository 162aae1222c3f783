"""A feature set together with the SQL that computes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from .extractor import Extractor
from .sets import FeatureSet
from .templates import Template, context


@dataclass(frozen=True)
class Features:
    """A feature set with the definitions of its templates and the SQL that they run in.

    A model stores these, so that its output stays the same if a template or set is later changed or removed.
    """

    feature_set: FeatureSet
    templates: list[Template]
    context: dict[str, str]

    @classmethod
    def of(cls, feature_set: FeatureSet, templates: Iterable[Template]) -> "Features":
        return cls(feature_set, sorted(templates, key=lambda template: template.name), context())

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.templates, self.context)
