"""Scoring models and other systems' output, and storing the runs."""

import logging
from dataclasses import replace

import numpy as np

from .._util.arrays import Mask
from .._util.errors import SrldbError, UnknownNameError
from .._util.files import PathLike
from .._util.plurals import count_of
from ..analysis.output import Output
from ..analysis.units import lacks_heads
from ..corpus.columns import Syntax
from ..corpus.rules import is_bracketed
from ..corpus.sentence import NO_LAYER, LayerName, checked_layer
from ..corpus.splits import word_hashes
from ..formats.labels import spelling_of
from ..formats.reader import Reader
from ..models.input_check import tags_of
from ..models.labeller import Labeller, batches
from ..models.model import Model
from ..scoring.label_sets import warn_of_other_labels
from ..scoring.protocol import check_protocol, numbered_roles, restrict
from ..scoring.scores import summarise
from ..scoring.sentences import NO_HEADS, Scored, is_tree, lined_up, score_pairs
from ..store import corpora, query, revisions, runs
from ..store.corpora import Corpus
from ..store.notes import Note
from ..store.query import Result
from ..store.runs import Run, Settings
from ..store.staging import Staged
from ..systems.protocol import CountsLemmas, Decoding
from ..systems.spelling import in_spelling
from .importing import name_of
from .workspace import Workspace

log = logging.getLogger(__name__)

_MUCH_OVERLAP = 0.2  # short sentences such as "Thanks" recur in any two corpora


def evaluate(
    workspace: Workspace,
    model: Model,
    corpus: Corpus,
    decoding: Decoding,
    *,
    predicates: str = "given",
    layer: str | None = None,
    protocol: str | None = None,
) -> Run:
    if predicates not in ("given", "find"):
        raise UnknownNameError.among("predicates mode", predicates, ["given", "find"])
    corpus.require_semantics("score against")
    labeller, find = model.labeller, predicates == "find"
    words_only, layer = layer == NO_LAYER, layer_read(corpus, layer, needs_trees=labeller.needs_trees)
    version, (syntax, gold) = workspace.stored_version(model), workspace.columns(corpus, layer)
    gold = in_spelling(gold, spelling_of(gold.label))  # corrections or appended files may have brought in another
    if protocol := check_protocol(protocol or model.description.protocol):
        if find:
            raise SrldbError(
                "The tosik protocol uses the gold predicates, so it cannot be used with --predicates find."
            )
        gold, decoding = restrict(syntax, gold)[0], replace(decoding, gold_senses=True)
    if is_bracketed(corpus.layout):
        syntax.require_words(f"The corpus '{corpus.name}'")
    labeller.warn_of_other_parser(corpus.parser_of(layer))
    if not words_only:
        labeller.input_check().add(tags_of(syntax))

    output = Output(syntax, gold)
    scored = workspace.annotated(corpus, "scored") if find else np.ones(corpus.sentences, dtype=bool)
    label_into(
        output, labeller, decoding, scored, workspace, find=find, numbered_only=bool(protocol), words_only=words_only
    )
    settings = Settings(
        model.name,
        NO_LAYER if words_only else layer,
        version,
        model.sha256,
        reranker=decoding.reranker and model.has_reranker and not decoding.oracle,
        oracle=decoding.oracle,
        gold_senses=decoding.gold_senses,
        predicates=predicates,
        protocol=protocol,
        on_training_data=corpus.fingerprint in model.description.fingerprints,
        training_overlap=training_overlap(workspace, model, syntax),
    )
    run = store_run(workspace, corpus, settings, output)
    warn_of_other_labels(run.scores)
    _warn_of_inflated_scores(run, model, corpus)
    return run


def label_into(
    output: Output,
    labeller: Labeller,
    decoding: Decoding,
    sentences: Mask,
    workspace: Workspace,
    *,
    find: bool = False,
    numbered_only: bool = False,
    words_only: bool = False,
) -> None:
    """Label the selected sentences of `output`'s corpus, and add the predictions to it in the corpus's spelling."""
    chosen, words = np.flatnonzero(sentences), sentences[output.syntax.sentence]
    syntax, gold, indices, start = output.syntax.take(chosen), output.gold.of_words(words), np.flatnonzero(words), 0
    output.has_heads, spelling = "heads" in labeller.system.gives, spelling_of(output.gold.label)
    if isinstance(labeller.system, CountsLemmas):
        output.count_lemmas(labeller.system.lemma_counts(), words)
    for batch in batches(syntax.only_forms() if words_only else syntax, gold.predicate, find=find, gold=gold):
        workspace.progress("Labelling", start, len(syntax))
        end = start + len(batch.syntax)
        labelling = labeller.label_batch(batch, decoding, spelling)
        if numbered_only:
            labelling = labelling._replace(semantics=numbered_roles(labelling.semantics))
        output.add(labelling._replace(syntax=labelling.syntax or batch.syntax), batch.syntax, indices[start:end])
        start = end
    workspace.progress("Labelling", start, len(syntax))


