"""Scoring models and other systems' output, and keeping the runs."""

import logging
from dataclasses import replace

import numpy as np

from ..analysis.output import Output
from ..corpus.columns import Semantics, Syntax
from ..corpus.reader import Paths, Reader
from ..corpus.sentence import Layer, LayerName, checked_layer
from ..corpus.splits import word_hashes
from ..corpus.table import token_on_cycle
from ..exceptions import SrldbError, UnknownNameError
from ..files import PathLike
from ..plurals import count_of
from ..scoring.label_sets import warn_of_other_labels
from ..scoring.protocol import numbered_roles, restrict
from ..scoring.scores import Scores, summarise
from ..scoring.sentences import lined_up, score_pairs
from ..store import corpora, runs
from ..store.corpora import Corpus
from ..store.query import Result
from ..store.runs import Run, Settings
from ..store.staging import Staged
from ..systems.model import Model
from ..systems.options import Decoding
from ..systems.scheme import tags_of
from .corpora import name_of
from .models import Models, Reference

log = logging.getLogger(__name__)

_MUCH_OVERLAP = 0.2  # short sentences such as "Thanks" recur in any two corpora


class Evaluation(Models):
    def evaluate(
        self,
        model: Reference,
        corpus: str,
        *,
        reranker: bool = True,
        oracle: bool = False,
        predicates: str = "given",
        gold_senses: bool = False,
        layer: str | None = None,
        store_pool: bool = False,
        protocol: str | None = None,
        expect_sha256: str | None = None,
    ) -> Run:
        """Label and score a corpus, and store the run with its predictions.

        A model that was trained under a protocol is scored under it.
        """
        if predicates not in ("given", "find"):
            raise UnknownNameError.among("way to get predicates", predicates, ["given", "find"])
        record = self.corpus(corpus)
        record.require_semantics("score against")
        layer = record.layer(layer)
        model = self.model(model, expect_sha256=expect_sha256)
        version = self._registry_row(model).get("version")
        syntax, gold = self._content(record, layer)
        protocol = protocol or model.system.options.protocol
        if protocol:
            if protocol != "tosik":
                raise UnknownNameError.among("protocol", protocol, ["tosik"])
            if predicates == "find":
                raise SrldbError("The tosik protocol gives the predicates, so they cannot be found.")
            gold, gold_senses = restrict(syntax, gold)[0], True
        model.check_parser(record.parser_of(layer))
        model.scheme_check().add(tags_of(syntax))
        decoding = Decoding(predicates == "find", reranker, oracle, gold_senses, store_pool)
        output, done = Output(syntax, gold), 0
        annotated = self._annotated(record, "scored")[syntax.sentence] if decoding.find_predicates else None
        output.count_lemmas(model.system.lemma_counts())
        for part, marked in syntax.batches(gold.predicate, finding=decoding.find_predicates):
            self._progress("Labelling", done, len(syntax))
            labelling = model.label_batch(part, marked, decoding, gold.within(done, done + len(part)))
            if protocol:
                labelling = labelling._replace(semantics=numbered_roles(labelling.semantics))
            if annotated is not None:
                labelling = labelling.of_words(annotated[done : done + len(part)])
            output.add(labelling, part, done)
            done += len(part)
        self._progress("Labelling", done, len(syntax))
        settings = Settings(
            model.name,
            layer,
            version,
            model.sha256,
            reranker=reranker and model.has_reranker and not oracle,
            oracle=oracle,
            gold_senses=gold_senses,
            predicates=predicates,
            protocol=protocol,
            on_training_data=model.description.corpus_fingerprint == record.fingerprint,
            training_overlap=self._training_overlap(model, syntax),
        )
        run = self._store_run(record, settings, output)
        warn_of_other_labels(run.scores)
        _warn_of_flattery(run, model)
        return run

    def _training_overlap(self, model: Model, syntax: Syntax) -> int | None:
        """A model of format 1 does not record its sentences, so that takes its corpus to be in the store."""
        known = model.description.sentences
        if known is None:
            with self._database.reading() as session:
                training = corpora.words_of(session, model.description.corpus_fingerprint)
            if training is None:
                return None
            known = word_hashes(training.forms())
        return int(np.isin(word_hashes(syntax.forms()), known).sum())

    def save_score(
        self,
        gold: PathLike,
        system: PathLike,
        *,
        name: str | None = None,
        encoding: str = "utf-8",
        syntax: Paths | None = None,
        skip_invalid: bool = False,
    ) -> Run:
        """Store another system's output as a run. GOLD is imported unless a corpus has its content."""
        name = name or ("stdin" if system == "-" else name_of(system))
        pairs = list(lined_up(gold, system, Reader(encoding, syntax, skip_invalid)))
        scores, (wanted, given) = score_pairs(pairs), zip(*pairs, strict=True)
        staged = Staged.of(wanted)
        with self._database.writing(create=True) as session:
            record = corpora.with_content(session, staged, "gold" if gold == "-" else name_of(gold))
        layer = record.layer()
        output = Output(*self._content(record, layer))
        output.predicates = [list(sentence.predicates) for sentence in given]
        for tree in ("predicted", "gold"):  # as in scoring, a system's tree is in HEAD unless that is empty
            if all(_is_tree(sentence.layer(checked_layer(tree))) for sentence in given):
                output.parsed = Syntax.of(given, checked_layer(tree))
        marks = ([[each.token for each in sentence.predicates] for sentence in side] for side in (wanted, given))
        settings = Settings(name, layer, predicates="given" if next(marks) == next(marks) else "find")
        return self._store_run(record, settings, output, scores)

    def _content(self, corpus: Corpus, layer: LayerName) -> tuple[Syntax, Semantics]:
        with self._database.reading() as session:
            corpora.require_unchanged(session, corpus)
            syntax = corpora.syntax(session, corpus, layer)
            return syntax, corpora.semantics(session, corpus, syntax)

    def _store_run(self, corpus: Corpus, settings: Settings, output: Output, scores: Scores | None = None) -> Run:
        outcomes = output.outcomes()
        if scores is None:
            with self._database.reading() as session:
                attachment_errors = corpora.attachment_errors(session, corpus, corpus.layer(settings.layer))
            scores = summarise(outcomes, output.syntax.lengths, attachment_errors)
        table = output.table(outcomes, self._content(corpus, "gold")[0] if corpus.has_gold_layer else None)
        settings = replace(settings, pruned=output.pruned(outcomes))
        with self._database.writing() as session:
            corpora.require_unchanged(session, corpus)
            number = runs.add(session, corpus.id, settings, scores, table, output.pool())
        return Run(number, corpus.name, settings, scores, corpus.labelled_by)

    def runs(
        self,
        *,
        model: str | None = None,
        corpus: str | None = None,
        where: str | None = None,
        sort: str = "run",
        limit: int | None = None,
    ) -> Result:
        """Rows of the `runs` view. `model` is name or name:N. A score sorts the best first."""
        columns = self.sql("FROM runs LIMIT 0").columns
        if sort not in columns:
            raise UnknownNameError.among("column of runs", sort, columns)
        if limit is not None and limit < 0:
            raise SrldbError(f"The limit must be 0 or more, not {limit}.")
        if corpus is not None:
            self.corpus(corpus)
        if model is not None:
            named = self.sql("SELECT model, version FROM models UNION SELECT model, version FROM runs")
            known = {row.model for row in named} | {f"{row.model}:{row.version}" for row in named if row.version}
            if model not in known:
                raise UnknownNameError.among("model", model, known)
        direction = "DESC" if sort.endswith("_f1") or sort == "las" else "ASC"
        return self.sql(
            f"""SELECT * EXCLUDE (scores) FROM runs
            WHERE ($1 IS NULL OR $1 IN (model, concat(model, ':', version))) AND ($2 IS NULL OR corpus = $2)
                AND ({where or "true"}\n)
            ORDER BY "{sort}" {direction}, run LIMIT $3""",
            [model, corpus, limit],
        )


def _is_tree(layer: Layer) -> bool:
    return layer.has_tree and not token_on_cycle([head or 0 for head in layer.head])


def _warn_of_flattery(run: Run, model: Model) -> None:
    overlap, scores = run.settings.training_overlap or 0, run.scores
    if overlap > _MUCH_OVERLAP * scores.sentences:
        log.warning(
            "%s was trained on %s of the %s of '%s', so these scores are higher than it will get on new text.",
            model.reference,
            f"{overlap:,}",
            count_of(scores.sentences, "sentence"),
            run.corpus,
        )
    elif scores.sem_f1 == 100 and scores.arguments.gold >= 50 and not (run.labelled_by or run.settings.oracle):
        log.warning("'%s' agrees with the model in every label. Is it the model's own output?", run.corpus)
    if run.labelled_by:
        log.warning(
            "'%s' is the output of %s, so these scores measure agreement with that model, not accuracy.",
            run.corpus,
            run.labelled_by,
        )
