"""A feature set together with the SQL that computes it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from .extractor import Extractor
from .sets import FeatureSet
from .templates import Template, context


@dataclass(frozen=True)
class Features:
    """A model carries these, so that it labels the same after a template or a set has changed or gone."""

    feature_set: FeatureSet
    templates: list[Template]
    context: dict[str, str]

    @classmethod
    def of(cls, feature_set: FeatureSet, templates: Iterable[Template]) -> "Features":
        return cls(feature_set, sorted(templates, key=lambda template: template.name), context())

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor(self.templates, self.context)
