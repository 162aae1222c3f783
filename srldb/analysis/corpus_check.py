"""Finds annotation that is valid in the file format but is often a mistake."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..corpus.lexicon import Lexicon, role_label
from ..corpus.sentence import Predicate, Sentence

FAR = 6  # steps through the tree

ADVICE = {
    "repeated_core_role": "A predicate should have at most one argument of each core role. "
    "Relabel one, or mark it with C- or R-, unless they are conjuncts and your corpus labels each.",
    "label_spelling": "These labels differ only in spelling, and are learnt and scored separately. Keep one.",
    "sense_spelling": "These senses differ only in spelling, and are learnt separately. Keep one.",
    "label_seen_once": "Check for a typing error. A model cannot learn a label from one example.",
    "sense_seen_once": "Check for a typing error, or annotate more sentences with this sense.",
    "sense_not_in_lexicon": "Correct the sense, or add its roleset to the frame files.",
    "role_not_in_lexicon": "The roleset has no such role. Correct the label or the sense, or add the role.",
    "far_argument": f"It is over {FAR} steps from its predicate in the tree. Check the tree and the label's column.",
    "duplicate_sentence": "Remove the copies, which count twice in training and scoring.",
    "conflicting_duplicate": "The same words are annotated differently. Make them agree.",
    "overlap": "These sentences inflate the scores of a model trained on the other corpus. "
    "Remove them from one corpus.",
    "unseen_label": "A model trained on the other corpus can never predict this label. "
    "Check that both corpora use the same labels.",
}


@dataclass(frozen=True)
class Finding:
    """One likely mistake: the check that found it, the label, sense or text concerned, and where it occurs."""

    check: str  # a key of ADVICE
    subject: str
    corpus: str
    sentences: list[int]
    advice: str


# A check, what it found, and the sentence.
Hit = tuple[str, str, int]
# The sentences of each label or sense, once for each time that it occurs.
Places = dict[str, list[int]]


def findings(corpus: str, hits: Iterable[Hit]) -> list[Finding]:
    found: dict[tuple[str, str], set[int]] = defaultdict(set)
    for check, subject, sentence in hits:
        found[check, subject].add(sentence)
    ordered = sorted(found, key=lambda key: (list(ADVICE).index(key[0]), -len(found[key]), key[1]))
    return [Finding(*key, corpus, sorted(found[key]), ADVICE[key[0]]) for key in ordered]


def review(sentences: Sequence[Sentence], lexicon: Lexicon | None) -> Iterator[Hit]:
    for number, sentence in enumerate(sentences, 1):
        for predicate in sentence.predicates:
            for check, subject in _proposition(sentence, predicate, lexicon):
                yield check, subject, number
    for kind, places, key in (("label", labels(sentences), _label_key), ("sense", _senses(sentences), _sense_key)):
        yield from ((f"{kind}_seen_once", name, numbers[0]) for name, numbers in places.items() if len(numbers) == 1)
        yield from _spellings(f"{kind}_spelling", places, key)
    yield from _duplicates(sentences)


def unseen_labels(places: Places, other: Places) -> Iterator[Hit]:
    return (("unseen_label", label, number) for label in places.keys() - other.keys() for number in places[label])


def labels(sentences: Sequence[Sentence]) -> Places:
    return _places(sentences, lambda predicate: (argument.label for argument in predicate.arguments))


def _senses(sentences: Sequence[Sentence]) -> Places:
    return _places(sentences, lambda predicate: filter(None, [predicate.sense]))


def _places(sentences: Sequence[Sentence], names: Callable[[Predicate], Iterable[str]]) -> Places:
    places: Places = {}
    for number, sentence in enumerate(sentences, 1):
        for predicate in sentence.predicates:
            for name in names(predicate):
                places.setdefault(name, []).append(number)
    return places


def _proposition(sentence: Sentence, predicate: Predicate, lexicon: Lexicon | None) -> Iterator[tuple[str, str]]:
    roles = lexicon.roles.get(predicate.sense or "") if lexicon else None
    if lexicon and predicate.sense and roles is None:
        yield "sense_not_in_lexicon", predicate.sense
    for label, count in Counter(argument.label for argument in predicate.arguments).items():
        if re.fullmatch(r"A\d", role := role_label(label)):
            if count > 1 and not label.startswith(("R-", "C-")):
                yield "repeated_core_role", f"{label} of {predicate.sense}"
            if roles is not None and role not in roles:
                yield "role_not_in_lexicon", f"{label} of {predicate.sense}"
    heads = (sentence.gold if sentence.gold.has_tree else sentence.predicted).head
    above = _ancestors(heads, predicate.token)
    for argument in predicate.arguments:
        if len(above ^ _ancestors(heads, argument.head)) > FAR:
            yield "far_argument", f"{argument.label} of {predicate.sense}: {sentence.forms[argument.head - 1]}"


def _ancestors(heads: Sequence[int | None], token: int | None) -> set[int]:
    found = set()
    while token:
        found.add(token)
        token = heads[token - 1]
    return found


def _folded(name: str) -> str:
    """Return the name without case, accents, punctuation or leading zeros."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
    return re.sub(r"(?<!\d)0+(?=\d)", "", letters)


def _label_key(label: str) -> str:
    return re.sub("^([rc]?)arg(?=[m0-9])", r"\1a", _folded(label))


def _sense_key(sense: str) -> str:
    # Accents distinguish words, so they are normalised but not removed.
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\s_.,-]+", ".", unicodedata.normalize("NFKC", sense.casefold())))


def _spellings(check: str, places: Places, key: Callable[[str], str]) -> Iterator[Hit]:
    groups = defaultdict(list)
    for name in sorted(places, key=lambda name: (-len(places[name]), name)):
        groups[key(name)].append(name)
    for usual, *others in groups.values():
        yield from ((check, f"{name} beside {usual}", number) for name in others for number in places[name])


def _duplicates(sentences: Sequence[Sentence]) -> Iterator[Hit]:
    copies = defaultdict(list)
    for number, sentence in enumerate(sentences, 1):
        copies[tuple(sentence.forms)].append(number)
    for forms, numbers in copies.items():
        if len(numbers) > 1:
            agree = all(sentences[each - 1].predicates == sentences[numbers[0] - 1].predicates for each in numbers)
            check = "duplicate_sentence" if agree else "conflicting_duplicate"
            yield from ((check, " ".join(forms), number) for number in numbers)
