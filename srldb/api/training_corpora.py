"""Reading the corpora of a training, and joining them into the one set of columns that a trainer gets."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, permutations

import numpy as np

from .._util.arrays import Ints, Mask, offsets_of
from .._util.errors import SrldbError
from .._util.plurals import count_of
from ..analysis.coverage import likely_unannotated
from ..analysis.units import lacks_heads
from ..corpus.columns import Semantics, Syntax
from ..corpus.provenance import CHECKED, UNLABELLED
from ..corpus.rules import is_bracketed
from ..corpus.sentence import LayerName, Parser
from ..corpus.splits import word_hashes
from ..formats.labels import AnySpelling, spelling_of, spelt
from ..models.description import CorpusUsed
from ..models.input_check import TAGSETS, tags_of
from ..scoring.protocol import restrict
from ..store.corpora import Corpus
from ..systems.protocol import Need
from ..systems.spelling import in_spelling
from ..systems.training import TrainingData
from .workspace import Workspace

log = logging.getLogger(__name__)

SEVERAL_LANGUAGES = "mul"  # the code of ISO 639-2
_SHARED = 0.5  # two corpora are in one scheme if the values that both have cover this share of either
# Where most arguments have no gold span, it takes this many spans to learn boundaries instead of following the rules.
# On English with gold trees, boundaries learnt from 30 spans are well below the rules, and from 120 a little above.
MIN_SPANS = 200


@dataclass(frozen=True)
class Usage:
    """The sentences of one training corpus: those that the model learnt from, by provenance, and the others."""

    corpus: str
    revision: int
    checked: int
    model_labelled: int
    unlabelled: int  # never learnt from
    left_out: int  # labelled, but excluded by --checked-only, the protocol, or a copy in another corpus

    def report(self) -> None:
        unused = {"unlabelled": self.unlabelled, "with labels": self.left_out}
        counts = " and ".join(f"{count:,} {kind}" for kind, count in unused.items() if count)
        log.info(
            "Learning from %s of %s:%d: %s checked, %s labelled by a model.%s",
            count_of(self.checked + self.model_labelled, "sentence"),
            self.corpus,
            self.revision,
            f"{self.checked:,}",
            f"{self.model_labelled:,}",
            f" Left out: {counts}." if counts else "",
        )


@dataclass(frozen=True)
class Part:
    """One training corpus. Its labels keep the corpus's own spelling."""

    corpus: Corpus
    layer: LayerName
    data: TrainingData
    checked: Mask
    with_spans: Mask  # the sentences that are annotated with spans throughout
    unlabelled: int

    @classmethod
    def of(
        cls, workspace: Workspace, corpus: Corpus, layer: LayerName, seed: int, *, checked_only: bool = False
    ) -> "Part":
        """Read a corpus. Its unlabelled sentences are left out, or they would teach that verbs are not predicates."""
        (syntax, gold), provenance = workspace.columns(corpus, layer), np.array(workspace.provenance(corpus), object)
        checked, labelled = provenance == CHECKED, provenance != UNLABELLED
        if is_bracketed(corpus.layout):
            syntax.require_words(f"The corpus '{corpus.name}'")
        if corpus.labelled_by and not checked_only:
            log.warning(
                "'%s' has the unchecked output of %s in %s: the model will learn its errors.",
                corpus.name,
                corpus.labelled_by,
                count_of(corpus.model_labelled, "sentence"),
            )
        wanted = checked if checked_only else labelled
        _warn_of_missing_predicates(corpus, likely_unannotated(syntax, gold, wanted))
        data = TrainingData.of(syntax, in_spelling(gold, spelling_of(gold.label)), seed).only(wanted)
        with_spans = np.zeros_like(checked) if gold.span is None else workspace.with_gold_spans(corpus)
        return cls(corpus, layer, data, checked, with_spans, int((~labelled).sum()))

    def only(self, sentences: Mask) -> "Part":
        return replace(self, data=self.data.only(sentences))

    @property
    def parser(self) -> Parser | None:
        return self.corpus.parser_of(self.layer)

    @property
    def spelling(self) -> AnySpelling | None:
        return spelling_of(self.data.corpus_gold.label)

    @property
    def used(self) -> CorpusUsed:
        corpus, sentences = self.corpus, int(self.data.sentences.sum())
        return CorpusUsed(corpus.fingerprint, corpus.language, self.layer, sentences, self.usage.model_labelled)

    @property
    def usage(self) -> Usage:
        corpus, used = self.corpus, self.data.sentences
        checked, by_model = int((used & self.checked).sum()), int((used & ~self.checked).sum())
        left_out = int((~used).sum()) - self.unlabelled
        return Usage(corpus.history, corpus.revision, checked, by_model, self.unlabelled, left_out)


