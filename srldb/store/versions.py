"""Making the next version of a stored sentence from a correction, which may be in a format that holds less."""

from dataclasses import replace

from .._util.errors import SrldbError
from ..corpus.edits import checked
from ..corpus.provenance import CHECKED, model_of
from ..corpus.sentence import Layer, Sentence
from ..formats.corrections import as_checked, corrected, has_only_labels
from ..formats.detection import LAYOUTS
from ..formats.labels import AnySpelling, with_spelling
from ..formats.lines import layout_for, with_semantics
from ..formats.reader import reread
from .staging import content_of


def new_version(old: Sentence | None, given: Sentence, spelling: AnySpelling | None, *, mark_checked: bool) -> Sentence:
    """Return what to store for `given`, with its provenance. That is `old` itself if there is nothing to change.

    Labels that `old` does not have take the corpus's `spelling`.
    """
    if spelling:
        known = {each.label for predicate in (old.predicates if old else ()) for each in predicate.arguments}
        given = with_spelling(given, spelling, keep=known)
    is_model_output = model_of(given.provenance) and not (old and given.from_store and _may_be_edited(old, given))
    if not old or (is_model_output and (given.layout, given.parser) == (old.layout, old.parser)):
        new = given
    else:
        new = _merged(old, _as_meant(old, given))
    if new is old and (not mark_checked or new.provenance == CHECKED):
        return new
    if not mark_checked and (is_model_output or not new.annotated):
        return replace(new, provenance=given.provenance)
    return replace(as_checked(new), provenance=CHECKED)


def as_addition(given: Sentence, like: Sentence) -> Sentence:
    """Return a sentence that corrects none, as it is added to the corpus that has the sentence `like`."""
    if has_only_labels(given) and has_only_labels(like):
        return replace(given, layout=like.layout)
    if has_only_labels(given):
        cause = f"{given.layout} cannot add one to a corpus that has tags or trees"
    elif with_semantics(layout_for(given)).format != with_semantics(layout_for(like)).format:
        cause = f"{LAYOUTS[given.layout].format} cannot add one to a corpus in {LAYOUTS[like.layout].format}"
    elif like.parser and not given.parser:
        cause = f"a file cannot add one to a corpus that has the trees of {like.parser}"
    else:
        return given
    raise SrldbError(
        f"{given.place}: no sentence of the corpus has its uid or sent_id, and {cause}. Check its id and its words, or "
        "import new sentences separately."
    )


def _may_be_edited(old: Sentence, given: Sentence) -> bool:
    """Tell a person's edit of a stored sentence from a model's labels that were only copied from another corpus."""
    return given.source is None or given.provenance == old.provenance


def _as_meant(old: Sentence, given: Sentence) -> Sentence:
    """Return a sentence of a file with what only the corpus can tell about it."""
    if not given.origin or given.source is None:
        return given
    # These two layouts have just CoNLL-U's columns once the last predicate is removed.
    fits = old.layout == "fipb" or (old.layout == "up1-other" and not any((*given.deps, *given.misc)))
    if given.layout == "conllu" and old.predicates and fits:
        given = replace(reread(given.source, old.layout), origin=given.origin)
    if old.sent_id and not given.comments:  # a tool dropped them, since nobody means to lose the id
        given = checked(replace(given, comments=old.comments))
    return given


def _merged(old: Sentence, given: Sentence) -> Sentence:
    if given.layout == old.layout:
        is_read_otherwise = old.as_read and old.as_read.reading == "0.1" and given.origin
        if is_read_otherwise and given.source == old.source and given.joined_spans is None:
            return old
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
