"""The editor's page, and the JSON that its script reads. static/editor.js does the editing, and drafts.py saves it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from ...api.store import Store
from ...corpus.drafts import Draft, propositions_of, state_of
from ...corpus.provenance import model_of
from ...corpus.sentence import Sentence
from ...corpus.spans import Tree
from ...corpus.surface import Surface
from ...store.corpora import Corpus
from .choices import Choices, lemmas_of
from .context import Context
from .corpora import require_sentence, sentence_of
from .proposals import Proposal, Proposer
from .queues import Chosen, Item, Settings, members_of, queue_of
from .stored_models import loaded, pinned, references, stored_models
from .urls import url

router = APIRouter()

NO_MODEL = "-"  # in place of a model's reference: show no proposals
_QUEUE_WAIT = 0.1  # seconds; after that the sentence is shown, and its place in the queue follows
_MOST_ANCESTORS = 1_500  # in a sentence, so that a very long one has fewer for each token


@router.get("/corpora/{corpus:name}/edit/{number:int}")
def editor(context: Context, corpus: str, number: int, settings: Chosen) -> Response:
    record = context.store.corpus(corpus)
    require_sentence(record, number)
    if record.superseded:
        uid = str(sentence_of(context.store, record, number).uid)
        if not (member := members_of(context.store, context.store.corpus(record.history)).get(uid)):
            raise HTTPException(404, f"The newest revision of '{record.history}' no longer has this sentence.")
        return RedirectResponse(editor_url(record, member.number, settings), 303)
    models = stored_models(context.store)
    # The newest version of the model that labelled the corpus has learnt from the corrections so far.
    default = models.get((record.labelled_by or "").rpartition(":")[0])
    if (wanted := settings.proposer or settings.model) and wanted != NO_MODEL:
        model = pinned(context.store, wanted).reference
    else:
        model = default.reference if default and not (wanted or settings.run or settings.other) else ""
    choices = Choices.of(context.store, record, settings.lexicon)
    values = {"settings": settings, "model": model, "models": references(models), "choices": choices}
    return context.render("editor.html", corpus=record, number=number, no_model=NO_MODEL, **values)


@router.get("/corpora/{corpus:name}/edit/{number:int}/state")
def state(context: Context, corpus: str, number: int, settings: Chosen) -> Response:
    store = context.store
    record = store.corpus(corpus)
    sentence, drafts = sentence_of(store, record, number), store.drafts(record.history)
    choices = Choices.of(store, record, settings.lexicon)
    drafted = [each for draft in drafts for each in draft.propositions]
    senses = choices.senses_by_token(sentence, {each.sense: None for each in drafted if each.sense})
    own = [each for each in drafts if each.uid == sentence.uid]
    used = [each.sense for each in sentence.predicates] + [each.sense for draft in own for each in draft.propositions]
    bounds = Surface.of(sentence).bounds
    return as_json(
        versions_of(sentence, own)
        | {
            "number": number,
            "uid": sentence.uid,
            "words": sentence.forms,
            "spaces": [after[0] != before[1] for before, after in pairwise(bounds)],
            "lemmas": lemmas_of(sentence),
            **_phrases(sentence),
            "labels": choices.labels(argument.label for each in drafted for argument in each.arguments),
            "senses": senses,
            "rolesets": choices.described([*used, *(sense for each in senses for sense in each)]),
            "drafted": list({each.uid for each in drafts}),
            "place": _place(store, record, sentence, number, settings),
        }
    )


@router.get("/corpora/{corpus:name}/edit/{number:int}/proposal")
def proposal(
    context: Context, corpus: str, number: int, settings: Chosen, marked: Annotated[list[int] | None, Query()] = None
) -> Response:
    """Answer with the labels of `proposer`, or else with those that the queue compares the sentence with."""
    store = context.store
    record = store.corpus(corpus)
    sentence, choices = sentence_of(store, record, number), Choices.of(store, record, settings.lexicon)
    proposer, found = Proposer(sentence, choices.spelling), None
    if settings.proposer and settings.proposer != NO_MODEL:
        tokens = [each for each in marked or () if 1 <= each <= len(sentence)]
        found = proposer.by_model(loaded(store, pinned(store, settings.proposer)), tokens)
    elif settings.kind and (queue := queue_of(store, record, settings, None)) and sentence.uid in queue.positions:
        found = _counterpart(store, proposer, settings, queue.items[queue.positions[str(sentence.uid)]])
    senses = [each.sense for each in found.propositions] if found else []
    return as_json({"proposal": found, "rolesets": choices.described(senses)})


@router.get("/corpora/{corpus:name}/rolesets")
def rolesets(context: Context, corpus: str, start: str, lexicon: str | None = None) -> Response:
    choices = Choices.of(context.store, context.store.corpus(corpus), lexicon)
    return as_json(list(choices.described(choices.search(start)).values()))


def editor_url(corpus: Corpus, number: int, settings: Settings) -> str:
    return url("corpora", corpus.history, "edit", number, **settings.as_query())


def as_json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def versions_of(stored: Sentence, drafts: Iterable[Draft]) -> dict[str, Any]:
    """Return the labels that the store has for a sentence: those of its corpus, and its drafts."""
    version = {"base": state_of(stored), "words": stored.forms, "propositions": propositions_of(stored)}
    return {
        "stored": version | {"provenance": stored.provenance, "model": model_of(stored.provenance)},
        "drafts": drafts,
    }


def _counterpart(store: Store, proposer: Proposer, settings: Settings, item: Item) -> Proposal | None:
    if not item.counterpart:
        return None
    if settings.kind == "suspects" and settings.run:
        ((name,),) = store.sql("SELECT corpus FROM runs WHERE run = ?", [settings.run])
        proposer.require_same_words(next(store.sentences(name, [item.counterpart])))
        return proposer.by_run(store, settings.run, item.counterpart)
    other = next(store.sentences(str(settings.other), [item.counterpart]))
    proposer.require_same_words(other)
    return proposer.by_corpus(str(settings.other), other)


def _phrases(sentence: Sentence) -> dict[str, Any]:
    """Return the tree's heads, and the phrase that each token heads as an argument.

    That depends on the predicate only for the predicate's ancestors, whose phrases are in `above` for each token.
    """
    layer = sentence.layer(sentence.default_layer)
    if not layer.has_tree:
        return {"heads": None, "phrases": None, "above": None}
    tree, tokens = Tree.of(sentence, sentence.default_layer), range(1, len(sentence) + 1)

    def phrase(predicate: int, head: int) -> tuple[int, int]:
        return tree.spans_of(predicate, [head])[head]

    def above(token: int) -> dict[int, tuple[int, int]]:
        found, head = dict[int, tuple[int, int]](), layer.head[token - 1]
        while head and len(found) < _MOST_ANCESTORS // len(tokens):
            found[head], head = phrase(token, head), layer.head[head - 1]
        return found

    return {"heads": layer.head, "phrases": [phrase(0, each) for each in tokens], "above": list(map(above, tokens))}


def _place(store: Store, corpus: Corpus, sentence: Sentence, number: int, settings: Settings) -> dict[str, Any] | None:
    """Return the sentence's position, with the numbers of its neighbours, or None if the queue is not ready."""
    if not settings.kind:
        neighbours = {"previous": number - 1 or None, "next": number + 1 if number < corpus.sentences else None}
        return {"position": number, "total": corpus.sentences, **neighbours}
    if not (queue := queue_of(store, corpus, settings, _QUEUE_WAIT)):
        return None
    members, at = members_of(store, corpus), queue.positions.get(str(sentence.uid), -1)

    def first(items: Iterable[Item]) -> int | None:
        return next((members[each.uid].number for each in items if each.uid in members), None)

    neighbours = {"previous": first(reversed(queue.items[: max(at, 0)])), "next": first(queue.items[at + 1 :])}
    item = queue.items[at]._asdict() if at >= 0 else {}
    return {"position": at + 1, "total": len(queue.items), **neighbours, **item}
