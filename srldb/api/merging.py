"""Making one corpus from several, which may differ in their formats and in how they spell labels."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain

from .._util.errors import SrldbError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..corpus.changes import label_changes
from ..corpus.edits import checked
from ..corpus.rules import is_bracketed
from ..corpus.sentence import Sentence
from ..formats.conll2012 import PROPBANK
from ..formats.detection import LAYOUTS
from ..formats.jsonl import JSONL
from ..formats.label_map import read_label_map, relabelled
from ..formats.layout import Layout
from ..formats.losses import Losses
from ..formats.up1 import UP1_ENGLISH
from ..formats.up2 import UP2_MERGED
from ..store.corpora import Corpus, check_name
from ..store.notes import Note
from ..store.staging import converted
from . import corpora
from .workspace import Workspace

log = logging.getLogger(__name__)


def merge(
    workspace: Workspace,
    sources: Sequence[str],
    name: str,
    names: PathLike | Mapping[str, str] | None,
    note: Note,
    *,
    replace: bool,
) -> Corpus:
    sources = [sources] if isinstance(sources, str) else sources
    mapping = names if names is None or isinstance(names, Mapping) else read_label_map(names)
    if len(sources) < (1 if mapping else 2):
        raise SrldbError("Name two or more corpora to merge, or one whose labels to rename with --map.")
    check_name(name)
    records = [workspace.corpus(each) for each in sources]
    parts = [list(workspace.sentences(each.reference)) for each in records]
    _require_same_syntax(sources, [each[0] for each in parts])
    parts = relabelled(parts, mapping)
    sentences = _in_one_layout([checked(each) for each in chain(*parts)])
    languages = {each.language for each in records}
    language = languages.pop() if len(languages) == 1 else None
    note = note.or_else(f"Merge {', '.join(each.reference for each in records)}" + " with a map" * bool(mapping))
    merged = corpora.add(workspace, sentences, name, language=language, replace=replace, **asdict(note))
    _warn_of_repeats(name, parts)
    return merged


def _require_same_syntax(sources: Sequence[str], firsts: Sequence[Sentence]) -> None:
    def syntax(sentence: Sentence) -> str:
        if sentence.parser:
            return f"the trees of {sentence.parser}" + " beside gold ones" * sentence.gold.has_tree
        return "trees from its file" if sentence.written_layer.has_tree else "no trees"

    for source, sentence in zip(sources, firsts, strict=True):
        if syntax(sentence) != syntax(firsts[0]):
            raise SrldbError(
                f"'{sources[0]}' has {syntax(firsts[0])} and '{source}' has {syntax(sentence)}, but a corpus has one "
                "source of syntax. You can train on both without merging them."
            )


def _in_one_layout(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    layouts = {LAYOUTS[name] for name in {each.layout for each in sentences}}
    if len(layouts) == 1:
        return sentences
    layout, losses = _widest(layouts, has_trees=sentences[0].gold.has_tree), Losses()
    fitted = [losses.fitted(_with_joined_spans(each, layout), layout) for each in sentences]
    losses.warn(layout)
    return [converted(each, layout) for each in fitted]


def _widest(layouts: set[Layout], *, has_trees: bool) -> Layout:
    """Return the layout that holds most of what these do."""
    if any(each.format in ("jsonl", "brat") for each in layouts):
        return JSONL
    if all(is_bracketed(each.name) for each in layouts) and not has_trees:
        return PROPBANK
    return UP2_MERGED if any(each.format == "up2" for each in layouts) else UP1_ENGLISH


def _with_joined_spans(sentence: Sentence, layout: Layout) -> Sentence:
    """Have the store keep the spans and extents of brackets beside the head labels, as `import --spans` does."""
    if is_bracketed(sentence.layout) and layout in (UP1_ENGLISH, UP2_MERGED) and sentence.has_gold_spans:
        return replace(sentence, joined_spans=True)
    return sentence


def _warn_of_repeats(name: str, parts: Iterable[Sequence[Sentence]]) -> None:
    """Warn of the sentences whose words an earlier corpus has too."""
    earlier: dict[tuple[str, ...], list[tuple[int, Sentence]]] = {}
    repeats, conflicts, start = [], [], 1
    for part in parts:
        for number, sentence in enumerate(part, start):
            if same := earlier.get(tuple(sentence.forms)):
                repeats.append((same[0][0], number))
                if sentence.annotated and all(each.annotated and label_changes(each, sentence) for _, each in same):
                    conflicts.append(repeats[-1])
        for number, sentence in enumerate(part, start):
            earlier.setdefault(tuple(sentence.forms), []).append((number, sentence))
        start += len(part)
    if repeats:
        log.warning(
            "More than one of the corpora has %s, %s of them with different labels, such as sentences %d and %d of "
            "'%s'. Each copy was kept: `srldb corpus check` lists them.",
            count_of(len(repeats), "sentence"),
            f"{len(conflicts):,}",
            *(conflicts or repeats)[0],
            name,
        )