def check_training_corpus(corpus: Corpus) -> None:
    corpus.require_semantics("learn from")
    if not corpus.arguments:
        raise SrldbError(f"The corpus '{corpus.name}' has predicates but no arguments to learn from.")


def check_together(corpora: Sequence[Corpus]) -> None:
    """Refuse corpora that one model cannot learn from at once."""
    if not corpora:
        raise SrldbError("Name at least one corpus to train on.")
    for first, second in combinations(corpora, 2):
        if first.id == second.id:
            raise SrldbError(f"The corpus '{first.name}' is named twice. Name each training corpus once.")
        if first.has_trees != second.has_trees:
            with_trees, without = (first, second) if first.has_trees else (second, first)
            raise SrldbError(
                f"'{with_trees.name}' has dependency trees and '{without.name}' has none, so one training cannot take "
                f"both. Give '{without.name}' a parser's trees with `srldb annotate`, or train an encoder on "
                f"'{with_trees.name}' and go on with `srldb train {without.name} --from MODEL`."
            )
        if lacks_heads(first) != lacks_heads(second):
            spans, heads = (first, second) if lacks_heads(first) else (second, first)
            raise SrldbError(
                f"'{spans.name}' marks only the spans of arguments and '{heads.name}' only their heads, and neither "
                "has the trees that lead from one to the other. Give both a parser's trees with `srldb annotate`."
            )


def language_of(corpora: Sequence[Corpus]) -> str | None:
    """Return the language of all the corpora, `mul` if they have several, or None if that is not known."""
    languages = {each.language for each in corpora}
    if len(languages - {None}) > 1:
        return SEVERAL_LANGUAGES
    return languages.pop() if len(languages) == 1 else None


def _warn_of_missing_predicates(corpus: Corpus, suspects: Mask) -> None:
    if suspects.any():
        log.warning(
            "In '%s', %d sentences have no predicate though their words suggest one (the first is sentence %d). "
            "If they were never annotated, they will teach the model to miss predicates. Leave them out with "
            "`srldb corpus subset`, for instance with --where 'predicates > 0'.",
            corpus.name,
            suspects.sum(),
            suspects.argmax() + 1,
        )


def under_protocol(data: TrainingData, corpus: Corpus) -> TrainingData:
    gold, sentences = restrict(data.syntax, data.corpus_gold, f"'{corpus.name}'")
    return replace(data, corpus_gold=gold).only(sentences)


def without_repeats(parts: Sequence[Part]) -> list[Part]:
    """Where several corpora have a sentence with the same words and tree, keep it only in the last of them.

    A checked copy is preferred to a model's labels, whatever their order.
    The copies would count double if they agree, and if one is a correction of the other they contradict each other.
    The same words with another tree are another example, such as a parser's output beside the gold tree.
    """
    if len(parts) == 1:
        return list(parts)
    keys, kept = [_keys(each.data.syntax) for each in parts], list(parts)
    for (at, part), (other_at, other) in permutations(enumerate(parts), 2):
        has_copy, has_checked_copy = (
            np.isin(keys[at], keys[other_at][other.data.sentences & among]) for among in (True, other.checked)
        )
        gives_way = (has_checked_copy | has_copy & ~part.checked) if at < other_at else has_checked_copy & ~part.checked
        if (repeated := kept[at].data.sentences & gives_way).any():
            kept[at] = kept[at].only(~repeated)
            log.info(
                "Left out of '%s': %s that '%s' also has. Checked labels are preferred, and then those of the corpus "
                "named later.",
                part.corpus.name,
                count_of(int(repeated.sum()), "sentence"),
                other.corpus.name,
            )
    return kept


