"""Suggesting which sentences of a stored corpus to correct next."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

from .._util.errors import SrldbError
from .._util.plurals import count_of
from .._util.progress import counted
from ..analysis.suggestions import Doubts, Suggestion, labelled_again, ranked
from ..corpus.changes import label_changes
from ..corpus.provenance import CHECKED
from ..corpus.sentence import Sentence
from ..formats.labels import with_spelling
from ..models.model import Model
from ..store import statistics
from .workspace import Workspace

log = logging.getLogger(__name__)


def suggest(workspace: Workspace, corpus: str, model: Model, limit: int | None) -> list[Suggestion]:
    if limit is not None and limit < 1:
        raise SrldbError(f"The limit must be 1 or more, not {limit}.")
    record, numbers = workspace.corpus(corpus), list[int]()
    if record.checked == record.sentences:
        log.info("Every sentence of '%s' is checked, so there is nothing to suggest.", corpus)
        return []
    if model.labeller.needs_trees:
        record.tree_layer()
    if not record.predicates and "predicates" not in model.system.gives:
        raise SrldbError(f"{model.reference} cannot find predicates, and '{corpus}' marks none. Use another model.")
    reference = record.reference  # it is read twice, and may be corrected meanwhile
    model.labeller.warn_of_other_parser(record.parser_of(None))

    def unchecked() -> Iterator[Sentence]:
        sentences = counted(workspace.sentences(reference), "Labelling", workspace.progress, record.sentences)
        for number, sentence in enumerate(sentences, 1):
            if sentence.provenance != CHECKED:
                numbers.append(number)
                yield sentence

    doubts = list(map(Doubts.of, labelled_again(model, unchecked(), model.labeller.input_check())))
    scores = {numbers[index]: score for index, score in islice(ranked(doubts), limit)}
    # Labelling the chosen sentences again costs less than keeping the whole corpus in memory.
    labelled = dict(zip(sorted(scores), labelled_again(model, workspace.sentences(reference, scores)), strict=True))
    with workspace.database.reading() as session:
        spelling = statistics.spelling(session, record)
    if spelling:
        labelled = {number: with_spelling(each, spelling) for number, each in labelled.items()}
    return [Suggestion.of(number, score, labelled[number]) for number, score in scores.items()]


def warn_of_new_labels(workspace: Workspace, corpus: str, suggestions: Sequence[Suggestion]) -> None:
    """An update takes every difference from the stored labels for a correction, even one that the model made."""
    written = {each.sentence: each.labelled for each in suggestions}
    both = zip(workspace.sentences(corpus, written), sorted(written), strict=True)
    if differing := sum(bool(label_changes(stored, written[number])) for stored, number in both):
        log.warning(
            "The model's labels differ from those stored in %s. `import --update` will count them as checked even if "
            "you do not edit them, so delete from the file any sentence that you have not read.",
            count_of(differing, "sentence"),
        )
