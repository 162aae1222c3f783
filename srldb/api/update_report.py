"""What an update did to the sentences that it was given: the counts, and warnings of likely mistakes."""

import logging
from collections import Counter
from dataclasses import asdict, dataclass, field

from .._util.plurals import count_of
from ..corpus.changes import changes
from ..corpus.provenance import CHECKED
from ..corpus.sentence import Sentence
from ..corpus.spans import with_phrases
from ..store.corpora import Corpus
from ..store.edits import undone
from .workspace import Workspace

log = logging.getLogger(__name__)

_NAMED_LABELS = 5


@dataclass(frozen=True)
class Updated(Corpus):
    """The corpus's record after an update, with what became of the sentences that were given."""

    changed: int
    added: int
    marked_checked: int  # without a change to their content
    unchanged: int

    def report(self) -> None:
        if not self.changed + self.added + self.marked_checked:
            log.info("The corpus '%s' has this content already, so nothing changed.", self.name)
            return
        counts = {"changed": self.changed, "added": self.added, "marked as checked": self.marked_checked}
        done = [f"{count_of(count, 'sentence')} {verb}" for verb, count in counts.items() if count]
        log.info(
            "Stored %s: %s.", self.reference, ", ".join(done + [f"{self.unchanged:,} unchanged"] * (self.unchanged > 0))
        )


@dataclass
class UpdateReport:
    """Collects the outcome sentence by sentence. It keeps only numbers and places, since an update may be large."""

    given: int
    checked: bool
    old_labels: Counter[str]  # those of the corpus before the update
    numbers: list[int | None] = field(default_factory=list)  # of the sentences to store; None for an addition
    marked_checked: int = 0
    reworded: list[str] = field(default_factory=list)
    labels_kept: list[str] = field(default_factory=list)
    labels_lost: list[str] = field(default_factory=list)
    added_without_id: list[str] = field(default_factory=list)
    may_be_undone: set[int] = field(default_factory=set)
    new_labels: dict[str, str] = field(default_factory=dict)  # each with the place of its first use

    def note_addition(self, given: Sentence, new: Sentence) -> None:
        self.numbers.append(None)
        self._note_labels(given, new)
        if not (given.uid or given.sent_id):
            self.added_without_id.append(given.place)

    def note_correction(self, number: int, given: Sentence, old: Sentence, new: Sentence) -> None:
        if old.predicates and not given.annotated:
            if new.predicates:
                self.labels_kept.append(given.place)
            elif not new.annotated:
                self.labels_lost.append(given.place)
        if new is old:
            return
        self.numbers.append(number)
        self._note_labels(given, new)
        self.marked_checked += new.provenance == CHECKED and not changes(with_phrases(old), with_phrases(new))
        if "".join(old.forms) != "".join(new.forms):
            self.reworded.append(f"{new.place} was '{old.text[:60]}'")
        # With `checked`, a person has read the earlier labels, and may well prefer them to a model's.
        if old.provenance == CHECKED or not self.checked:
            self.may_be_undone.add(number)

    def _note_labels(self, given: Sentence, new: Sentence) -> None:
        for predicate in new.predicates:
            for argument in predicate.arguments:
                if argument.label not in self.old_labels:
                    self.new_labels.setdefault(argument.label, given.place)

    def result(self, old: Corpus, new: Corpus) -> Updated:
        # The corpus's format may hold none of the edits, and then no revision was stored.
        stored, marked = (0, 0) if new.id == old.id else (len(self.numbers), self.marked_checked)
        added = new.sentences - old.sentences
        return Updated(
            **asdict(new),
            changed=stored - added - marked,
            added=added,
            marked_checked=marked,
            unchanged=self.given - stored,
        )

    def warn_of_other_words(self, corpus: Corpus) -> None:
        """Changed words are what two unrelated files with the same ids look like."""
        if self.reworded:
            log.warning(
                "The words of %s changed: %s. If these are other sentences with the same ids, "
                "`srldb corpus revert %s:%d` takes the update back, and --append adds them.",
                *(count_of(len(self.reworded), "sentence"), self.reworded[0], corpus.history, corpus.revision - 1),
            )

    def warn_of_no_labels(self) -> None:
        outcomes = {"so the corpus keeps its own": self.labels_kept, "and so became unlabelled": self.labels_lost}
        for outcome, places in outcomes.items():
            if places:
                log.warning(
                    "%s: %s had no labels at all, %s. To say that a sentence has no predicate, write _ in its sense "
                    'column, or "predicates": [] in jsonl.',
                    *(places[0], count_of(len(places), "sentence"), outcome),
                )

    def warn_of_additions(self) -> None:
        """Beside corrections, a new sentence without an id may be an old one whose words were corrected."""
        if self.added_without_id and self.numbers.count(None) < self.given:
            log.warning(
                "%s: added %s without a sent_id whose words the corpus does not have. If you corrected the words, the "
                "corpus now has both versions: revert it, and import the whole corrected file with --replace.",
                *(self.added_without_id[0], count_of(len(self.added_without_id), "sentence")),
            )

    def warn_of_new_labels(self, stored: set[str]) -> None:
        """Any label is allowed, so a typing error would otherwise become a role of its own.

        A label that is not among the `stored` ones was respelt or dropped by the corpus's format.
        """
        named = [f"{label[:40]!r} ({place})" for label, place in self.new_labels.items() if label in stored]
        if self.old_labels and named:
            log.warning(
                "The corpus now has %s that it did not have before: %s. Check for typing errors.",
                count_of(len(named), "label"),
                ", ".join(named[:_NAMED_LABELS] + ["..."] * (len(named) > _NAMED_LABELS)),
            )

    def warn_of_old_export(self, workspace: Workspace, corpus: Corpus) -> None:
        """Labels go back to earlier ones when a file was exported before other changes."""
        if not self.may_be_undone or corpus.revision < 3:
            return
        with workspace.database.patient().reading() as session:
            earlier = [each for each in undone(session, corpus) if each[0] in self.may_be_undone]
        if earlier:
            number, revision = min(earlier, key=lambda each: each[1])
            log.warning(
                "This undid later changes to %s: sentence %d has the labels of %s:%d again, now as checked. If the "
                "file was exported before those changes, run `srldb corpus revert %s:%d`, and import it with "
                "--based-on and the revision that was exported, which applies only its edits.",
                *(count_of(len(earlier), "sentence"), number, corpus.history, revision),
                *(corpus.history, corpus.revision - 1),
            )
