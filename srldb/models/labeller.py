"""Converts sentences into batches for a system, and the system's output back into labelled sentences."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._util.arrays import Ints
from .._util.errors import SrldbError
from ..corpus.batch import Batch
from ..corpus.columns import Semantics, Syntax, in_batches
from ..corpus.completion import completed
from ..corpus.edits import checked
from ..corpus.provenance import from_model
from ..corpus.rules import is_bracketed
from ..corpus.sentence import LayerName, Parser, Predicate, Sentence
from ..corpus.spans import phrased
from ..corpus.verbs import verbs_in
from ..systems.protocol import Decoding, Labelling, Product, System
from ..systems.spelling import respelt_labelling
from ..text.installed import remedy
from .description import Description
from .input_check import InputCheck, Tags, tags_of
from .request import Request

log = logging.getLogger(__name__)

_UNSUPPORTED_MESSAGES: dict[Product, str] = {
    "predicates": "cannot find predicates. Mark them in the input, and give --predicates given",
    "pool": "has no pool of propositions, so it has no oracle and no pool to store",
}


@dataclass(frozen=True)
class Labeller:
    system: System
    description: Description
    reference: str  # identifies the model in messages

    @property
    def needs_trees(self) -> bool:
        return "trees" in self.system.needs

    def input_check(self) -> InputCheck:
        description = self.description
        return InputCheck(
            self.reference,
            description.tagsets,
            description.columns,
            description.parser,
            has_own_trees="trees" in self.system.gives,
        )

    def warn_of_protocol(self) -> None:
        if protocol := self.description.protocol:
            log.warning("%s learnt under the %s protocol: verbs and numbered roles only.", self.reference, protocol)

    def warn_of_other_parser(self, given: Parser | None) -> None:
        """Warn if the input was parsed by a different spaCy pipeline than the training corpus was."""
        parser = self.description.parser
        if given and given != parser and self.needs_trees:
            log.warning(
                "%s learnt from the syntax of %s, and is given that of %s, so its output %s. %s",
                self.reference,
                parser or "its corpus",
                given,
                "may be worse" if parser and parser.name == given.name else "will be poor",
                remedy(given.name),
            )

    def stream(self, sentences: Iterable[Sentence], request: Request) -> Iterator[Sentence]:
        """Label sentences one batch at a time, and warn if the input does not suit the model."""
        self.warn_of_protocol()
        check, resolved, predicates = self.input_check(), None, 0
        for batch in in_batches(map(checked, sentences)):
            if not resolved and (first := next((each for each in batch if not each.fault), None)):
                resolved = request.resolved(first.layout, first.default_layer)
                if request.predicates == "auto":
                    resolved.announce()
            labelled, tags = self.label_sentences(batch, resolved or request)
            check.add(tags)
            predicates += sum(len(each.predicates) for each in labelled)
            yield from labelled
        if resolved and not predicates:
            resolved.warn_of_no_marks()

    def label_all(self, sentences: Sequence[Sentence], request: Request) -> list[Sentence]:
        """Label sentences that srldb has made from text or words, which need none of the checks of `stream`."""
        if sentences:
            self.warn_of_protocol()
        request = request.resolved("conllu", "gold")
        return [each for batch in in_batches(sentences) for each in self.label_sentences(batch, request)[0]]

    def label_sentences(
        self, given: Sequence[Sentence], request: Request, threads: int | None = None
    ) -> tuple[list[Sentence], Tags]:
        """Return the labelled sentences and their tag counts. Faulty sentences are returned unchanged.

        `request` must already have been resolved by `Request.resolved`.
        """
        if all(each.fault for each in given):
            return list(given), {}
        syntax, marked = self.syntax_and_marks(given, request)
        labelling = self.label_columns(syntax, marked, request, threads)
        return self.with_labels(given, syntax, labelling, request), tags_of(syntax)

    def syntax_and_marks(self, given: Sequence[Sentence], request: Request) -> tuple[Syntax, Ints]:
        """Return the syntax of the sentences that are not faulty, and the words that they mark as predicates."""
        assert request.layer
        sentences = [each for each in given if not each.fault]
        syntax = self._syntax(sentences, request.layer)
        starts = syntax.starts.tolist()
        marked = [start + each.token - 1 for start, s in zip(starts, sentences, strict=False) for each in s.predicates]
        return syntax, np.array(marked, dtype=np.int64)

    def label_columns(self, syntax: Syntax, marked: Ints, request: Request, threads: int | None) -> Labelling:
        """Label words that are given as columns. Of `request`, `with_labels` applies `verbs_only` and `phrases`."""
        if request.verbs_only:
            self._require_tags(syntax)
        found, completions, start = [], [], 0
        for batch in batches(syntax, marked, find=request.predicates == "find"):
            labelling = self.label_batch(batch, Decoding(request.reranker, threads=threads), request.labels)
            found.append(labelling.semantics.above(request.min_probability).shifted(start))
            completions += [labelling.syntax] if labelling.syntax else []
            start += len(batch.syntax)
        return Labelling(Semantics.concatenate(found), syntax=Syntax.concatenate(completions) if completions else None)

    def with_labels(
        self, given: Sequence[Sentence], syntax: Syntax, labelling: Labelling, request: Request
    ) -> list[Sentence]:
        """Return the sentences with the labelling of their `syntax_and_marks`."""
        assert request.layer
        sentences, find = [each for each in given if not each.fault], request.predicates == "find"
        results, learnt_spans = labelling.semantics.by_sentence(syntax), labelling.semantics.span is not None
        if labelling.syntax:
            sentences = list(completed(sentences, request.layer, labelling.syntax))
        if request.verbs_only:
            verbs = (verbs_in(each, request.layer) for each in sentences)
            results = [[p for p in found if p.token in kept] for found, kept in zip(results, verbs, strict=True)]
        if request.phrases:
            both = zip(sentences, results, strict=True)
            results = [
                phrased(each, self._with_role_descriptions(predicates), request.layer) for each, predicates in both
            ]
        # An unannotated sentence stays marked as such, unless the system searched it for predicates.
        labelled = (
            replace(
                each,
                predicates=predicates,
                source=None,
                unannotated=each.unannotated and not find,
                extents={},
                joined_spans=None,
                learnt_spans=learnt_spans,
                provenance=from_model(self.reference),
                from_store=False,
            )
            for each, predicates in zip(sentences, results, strict=True)
        )
        return [sentence if sentence.fault else next(labelled) for sentence in given]

    def label_batch(self, batch: Batch, decoding: Decoding, spelling: str | None = None) -> Labelling:
        """Label a batch, with the roles in this spelling or else in that of the first training corpus."""
        wanted: dict[Product, bool] = {
            "predicates": batch.predicates is None,
            "pool": decoding.oracle or decoding.keep_pool,
        }
        for output, is_wanted in wanted.items():
            if is_wanted and output not in self.system.gives:
                raise SrldbError(f"{self.reference} ({self.description.system}) {_UNSUPPORTED_MESSAGES[output]}.")
        labelling, spelling = self.system.label(batch, decoding), spelling or self.description.spelling
        return respelt_labelling(labelling, spelling) if spelling else labelling

    def _syntax(self, sentences: Sequence[Sentence], layer: LayerName) -> Syntax:
        for sentence in sentences if self.needs_trees else ():
            if not sentence.layer(layer).has_tree:
                raise SrldbError(f"{sentence.place}: {sentence.missing_tree(layer)}")
        syntax = Syntax.of(sentences, layer)
        if sentences and is_bracketed(sentences[0].layout):
            syntax.require_words(sentences[0].place)
        return syntax

    def _require_tags(self, syntax: Syntax) -> None:
        if "tags" not in self.system.gives and syntax.words["pos"].null_count == len(syntax):
            raise SrldbError(
                f"{self.reference} cannot tell which predicates are verbs: it predicts no POS tags, and the input has "
                "none. Give tagged input or, for text, a spaCy pipeline to tag it (--spacy)."
            )

    def _with_role_descriptions(self, predicates: list[Predicate]) -> list[Predicate]:
        if not self.description.roles:
            return predicates
        role = self.description.role
        return [
            each._replace(arguments=[a._replace(description=role(each.sense, a.label)) for a in each.arguments])
            for each in predicates
        ]


def batches(syntax: Syntax, marked: Ints, *, find: bool, gold: Semantics | None = None) -> Iterator[Batch]:
    """Yield batches of bounded size. With `find`, the system is not told which words are marked as predicates."""
    start = 0
    for part, predicates in syntax.batches(marked, finding=find):
        yield Batch(part, None if find else predicates, gold and gold.within(start, start + len(part)))
        start += len(part)
