"""The options that a caller passes for labelling."""

import logging
from dataclasses import dataclass, replace

from .._util.errors import SrldbError, UnknownNameError
from ..corpus.sentence import LayerName, checked_layer
from ..formats.labels import check_spelling

log = logging.getLogger(__name__)

PREDICATE_MODES = ("auto", "given", "find")


@dataclass(frozen=True)
class Request:
    predicates: str = "auto"
    layer: LayerName | None = None
    reranker: bool = True
    min_probability: float = 0.0
    verbs_only: bool = False
    labels: str | None = None  # a spelling of the roles, in place of the model's
    phrases: bool = True  # False skips computing phrases, for output formats that cannot hold them

    def __post_init__(self) -> None:
        if self.predicates not in PREDICATE_MODES:
            raise UnknownNameError.among("predicates mode", self.predicates, PREDICATE_MODES)
        if not 0 <= self.min_probability <= 1:
            raise SrldbError(f"The minimum probability must be from 0 to 1, not {self.min_probability}.")
        checked_layer(self.layer or "gold")
        if self.labels is not None:
            check_spelling(self.labels)

    def resolved(self, layout: str, layer: LayerName) -> "Request":
        """Return a copy in which `auto` predicates and an unset layer are resolved.

        This is done once per input, from the input's layout and the layer of its first sentence.
        """
        default = "find" if layout.startswith("conllu") else "given"
        return replace(
            self, predicates=default if self.predicates == "auto" else self.predicates, layer=self.layer or layer
        )

    def announce(self) -> None:
        found = self.predicates == "find"
        log.info(
            "Predicates: %s.",
            "found by the model, as the input is plain CoNLL-U or text" if found else "given by the input's marks",
        )

    def warn_of_no_marks(self) -> None:
        if self.predicates == "given":
            kind = "verb as a predicate" if self.verbs_only else "predicate"
            log.warning("The input marks no %s, so nothing was labelled. Try --predicates find.", kind)
