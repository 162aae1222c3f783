"""What the editor offers to choose from: a corpus's labels, and the senses that each word can have."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from ..._util.errors import UnknownNameError
from ...api.store import Store
from ...corpus.lexicon import Roleset, role_label
from ...corpus.sentence import Sentence
from ...formats.brackets import split_sense
from ...formats.labels import AnySpelling, spelling_of, spelt
from ...store.corpora import Corpus

# The key and the meaning of each of PropBank's modifiers. Those without a key are chosen from the list of all labels.
_MODIFIERS = {
    "TMP": ("t", "time"), "LOC": ("l", "place"), "MNR": ("m", "manner"), "ADV": ("v", "adverbial"),
    "DIS": ("d", "discourse"), "MOD": ("o", "modal"), "NEG": ("g", "negation"), "ADJ": ("j", "adjectival"),
    "CAU": ("w", "cause"), "PRP": ("y", "purpose"), "DIR": ("i", "direction"), "EXT": ("q", "extent"),
    "GOL": (None, "goal"), "COM": (None, "companion"), "PRD": (None, "secondary predicate"),
    "LVB": (None, "light verb"), "PRR": (None, "light verb's noun"), "REC": (None, "reciprocal"),
    "CXN": (None, "construction"),
}  # fmt: skip
_PROPBANK = {f"A{number}": (str(number), "") for number in range(6)} | {f"AM-{k}": v for k, v in _MODIFIERS.items()}
_SENSES = """SELECT lower(coalesce(p.lemma, t.form)), lower(t.form), sense, count(*)
    FROM predicates AS p JOIN tokens AS t ON t.corpus = p.corpus AND t.sentence = p.sentence AND t.token = p.predicate
    WHERE p.corpus = ? AND sense IS NOT NULL GROUP BY ALL"""
_MOST_SHOWN = 100  # senses in one list
_LONGEST_ENDING = 4  # letters that a word without a lemma may have after its stem


@dataclass(frozen=True)
class Label:
    label: str  # as the corpus spells it
    role: str  # as a lexicon spells it
    key: str | None
    meaning: str


@dataclass(frozen=True)
class Sense:
    sense: str
    count: int  # in the corpus
    name: str | None  # None if the lexicon lacks it
    roles: Mapping[str, str]


@dataclass(frozen=True)
class _Usage:
    """The senses and labels that a corpus has."""

    labels: Counter[str]
    senses: Counter[str]
    by_word: Mapping[str, Counter[str]]


@dataclass(frozen=True)
class _Frames:
    rolesets: Mapping[str, Roleset]
    by_word: Mapping[str, list[str]]


@dataclass(frozen=True)
class Choices:
    lexicon: str | None
    lexicons: list[str]
    _usage: _Usage
    _frames: _Frames

    @classmethod
    def of(cls, store: Store, corpus: Corpus, lexicon: str | None) -> "Choices":
        """`lexicon` defaults to the one that has most of the corpus's senses, unless it has none of them."""
        usage = _usage(store, corpus)
        stored = {name: _frames(store, name, fingerprint) for name, fingerprint in _lexicons(store)}
        if lexicon and lexicon not in stored:
            raise UnknownNameError.among("lexicon", lexicon, stored)
        shared = {name: len(usage.senses.keys() & each.rolesets.keys()) for name, each in stored.items()}
        fitting = [name for name in stored if shared[name] or not usage.senses]
        lexicon = lexicon or max(fitting, key=shared.__getitem__, default=None)
        return cls(lexicon, list(stored), usage, stored[lexicon] if lexicon else _Frames({}, {}))

    @property
    def spelling(self) -> AnySpelling | None:
        """How the corpus spells PropBank's labels, or None if it has other labels."""
        return spelling_of(self._usage.labels) if self._usage.labels else "long"

    def labels(self, drafted: Iterable[str]) -> list[Label]:
        """Return the labels without R- and C-. Several may share a key, as arg0-agt and arg0-cau do."""
        used = [label for label, _ in self._usage.labels.most_common()]
        names = list(dict.fromkeys(re.sub("^[RC]-(?=.)", "", label) for label in (*used, *drafted)))
        if spelling := self.spelling:
            roles = set(map(role_label, names))
            names += [spelt(role, spelling) for role in _PROPBANK if role not in roles]
        found = [Label(name, role_label(name), *_PROPBANK.get(role_label(name), (None, ""))) for name in names]
        # A variant such as ARG1-DSP does not share the key of a plain ARG1.
        plain = {each.role for each in found if spelt(each.label, "short") == each.role}
        found = [
            each if each.role not in plain or spelt(each.label, "short") == each.role else replace(each, key=None)
            for each in found
        ]
        if any(each.key for each in found):
            order = {role: at for at, role in enumerate(_PROPBANK)}
            return sorted(found, key=lambda each: order.get(each.role, len(order)))
        # In another scheme the commonest labels get the digits, sorted so that a change in their counts moves no key.
        keys = dict(zip(sorted(names[:10]), "1234567890", strict=False))
        return [Label(name, role_label(name), keys.get(name), "") for name in (*keys, *sorted(names[10:]))]

    def senses_by_token(self, sentence: Sentence, drafted: Iterable[str]) -> list[list[str]]:
        """Return the senses to offer for each token, with the likeliest first."""
        named = defaultdict[str, list[str]](list)
        for sense in drafted:
            named[_stem(sense)].append(sense)
        given = {each.token: each.sense for each in sentence.predicates}
        found = []
        for token, (form, lemma) in enumerate(zip(sentence.forms, lemmas_of(sentence), strict=True), 1):
            words = [lemma.lower() if lemma else self._likely_stem(form.lower()), form.lower()]
            words += [_stem(own)] if (own := given.get(token)) else []
            used = [each for word in words for each, _ in self._usage.by_word.get(word, Counter()).most_common()]
            listed = [each for word in words for each in (*self._frames.by_word.get(word, ()), *named.get(word, ()))]
            found.append(list(dict.fromkeys([*used, *listed]))[:_MOST_SHOWN])
        return found

    def search(self, start: str) -> list[str]:
        """Return the senses that begin with these letters, and those of the word that they spell."""
        start = start.lower()
        named = sorted(each for each in {*self._frames.rolesets, *self._usage.senses} if each.lower().startswith(start))
        return list(islice(dict.fromkeys([*self._frames.by_word.get(start, ()), *named]), _MOST_SHOWN))

    def described(self, senses: Iterable[str | None]) -> dict[str, Sense]:
        rolesets = {sense: self._frames.rolesets.get(sense) for sense in senses if sense}
        return {
            sense: Sense(sense, self._usage.senses[sense], each.name if each else None, each.roles if each else {})
            for sense, each in rolesets.items()
        }

    def _likely_stem(self, form: str) -> str:
        """Return the longest known word that the form begins with, as "walk" is for "walked"."""
        stems = (form[: len(form) - cut] for cut in range(min(_LONGEST_ENDING + 1, len(form) - 2)))
        return next((each for each in stems if each in self._frames.by_word or each in self._usage.by_word), form)


