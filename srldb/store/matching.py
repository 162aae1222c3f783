"""Finding the stored sentence that each given sentence corrects."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._util.errors import SrldbError
from ..corpus.identity import AmbiguousError, Identity, matched
from ..corpus.rules import is_bracketed
from ..corpus.sentence import Sentence
from . import corpora
from .corpora import Corpus
from .session import Session


class _Given(NamedTuple):
    identity: Identity
    place: str
    words: str | None  # only if it has no id to be found by

    @classmethod
    def of(cls, sentence: Sentence, corpus: Corpus) -> "_Given":
        # A conversion to brackets cannot keep most ids, and the sent_id that its columns imply is not the corpus's.
        is_converted = is_bracketed(sentence.layout) and not is_bracketed(corpus.layout)
        has_id = sentence.uid or (sentence.sent_id and not is_converted)
        return cls(Identity.of(sentence), sentence.place, None if has_id else " ".join(sentence.forms))


def numbers_of(session: Session, corpus: Corpus, sentences: Iterable[Sentence]) -> list[int | None]:
    """Return the number of the stored sentence that each given one corrects, or None for a new one."""
    stored, given = corpora.identities(session, corpus), [_Given.of(each, corpus) for each in sentences]
    positions = _positions(corpus, stored, given)
    if any(at is None and each.words for at, each in zip(positions, given, strict=True)):
        texts = corpora.tokenized_texts(session, corpus)
        by_words = [_by_words(each.uid, text) for each, text in zip(stored, texts, strict=True)]
        for index, (at, each) in enumerate(zip(positions, given, strict=True)):
            if at is not None:  # named by its uid, it keeps the place that it has found
                given[index] = each._replace(identity=by_words[at])
            elif each.words:
                given[index] = each._replace(identity=_by_words(None, each.words))
        positions = _positions(corpus, by_words, given)
    # A second version of a sentence must not be added as a new one.
    corrected = {stored[at].sent_id: at for at in positions if at is not None}
    for each, at in zip(given, positions, strict=True):
        if at is None and (sent_id := each.identity.sent_id) and sent_id in corrected:
            raise SrldbError(
                f"{each.place}: it is not the only correction of sentence {corrected[sent_id] + 1} of "
                f"'{corpus.name}', which has the sent_id '{sent_id}'. Give a new sentence an id of its own."
            )
    return [None if at is None else at + 1 for at in positions]


def _by_words(uid: str | None, words: str) -> Identity:
    return Identity(uid, None, words.replace("_", " "))  # brackets write a space in a word as _


def _positions(corpus: Corpus, stored: Sequence[Identity], given: Sequence[_Given]) -> list[int | None]:
    try:
        return matched(stored, [each.identity for each in given], strict=True)
    except AmbiguousError as error:
        sent_id, numbers = given[error.at].identity.sent_id, ", ".join(str(at + 1) for at in error.candidates[:5])
        if len(error.candidates) == 1:
            cause = f"it is not the only correction of sentence {numbers} of '{corpus.name}'. Keep one of them"
        else:
            shared = f"the sent_id '{sent_id}'" if sent_id else "these words"
            cause = (
                f"it could be any of the sentences {numbers} of '{corpus.name}', which have {shared}. Give all of "
                "them in their order, or correct them in jsonl or brat, which carry each sentence's uid"
            )
        raise SrldbError(f"{given[error.at].place}: {cause}.") from None
