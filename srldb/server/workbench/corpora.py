"""The list of corpora, a corpus's sentences, and its concordance. A corpus is `name` or `name:N`."""

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from ...api.store import Store
from ...corpus.sentence import Predicate, Sentence
from ...corpus.spans import with_phrases
from ...display.drawing import Lane, Role, draw
from ...store.corpora import Corpus
from .context import Context
from .paging import Page, PageNumber

router = APIRouter()

SENTENCES, HITS = 25, 50  # on a page


@router.get("/")
async def home() -> Response:
    return RedirectResponse("/corpora")


@router.get("/corpora")
def corpora(context: Context) -> Response:
    return context.render("corpora.html", corpora=[each for each in context.store.corpora() if not each.superseded])


@router.get("/corpora/{name:name}")
def sentences(context: Context, name: str, page: PageNumber = 1) -> Response:
    corpus = context.store.corpus(name)
    shown = Page(page, SENTENCES, corpus.sentences)
    numbers = range(shown.start + 1, shown.stop + 1)
    found = map(with_phrases, context.store.sentences(corpus.reference, numbers))
    return context.render("sentences.html", corpus=corpus, page=shown, sentences=zip(numbers, found, strict=True))


@router.get("/corpora/{name:name}/sentences/{number:int}")
def sentence(context: Context, name: str, number: int) -> Response:
    corpus = context.store.corpus(name)
    found = with_phrases(sentence_of(context.store, corpus, number))
    edits = context.store.sql(
        "FROM edits WHERE corpus = ? AND uid = ? AND revision <= ?", [corpus.history, found.uid, corpus.revision]
    )
    lanes = [_lane(found, each) for each in found.predicates]
    return context.render(
        "one_sentence.html",
        corpus=corpus,
        number=number,
        list_page=(number - 1) // SENTENCES + 1,
        sentence=found,
        drawing=Markup(draw(found.forms, found.layer(found.default_layer), lanes)),
        edits=edits,
    )


@router.get("/corpora/{name:name}/search")
def search(
    context: Context,
    name: str,
    word: str = "",
    lemma: str = "",
    roleset: str = "",
    label: str = "",
    unchecked: bool = False,
    page: PageNumber = 1,
) -> Response:
    corpus = context.store.corpus(name)
    terms = {"word": word.strip(), "lemma": lemma.strip(), "roleset": roleset.strip(), "label": label.strip()}
    values = {"corpus": corpus, "terms": terms, "unchecked": unchecked}
    if not any(terms.values()):
        labels = context.store.search(corpus.reference, label="*", unchecked=unchecked, limit=0).labels
        return context.render("search.html", **values, found=None, labels=labels)
    found = context.store.search(corpus.reference, **terms, unchecked=unchecked, limit=HITS, offset=(page - 1) * HITS)
    return context.render("search.html", **values, found=found, page=Page(page, HITS, found.total))


def require_sentence(corpus: Corpus, number: int) -> None:
    if not 1 <= number <= corpus.sentences:
        raise HTTPException(404, f"There is no sentence {number:,}: '{corpus.name}' has {corpus.sentences:,}.")


def sentence_of(store: Store, corpus: Corpus, number: int) -> Sentence:
    require_sentence(corpus, number)
    return next(store.sentences(corpus.reference, [number]))


def _lane(sentence: Sentence, predicate: Predicate) -> Lane:
    roles = [Role(predicate.token, predicate.sense or "predicate", "sense")]
    for argument in predicate.arguments:
        if argument.span and (sentence.has_gold_spans or sentence.learnt_spans):
            roles.append(Role(argument.span[0], argument.label, last=argument.span[1]))
        else:
            roles.append(Role(argument.head, argument.label))
    return Lane("", predicate.token, roles)
