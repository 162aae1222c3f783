"""Queues: lists of sentences to correct. A queue names the revisions that it is made from, so its order is stable."""

import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from importlib.resources import files
from typing import Annotated, Literal, NamedTuple

from fastapi import Depends

from ..._util.errors import SrldbError
from ...analysis.suggestions import Suggestion
from ...api.store import Store
from ...corpus.provenance import CHECKED
from ...store.corpora import Corpus
from ...store.query import Result
from .stored_models import loaded, pinned

Kind = Literal["unchecked", "suggest", "suspects", "disagreements", "search"]
MOST_SUGGESTED = 500
_MOST_KEPT = 16  # queues whose order stays in memory


@dataclass(frozen=True)
class Settings:
    """The query parameters of the editor and of a queue. Without a `kind`, the sentences are in the corpus's order."""

    kind: Kind | None = None
    revision: int | None = None
    model: str | None = None
    run: int | None = None
    other: str | None = None
    word: str | None = None
    lemma: str | None = None
    roleset: str | None = None
    label: str | None = None
    unchecked: bool | None = None
    lexicon: str | None = None
    proposer: str | None = None  # the model whose proposals are shown, by default `model`

    def as_query(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def terms(self) -> dict[str, str]:
        return {name: value for name in ("word", "lemma", "roleset", "label") if (value := getattr(self, name))}

    @property
    def title(self) -> str:
        return {
            None: "All sentences",
            "unchecked": "Unchecked sentences",
            "suggest": f"Suggested by {self.model}",
            "suspects": f"Suspected errors, from run {self.run}",
            "disagreements": f"Disagreements with {self.other}",
            "search": "Search for " + ", ".join(f"{name} {value}" for name, value in self.terms.items()),
        }[self.kind]

    def fixed(self, store: Store, corpus: Corpus) -> "Settings":
        """Return the settings with a number in place of each "newest", so that later commits change nothing."""
        needed = {"suggest": "model", "suspects": "run", "disagreements": "other"}.get(self.kind or "")
        if needed and not getattr(self, needed):
            raise SrldbError(f"This queue needs the parameter '{needed}'.")
        scored = (row.revision for row in runs_on(store, corpus) if row.run == self.run)
        return replace(
            self,
            revision=next(scored, corpus.revision) if self.run else corpus.revision,
            model=self.model and pinned(store, self.model).reference,
            other=self.other and store.corpus(self.other).reference,
        )


Chosen = Annotated[Settings, Depends()]


class Item(NamedTuple):
    uid: str
    predicate: int | None  # the one to look at first
    reason: str
    argument: int | None = None
    counterpart: int | None = None  # the sentence's number in the other corpus, or in that of the run


class Member(NamedTuple):
    number: int
    provenance: str
    text: str


@dataclass(frozen=True)
class Queue:
    items: list[Item]
    positions: Mapping[str, int]  # by uid, from 0

    @classmethod
    def of(cls, found: Iterable[Item]) -> "Queue":
        """Keep the first item of each sentence."""
        firsts: dict[str, Item] = {}
        for item in found:
            firsts.setdefault(item.uid, item)
        return cls(list(firsts.values()), {uid: at for at, uid in enumerate(firsts)})


_queues: dict[tuple[Store, Corpus, Settings], Future[Queue]] = {}
_lock = threading.Lock()


def queue_of(store: Store, corpus: Corpus, settings: Settings, seconds: float | None) -> Queue | None:
    """Return the queue, or None if it is not ready within `seconds`. It is then finished in the background."""
    kind = settings.kind
    assert kind
    revision = settings.revision or corpus.revision
    source = corpus if revision == corpus.revision else store.corpus(f"{corpus.history}:{revision}")
    # A commit renames the revision, and the lexicon and the proposals do not affect the order.
    source = replace(source, name=source.reference, superseded=True)
    settings = replace(settings, lexicon=None, proposer=None, model=settings.model if kind == "suggest" else None)
    key, find = (store, source, settings), _FINDERS[kind]
    with _lock:
        future = _queues.pop(key, None) or _in_background(lambda: Queue.of(find(*key)))
        _queues[key] = future
        if len(_queues) > _MOST_KEPT:
            del _queues[next(iter(_queues))]
    try:
        return future.result(seconds)
    except TimeoutError:
        return None
    except Exception:
        with _lock:
            _queues.pop(key, None)  # so that the next request tries again
        raise


@lru_cache(maxsize=4)
def members_of(store: Store, corpus: Corpus) -> dict[str, Member]:
    rows = store.sql("SELECT uid, sentence, provenance, text FROM sentences WHERE corpus = ?", [corpus.name])
    return {uid: Member(*rest) for uid, *rest in rows}


def _in_background(work: Callable[[], Queue]) -> Future[Queue]:
    """Unlike an executor's threads, this one does not keep the server from stopping."""
    future = Future[Queue]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _unchecked(store: Store, corpus: Corpus, _: Settings) -> Iterable[Item]:
    return (Item(str(each.uid), None, "") for each in store.sentences(corpus.name) if each.provenance != CHECKED)


def _suggested(store: Store, corpus: Corpus, settings: Settings) -> Iterable[Item]:
    found = store.suggest(corpus.name, loaded(store, pinned(store, str(settings.model))), limit=MOST_SUGGESTED)
    for each in found:
        reason = f"The model is least sure of {each.reason}" if each.predicate else "The model finds no predicate"
        yield Item(str(each.uid), each.predicate, reason, _least_sure_word(each))


def _least_sure_word(suggestion: Suggestion) -> int | None:
    """Return the word of the answer that the suggestion's reason names: its predicate, or the head of an argument."""
    answers = [
        (probability, token)
        for each in suggestion.labelled.predicates
        if each.token == suggestion.predicate
        for probability, token in [(each.probability, each.token), *((a.probability, a.head) for a in each.arguments)]
        if probability is not None
    ]
    return min(answers)[1] if answers else None


def _suspects(store: Store, corpus: Corpus, settings: Settings) -> Iterable[Item]:
    if settings.run not in (row.run for row in runs_on(store, corpus)):
        raise SrldbError(f"There is no run {settings.run} on the corpus '{corpus.history}'.")
    for row in store.sql((files(__package__) / "suspects.sql").read_text("utf-8"), [settings.run]):
        subject = f"“{row.arg_form}”" if row.arg_form else "The predicate"
        sureness = "and is sure of the rest" if row.kind == "missed" else f"({row.probability:.0%})"
        reason = f"{subject} has {row.gold or 'no label'}, but the model gives {row.predicted or 'none'} {sureness}"
        yield Item(row.uid, row.predicate, reason, row.argument, row.sentence)


def _disagreements(store: Store, corpus: Corpus, settings: Settings) -> Iterable[Item]:
    for each in store.agree(corpus.name, str(settings.other)).disagreements:
        reason = f"“{each.text}”: {each.first or 'nothing'} here, and {each.second or 'nothing'} there"
        yield Item(str(each.uid), each.predicate, reason, each.argument, each.other_sentence)


def _found(store: Store, corpus: Corpus, settings: Settings) -> Iterable[Item]:
    found = store.search(
        corpus.name,
        word=settings.word,
        lemma=settings.lemma,
        roleset=settings.roleset,
        label=settings.label,
        unchecked=bool(settings.unchecked),
    )
    return (Item(hit.uid, hit.predicate, f"Found “{hit.match}”", hit.first) for hit in found.hits)


def runs_on(store: Store, corpus: Corpus) -> Result:
    """Return the runs on any revision of a corpus, with the newest first."""
    query = """SELECT run, model, version, revision FROM runs
        WHERE corpus IN ($1, concat($1, ':', revision)) ORDER BY run DESC"""
    return store.sql(query, [corpus.history])


_FINDERS: dict[Kind, Callable[[Store, Corpus, Settings], Iterable[Item]]] = {
    "unchecked": _unchecked,
    "suggest": _suggested,
    "suspects": _suspects,
    "disagreements": _disagreements,
    "search": _found,
}