def _keys(syntax: Syntax) -> Ints:
    """Return a hash of each sentence's words and tree."""
    columns = (syntax.words[name].to_pylist() for name in ("form", "head", "deprel"))
    words = [f"{form} {head} {deprel}" for form, head, deprel in zip(*columns, strict=True)]
    return word_hashes(words[start:end] for start, end in pairwise(syntax.starts.tolist()))


def joined(parts: Sequence[Part], spelling: AnySpelling | None) -> TrainingData:
    """Return the corpora one after another, with PropBank's labels in one spelling."""
    each_data = [part.data for part in parts]
    syntax = Syntax.concatenate([each.syntax for each in each_data])
    golds = [in_spelling(_without_stray_spans(part), spelling) for part in parts]
    if any(gold.span is not None for gold in golds):
        golds = [
            replace(gold, span=np.zeros((len(gold.label), 2), np.int64)) if gold.span is None else gold
            for gold in golds
        ]
    starts = offsets_of(np.array([len(each.syntax) for each in each_data])).tolist()
    return TrainingData(
        syntax,
        Semantics.concatenate([gold.shifted(start) for gold, start in zip(golds, starts, strict=False)]),
        np.concatenate([each.sentences for each in each_data]),
        np.concatenate([each.draws for each in each_data]),
        None,
    )


def _without_stray_spans(part: Part) -> Semantics:
    """In a corpus of heads, a correction adds a span only where the rules fail, so such spans are no fair sample."""
    gold = part.data.corpus_gold
    if gold.span is None or gold.span.any(axis=1).mean() >= 0.5:
        return gold
    span = gold.span * part.with_spans[part.data.syntax.sentence[gold.argument], None]
    return replace(gold, span=span if span.any() else None)


def without_scarce_spans(data: TrainingData) -> TrainingData:
    """Remove the gold spans if few arguments have one: the rules do better than boundaries learnt from so few."""
    if data.gold.span is None:
        return data
    spans, arguments = int(data.gold.span.any(axis=1).sum()), len(data.gold.label)
    if spans >= min(MIN_SPANS, arguments / 2):
        return data
    log.info(
        "Only %s of %s have a gold span, so the model's phrases will follow from the tree by rules. Learning "
        "boundaries takes %d spans, or spans on half of the arguments.",
        f"{spans:,}",
        count_of(arguments, "argument"),
        MIN_SPANS,
    )
    return replace(data, corpus_gold=replace(data.corpus_gold, span=None))


def warn_of_other_schemes(parts: Sequence[Part], needs: frozenset[Need]) -> None:
    """Warn of each corpus whose roles, relations or tags are mostly not those of the first corpus."""
    if len(parts) == 1:
        return
    first, *others = parts
    expected = _values(first, needs)
    for other in others:
        for kind, values in _values(other, needs).items():
            both = values.keys() & expected[kind].keys()
            if all(sum(each[name] for name in both) < _SHARED * each.total() for each in (values, expected[kind])):
                examples = (
                    ", ".join([name for name, _ in each.most_common() if name not in both][:3])
                    for each in (expected[kind], values)
                )
                log.warning(
                    "'%s' and '%s' have different %s (%s against %s), so %s.",
                    first.corpus.name,
                    other.corpus.name,
                    kind,
                    *examples,
                    "the model will give labels of both kinds. `srldb corpus merge --map` can rename them"
                    if kind == "roles"
                    else "less of what the model learns from one will help with the other",
                )
    parsers = [*dict.fromkeys(each.parser.name for each in parts if each.parser)]
    if len(parsers) > 1 and "trees" in needs:
        log.warning(
            "The corpora were parsed by different spaCy pipelines: %s. The model will parse raw text with the first, "
            "unless --spacy names another.",
            ", ".join(parsers),
        )


def _values(part: Part, needs: frozenset[Need]) -> dict[str, Counter[str]]:
    tags = tags_of(part.data.syntax)
    values = {"roles": Counter(spelt(label, "long") for label in part.data.corpus_gold.label)}
    names = ["pos", "deprel"] if "tags" in needs else ["deprel"]
    return values | {TAGSETS[name]: Counter(tags[name]) for name in names}