def layer_read(corpus: Corpus, wanted: str | None, *, needs_trees: bool) -> LayerName:
    """Return the layer to take a corpus's columns from. With `none`, they serve only to analyse the errors."""
    if wanted != NO_LAYER:
        return corpus.tree_layer(wanted) if needs_trees else corpus.layer(wanted)
    if needs_trees:
        raise SrldbError(
            "--layer none needs a model that labels from words alone, such as one of --system encoder. To score this "
            "system on raw text, give it a parser's trees with `srldb annotate`."
        )
    return "gold" if corpus.has_gold_layer else corpus.layer()


def training_overlap(workspace: Workspace, model: Model, syntax: Syntax) -> int | None:
    """Count the sentences that the model was trained on, or return None if that is unknown.

    A model file of format 1 does not record its sentences, so its training corpus must be in the store.
    """
    known = model.description.sentences
    if known is None:
        (training,) = workspace.corpora_of(model)
        if not training:
            return None
        known = word_hashes(workspace.columns(training, "gold")[0].forms())
    return int(np.isin(word_hashes(syntax.forms()), known).sum())


def _warn_of_inflated_scores(run: Run, model: Model, corpus: Corpus) -> None:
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
    if run.labelled_by and corpus.checked:
        log.warning(
            "'%s' has the unchecked output of %s in %s of its %s, where the scores measure agreement with that model. "
            "Leave them out with `srldb corpus subset` and --where \"provenance = 'checked'\".",
            *(run.corpus, run.labelled_by, f"{corpus.model_labelled:,}", count_of(corpus.sentences, "sentence")),
        )
    elif run.labelled_by:
        log.warning(
            "'%s' is the output of %s, so these scores measure agreement with that model, not accuracy.",
            run.corpus,
            run.labelled_by,
        )


def save_score(workspace: Workspace, gold: PathLike, system: PathLike, name: str | None, reader: Reader) -> Run:
    name = name or ("stdin" if system == "-" else name_of(system))
    pairs = list(lined_up(gold, system, reader))
    scored, (wanted, given) = score_pairs(pairs), zip(*pairs, strict=True)
    staged = Staged.of(wanted)
    with workspace.database.writing(create=True) as session:
        corpus = revisions.with_content(
            session, staged, "gold" if gold == "-" else name_of(gold), Note("Store the gold file of a score")
        )
    layer = corpus.layer()
    output = Output(*workspace.columns(corpus, layer))
    output.predicates = [list(sentence.predicates) for sentence in given]
    for tree in map(checked_layer, ("predicted", "gold")):  # a system's tree is in HEAD unless that is empty
        if all(is_tree(sentence.layer(tree)) for sentence in given):
            output.parsed = Syntax.of(given, tree)
    is_given = all([p.token for p in a.predicates] == [p.token for p in b.predicates] for a, b in pairs)
    return store_run(
        workspace, corpus, Settings(name, layer, predicates="given" if is_given else "find"), output, scored
    )


def store_run(
    workspace: Workspace, corpus: Corpus, settings: Settings, output: Output, scored: Scored | None = None
) -> Run:
    if lacks_heads(corpus) or not output.has_heads:
        output.take_heads_from_spans()
    outcomes = output.outcomes()
    gold_syntax = workspace.columns(corpus, "gold")[0] if corpus.has_gold_layer else None
    if scored is None:
        attachment_errors = output.attachment_errors(gold_syntax) if gold_syntax else None
        spans = output.span_outcomes(workspace.with_gold_spans(corpus))
        scored = Scored(summarise(outcomes, output.syntax.lengths, attachment_errors, spans), spans)
        if lacks_heads(corpus):
            log.info(NO_HEADS)
    table = output.table(outcomes, gold_syntax)
    settings = replace(settings, pruned=output.pruned(outcomes))
    with workspace.database.writing() as session:
        corpora.require_unchanged(session, corpus)
        number = runs.add(session, corpus.id, settings, scored.scores, table, scored.spans, output.pool())
        labelled_by = corpus.labelled_by and runs.labelled_by(session, number)
    return Run(number, corpus.name, settings, scored.scores, labelled_by)


def list_runs(
    workspace: Workspace, model: str | None, corpus: str | None, where: str | None, sort: str, limit: int | None
) -> Result:
    with workspace.database.reading() as session:
        columns = query.run(session, "FROM runs LIMIT 0").columns
        if sort not in columns:
            raise UnknownNameError.among("column of runs", sort, columns)
        if limit is not None and limit < 0:
            raise SrldbError(f"The limit must be 0 or more, not {limit}.")
        if corpus is not None:
            corpus = corpora.get(session, corpus).name
        if model is not None:
            named = query.run(session, "SELECT model, version FROM models UNION SELECT model, version FROM runs")
            known = {row.model for row in named} | {f"{row.model}:{row.version}" for row in named if row.version}
            if model not in known:
                raise UnknownNameError.among("model", model, known)
        direction = "DESC" if sort.endswith(("_f1", "_precision", "_recall")) or sort == "las" else "ASC"
        sql = f"""SELECT * EXCLUDE (scores) FROM runs
            WHERE ($1 IS NULL OR $1 IN (model, concat(model, ':', version))) AND ($2 IS NULL OR corpus = $2)
                AND ({where or "true"}\n)
            ORDER BY "{sort}" {direction}, run LIMIT $3"""
        return query.run(session, sql, [model, corpus, limit])
