"""The commands for revisions: `corpus history|diff|revert`."""

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from srldb._util.plurals import count_of

from .common import Author, Db, Json, Message, OnlyCorpus, open_store
from .corpus import show_corpora
from .printing import show, show_json, show_records

if TYPE_CHECKING:
    from srldb.store.edits import Edit


def history(corpus: OnlyCorpus = None, json: Json = False, db: Db = None) -> None:
    """List the revisions of a corpus, with the models and runs that used each."""
    records = open_store(db).corpus_history(corpus).dicts()
    if json:
        show_json(records)
        return
    shown = [each | {"edited": each["edited_sentences"] or None} for each in records]
    optional = [name for name in ("edited", "models", "runs") if any(each.get(name) for each in shown)]
    show_records(shown, ["revision", "created_at", "author", "sentences", "checked", *optional, "message"])


def diff(
    first: Annotated[str, Argument(help="The earlier corpus or revision, such as mine:2.")],
    second: Annotated[
        str | None, Argument(help="The later one. Without it, FIRST is compared with the revision before it.")
    ] = None,
    limit: Annotated[int, Option(min=0, help="How many sentences to show. --json gives them all.")] = 50,
    json: Json = False,
    db: Db = None,
) -> None:
    """Show what changed between two revisions or corpora, by sentence and proposition."""
    store = open_store(db)
    found = store.diff_corpora(first, second)
    if json:
        show_json(found.as_dict())
        return
    groups = [
        list(group) for _, group in groupby(found.edits, lambda edit: (edit.uid, edit.kind == "sentence_removed"))
    ]
    numbers = [group[0].sentence for group in groups[:limit] if group[0].kind != "sentence_removed"]
    sentences = dict(zip(numbers, store.sentences(found.after, numbers), strict=True))
    for group in groups[:limit]:
        edit = group[0]
        sentence = None if edit.kind == "sentence_removed" else sentences[edit.sentence]
        show(f"{edit.sentence}. {' '.join((sentence.text if sentence else edit.text or '').split())}")
        for token, edits in groupby(group, lambda each: each.predicate):
            form = sentence.forms[token - 1] if sentence and token and token <= len(sentence) else ""
            subject = f"{form}@{token}: " if token else ""
            show(f"    {subject}{'; '.join(map(_described, edits))}")
    if len(groups) > limit:
        show(f"... and {len(groups) - limit:,} more, which --limit or --json shows.")
    counts = Counter(edit.kind.replace("_", " ") for edit in found.edits).most_common()
    summary = f"{count_of(len(groups), 'sentence')} ({', '.join(f'{kind} {count:,}' for kind, count in counts)})"
    show(f"From {found.before} to {found.after}, {summary if groups else 'nothing'} changed.")


def _described(edit: "Edit") -> str:
    subject, _, verb = edit.kind.partition("_")
    phrase = f" [{edit.text}]" if edit.argument else ""
    if subject == "sentence":
        return verb
    if verb:
        value = edit.after or edit.before or ""
        return f"{verb} {value}{phrase}" if subject == "argument" else f"{verb} predicate {value}".rstrip()
    if subject in ("syntax", "comments"):
        return f"{subject} changed"
    return (
        f"words were: {edit.before}"
        if subject == "words"
        else f"{subject} {edit.before or '_'} -> {edit.after or '_'}{phrase}"
    )


def revert(
    revision: Annotated[str, Argument(help="The revision to go back to, such as mine:2.")],
    message: Message = None,
    author: Author = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store an earlier revision again as the newest. The revisions between them are kept."""
    show_corpora([open_store(db).revert_corpus(revision, message=message, author=author)], json)
