"""Searching a corpus by word, lemma, roleset and label, with each hit shown between its neighbouring words."""

import re
import unicodedata
from collections import Counter
from dataclasses import asdict, dataclass
from typing import NamedTuple

from .._util.errors import SrldbError
from ..formats.labels import spelt
from ..store.corpora import Corpus
from ..store.members import rows
from ..store.session import Session

MAX_CHARACTERS = 200  # in one search term

# Words are searched for in a line that has each token as <position>form, with control characters for the marks.
_START, _FORM, _END = "\x02", "\x1f", "\x03"
_BEFORE = rf"{_START}\d+{_FORM}"
_ANY = f"[^{_END}]*"
_WORDS = f"""
SELECT sentence, regexp_extract(found, '\\d+')::INTEGER AS first, first + len(string_split(found, '{_END}')) - 2 AS last
FROM (
    SELECT sentence, unnest(regexp_extract_all(
        nfc_normalize(string_agg('{_START}' || token || '{_FORM}' || form || '{_END}', '' ORDER BY token)), $word
    )) AS found
    FROM t GROUP BY sentence
)"""
_MATCHED = f"SELECT sentence, flatten(list(range(first, last + 1))) AS matched FROM ({_WORDS}) GROUP BY sentence"
_TOKENS = "SELECT sentence, token AS first, token AS last FROM t"
_PREDICATES = """SELECT sentence, predicate, sense, NULL::VARCHAR AS label,
    coalesce(span_first, predicate) AS first, coalesce(span_last, predicate) AS last FROM p"""
_ARGUMENTS = """SELECT sentence, predicate, sense, label,
    coalesce(a.span_first, argument) AS first, coalesce(a.span_last, argument) AS last
    FROM a JOIN p USING (sentence, predicate)"""
_CONDITIONS = {
    "word": "len([n FOR n IN matched IF n BETWEEN first AND last OR n = predicate]) > 0",
    "lemma": """(sentence, coalesce(predicate, first)) IN (
        SELECT (sentence, token) FROM t WHERE regexp_full_match(nfc_normalize(coalesce(lemma, plemma)), $lemma)
    )""",
    "roleset": "regexp_full_match(nfc_normalize(sense), $roleset)",
    "label": "regexp_full_match(nfc_normalize(label), $label)",
}


@dataclass(frozen=True)
class Terms:
    word: str | None = None
    lemma: str | None = None
    roleset: str | None = None
    label: str | None = None


class Hit(NamedTuple):
    """The tokens from `first` to `last`, counted from 1. `predicate` is None for a word that is not one."""

    sentence: int
    uid: str
    provenance: str
    predicate: int | None
    sense: str | None
    label: str | None
    first: int
    last: int
    forms: list[str]  # of the whole sentence

    @property
    def left(self) -> str:
        return " ".join(self.forms[: self.first - 1])

    @property
    def match(self) -> str:
        return " ".join(self.forms[self.first - 1 : self.last])

    @property
    def right(self) -> str:
        return " ".join(self.forms[self.last :])


@dataclass(frozen=True)
class Concordance:
    """The result of a search. Only `hits` is cut by a limit or an offset."""

    corpus: str  # as name:N
    total: int
    hits: list[Hit]
    uids: list[str]  # of the sentences that have a hit, in the order of the corpus
    senses: dict[str, int]  # the number of hits with each, the commonest first
    labels: dict[str, int]


def search(
    session: Session, corpus: Corpus, terms: Terms, *, unchecked: bool, limit: int | None, offset: int
) -> Concordance:
    if offset < 0 or (limit or 0) < 0:
        raise SrldbError("The limit and the offset cannot be negative.")
    patterns = _patterns(terms)
    found = session.duckdb.execute(_query(corpus, patterns, unchecked), patterns).to_arrow_table()
    shown = found.slice(min(offset, len(found)), limit).to_pylist()
    forms = _forms(session, corpus, sorted({each["sentence"] for each in shown}))

    def tally(column: str) -> dict[str, int]:
        counts = found[column].drop_null().value_counts().to_pylist()
        return dict(Counter({each["values"]: each["counts"] for each in counts}).most_common())

    hits = [Hit(**each, forms=forms[each["sentence"]]) for each in shown]
    uids = found["uid"].unique().to_pylist()
    return Concordance(corpus.reference, len(found), hits, uids, tally("sense"), tally("label"))


def _query(corpus: Corpus, patterns: dict[str, str], unchecked: bool) -> str:
    conditions = {name: _CONDITIONS[name] for name in patterns}
    if "label" in patterns or "roleset" in patterns:
        candidates = _ARGUMENTS if "label" in patterns else _PREDICATES
        if "word" in patterns:
            candidates = f"FROM ({candidates}) JOIN ({_MATCHED}) USING (sentence)"
    else:
        candidates = f"""SELECT w.*, predicate, sense, NULL::VARCHAR AS label
            FROM ({_WORDS if conditions.pop("word", None) else _TOKENS}) AS w
            LEFT JOIN p ON p.sentence = w.sentence AND p.predicate = w.first"""
    where = " AND ".join([*conditions.values(), "provenance <> 'checked'" if unchecked else "true"])
    parts = ", ".join(f"{part[0]} AS {rows(part, corpus.id)}" for part in ("tokens", "predicates", "arguments"))
    return f"""WITH {parts}
        SELECT sentence, uid, provenance, predicate, sense, label, first, last
        FROM ({candidates}) JOIN {rows("sentences", corpus.id)} USING (sentence)
        WHERE {where} ORDER BY sentence, first, last, predicate, label"""


def _forms(session: Session, corpus: Corpus, numbers: list[int]) -> dict[int, list[str]]:
    query = f"SELECT sentence, list(form ORDER BY token) FROM {rows('tokens', corpus.id, numbers)} GROUP BY sentence"
    return dict(session.duckdb.execute(query).fetchall()) if numbers else {}


def _patterns(terms: Terms) -> dict[str, str]:
    """Return a regular expression for each term that is given."""
    given = {name: " ".join(unicodedata.normalize("NFC", text or "").split()) for name, text in asdict(terms).items()}
    if not any(given.values()):
        raise SrldbError("Give a word, lemma, roleset or label to search for.")
    if max(map(len, given.values())) > MAX_CHARACTERS:
        raise SrldbError(f"A search term can have at most {MAX_CHARACTERS} characters.")
    builders = {"word": _words, "lemma": _literal, "roleset": _roleset, "label": _label}
    return {name: f"(?i){builders[name](text)}" for name, text in given.items() if text}


def _literal(text: str, between: str = "") -> str:
    special = {"*": _ANY, "'": "['’]", "’": "['’]"}
    parts = [special.get(each) or rf"\x{{{ord(each):x}}}" for each in re.sub(r"\*+", "*", text)]
    return "".join(part if not at or _ANY in (part, parts[at - 1]) else between + part for at, part in enumerate(parts))


def _words(text: str) -> str:
    """Match whole tokens. A word may be several, as "don't" is, unless it is only letters of a script with case."""
    boundary = _END + _BEFORE

    def word(each: str) -> str:
        is_plain = each.replace("*", "").isalpha() and each.lower() != each.upper()
        return _literal(each, "" if is_plain else f"(?:{boundary})?")

    return _BEFORE + f"(?:{boundary}| )".join(map(word, text.split())) + _END


def _roleset(text: str) -> str:
    return _literal(text) + r"(?:\.[^.]*)?"


def _label(text: str) -> str:
    return "|".join(map(_literal, (text, *(spelt(text.upper(), each) for each in ("short", "long", "fipb")))))
