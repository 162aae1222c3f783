"""A warning for scores that are low only because the gold data and the system name their labels differently."""

import logging
import re

from ..corpus.lexicon import role_label
from .scores import Scores

log = logging.getLogger(__name__)

_UNKNOWN_SHARE = 0.5  # warn if more than this share of the system's arguments have a label that gold never uses
_ENOUGH_ARGUMENTS = 10


def _meaning(label: str) -> tuple[str, str]:
    prefix = re.match("[RC]-", label, re.IGNORECASE)
    return prefix[0].upper() if prefix else "", role_label(label)


def warn_of_other_labels(scores: Scores) -> None:
    by_size = sorted(scores.labels.items(), key=lambda each: -max(each[1].gold, each[1].predicted))
    only_gold = {_meaning(label): label for label, counts in reversed(by_size) if not counts.predicted}
    unknown = {label: counts.predicted for label, counts in by_size if not counts.gold}
    if respelt := next((label for label in unknown if _meaning(label) in only_gold), None):
        log.warning(
            "The two sides spell labels differently: gold has %s where the system has %s. Each such argument "
            "counts as wrong, so the scores are too low. Use one spelling on both sides.",
            only_gold[_meaning(respelt)],
            respelt,
        )
    elif sum(unknown.values()) > max(_UNKNOWN_SHARE * scores.arguments.predicted, _ENOUGH_ARGUMENTS):
        log.warning(
            "Most of the system's labels (such as %s) are not among the gold ones (such as %s), so the scores "
            "compare two different label sets.",
            ", ".join([*unknown][:3]),
            ", ".join([label for label, counts in by_size if counts.gold][:3]),
        )