def lemmas_of(sentence: Sentence) -> list[str | None]:
    return [gold or predicted for gold, predicted in zip(sentence.gold.lemma, sentence.predicted.lemma, strict=True)]


def _stem(sense: str) -> str:
    return split_sense(sense)[0].lower()


def _lexicons(store: Store) -> list[tuple[str, str]]:
    return [(name, digest) for name, digest in store.sql("SELECT lexicon, fingerprint FROM lexicons ORDER BY ALL")]


@lru_cache(maxsize=8)
def _usage(store: Store, corpus: Corpus) -> _Usage:
    senses, by_word = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for lemma, form, sense, count in store.sql(f"{_SENSES} ORDER BY sense", [corpus.name]):
        senses[sense] += count
        for word in {lemma, form, _stem(sense)}:
            by_word[word][sense] += count
    labels = store.sql(
        "SELECT label, count(*) FROM arguments WHERE corpus = ? GROUP BY ALL ORDER BY ALL", [corpus.name]
    )
    return _Usage(Counter({row[0]: row[1] for row in labels}), senses, dict(by_word))


@lru_cache(maxsize=8)
def _frames(store: Store, name: str, _fingerprint: str) -> _Frames:
    rolesets, by_word = store.lexicon(name).rolesets, defaultdict[str, list[str]](list)
    for each in rolesets:
        # A phrasal verb such as give_up is offered for "give" too.
        words = {word.lower() for word in (*each.aliases, _stem(each.roleset))}
        for word in words | {word.partition("_")[0] for word in words}:
            by_word[word].append(each.roleset)
    for word, senses in by_word.items():
        senses.sort(key=lambda sense: (_stem(sense) != word, not sense.startswith(f"{word}_"), sense))
    return _Frames({each.roleset: each for each in rolesets}, dict(by_word))
