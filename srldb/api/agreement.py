"""Comparing two stored corpora that annotate the same sentences."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from .._util.errors import SrldbError
from .._util.plurals import count_of
from ..analysis.agreement import Agreement, Pair, agreement, paired
from ..corpus.provenance import model_of
from ..corpus.sentence import Sentence
from ..formats.label_map import relabelled
from .workspace import Workspace

log = logging.getLogger(__name__)


def agree(workspace: Workspace, corpus: str, other: str) -> Agreement:
    first, second = relabelled([list(workspace.sentences(each)) for each in (corpus, other)])
    pairs = paired(first, second)
    if not pairs:
        raise SrldbError(f"'{corpus}' and '{other}' have no sentence with the same words, so they cannot be compared.")
    _warn_of_other_words(first, second, pairs)
    result = agreement(pairs, (corpus, other), (len(first), len(second)))
    if not result.sentences:
        raise SrldbError(
            f"'{corpus}' and '{other}' share {count_of(len(pairs), 'sentence')}, but none that both have labelled."
        )
    has_shared_label = any(each.gold and each.predicted for each in result.labels.values())
    if result.arguments.gold and result.arguments.predicted and not has_shared_label:
        log.warning("The corpora have no label in common. Rename those of one with `srldb corpus merge --map`.")
    if unchecked := sum(bool(model_of(a.provenance)) and a.provenance == b.provenance for _, _, a, b in pairs):
        log.warning(
            "In %s of the %s, both corpora have the same model's unchecked labels, which inflates the agreement. "
            "Leave them out with `srldb corpus subset` and --where \"provenance = 'checked'\".",
            f"{unchecked:,}",
            count_of(result.sentences, "compared sentence"),
        )
    if result.spans and not (pairs[0].first.written_layer.has_tree or pairs[0].second.written_layer.has_tree):
        log.info("Neither corpus has trees, so ArgF1 and kappa compare only the first token of each span. Use SpanF1.")
    return result


def _warn_of_other_words(first: Sequence[Sentence], second: Sequence[Sentence], pairs: Sequence[Pair]) -> None:
    """Warn of unmatched sentences that have the same id, as when one annotator has split a word."""
    left = _unmatched(first, {each.number for each in pairs})
    right = _unmatched(second, {each.other_number for each in pairs})
    ids = {each.sent_id or each.uid for _, each in right} - {None}
    if numbers := [number for number, each in left if (each.sent_id or each.uid) in ids]:
        log.warning(
            "Left out %s with the same id in both corpora but different words, such as sentence %d of the first.",
            count_of(len(numbers), "sentence"),
            numbers[0],
        )


def _unmatched(sentences: Iterable[Sentence], numbers: set[int]) -> Iterator[tuple[int, Sentence]]:
    return ((number, each) for number, each in enumerate(sentences, 1) if number not in numbers)
