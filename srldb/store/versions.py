"""Making the next version of a stored sentence from a correction, which may be in a format that holds less."""

from dataclasses import replace

from .._util.errors import SrldbError
from ..corpus.provenance import CHECKED, model_of
from ..corpus.sentence import Layer, Sentence
from ..formats.corrections import as_checked, corrected, has_only_labels
from ..formats.detection import LAYOUTS
from ..formats.labels import AnySpelling, with_spelling
from ..formats.lines import with_semantics
from .staging import content_of


def new_version(old: Sentence | None, given: Sentence, spelling: AnySpelling | None, *, mark_checked: bool) -> Sentence:
    """Return what to store for `given`, with its provenance. That is `old` itself if there is nothing to change.

    Labels that `old` does not have take the corpus's `spelling`.
    """
    if spelling:
        known = {each.label for predicate in (old.predicates if old else ()) for each in predicate.arguments}
        given = with_spelling(given, spelling, keep=known)
    is_model_output = model_of(given.provenance) and not (old and given.from_store)
    if not old or (is_model_output and (given.layout, given.parser) == (old.layout, old.parser)):
        new = given
    else:
        new = _merged(old, given)
    if new is old and (not mark_checked or new.provenance == CHECKED):
        return new
    if not mark_checked and (is_model_output or not new.annotated):
        return replace(new, provenance=given.provenance)
    return replace(as_checked(new), provenance=CHECKED)


def as_addition(given: Sentence, like: Sentence) -> Sentence:
    """Return a sentence that corrects none, as it is added to the corpus that has the sentence `like`."""
    if not has_only_labels(given):
        return given
    if not has_only_labels(like):
        raise SrldbError(
            f"{given.place}: no sentence of the corpus has its uid or sent_id, and {given.layout} cannot add one to a "
            "corpus that has tags or trees. Check its name, or import new sentences separately."
        )
    return replace(given, layout=like.layout)


def _merged(old: Sentence, given: Sentence) -> Sentence:
    if given.layout == old.layout:
        if list(given.forms) != list(old.forms):
            return _reworded(old, given)
        if given.source is not None and not has_only_labels(given) and not _has_more_than_its_lines(old):
            layout = LAYOUTS[old.layout]
            is_same = (content_of(old, layout), old.annotated) == (content_of(given, layout), given.annotated)
            return old if is_same else given
    return corrected(_with_syntax_of(old, given) if len(old) == len(given) else old, given)


def _has_more_than_its_lines(sentence: Sentence) -> bool:
    """Return whether the store has something that an export in the corpus's own format lacks."""
    return bool(sentence.parser or sentence.learnt_spans or sentence.joined_spans is not None)


def _reworded(old: Sentence, given: Sentence) -> Sentence:
    if old.parser and old.predicted.has_tree and not given.predicted.has_tree:
        raise SrldbError(
            f"{given.place}: its words changed, so the syntax that {old.parser} gave it no longer fits. Correct the "
            "corpus that this one was made from, and run `srldb annotate` again."
        )
    return replace(given, parser=old.parser)


def _with_syntax_of(old: Sentence, given: Sentence) -> Sentence:
    """Return `old` with any edits that `given` makes to its syntax and comments."""
    if has_only_labels(given):
        return old
    if with_semantics(LAYOUTS[given.layout]) is not with_semantics(LAYOUTS[old.layout]):
        if given.written_layer.has_tree and _tree(given.written_layer) not in (_tree(old.gold), _tree(old.predicted)):
            raise SrldbError(
                f"{given.place}: its tree differs from the corpus's, and a correction in another format than the "
                f"corpus's can change only labels. Export the corpus as {LAYOUTS[old.layout].format}, and edit that."
            )
        return old
    # A file holds a parser's layer only in part, or not at all.
    is_parsed = old.parser and not given.parser
    keeps_layer = is_parsed and (not given.predicted.has_tree or _tree(given.predicted) == _tree(old.predicted))
    edited = replace(
        old,
        gold=given.gold,
        predicted=old.predicted if keeps_layer else given.predicted,
        deps=given.deps,
        misc=given.misc,
        nodes=given.nodes,
        comments=given.comments,
        declared=given.declared,
    )
    layout = LAYOUTS[old.layout]
    return old if content_of(edited, layout) == content_of(old, layout) else edited


def _tree(layer: Layer) -> list[tuple[int | None, str | None]]:
    return list(zip(layer.head, layer.deprel, strict=True))
