"""The commands that score predictions and list the results: `eval`, `score` and `runs`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from srldb._util.plurals import count_of
from srldb.display.run_names import conditions, las_of, model_name

from .common import (
    CorpusName,
    Db,
    Encoding,
    ExpectSha256,
    Json,
    LayerOrNone,
    NoReranker,
    Protocol,
    Reference,
    Syntax,
    open_store,
)
from .printing import TableFormatOption, cell, check_format, show, show_json, show_note, show_table
from .terminal import say

if TYPE_CHECKING:
    from srldb.scoring.scores import Counts, Scores
    from srldb.store.runs import Run

_COUNTS = ["gold", "predicted", "correct", "precision", "recall", "F1"]


def evaluate(
    model: Reference,
    corpus: CorpusName,
    no_reranker: NoReranker = False,
    oracle: Annotated[
        bool,
        Option(
            "--oracle",
            help="Use the gold answer to pick the best candidate proposition. This gives an upper bound for the "
            "reranker.",
        ),
    ] = False,
    predicates: Annotated[
        Literal["given", "find"], Option(help="Use the gold predicates (given), or let the model identify them (find).")
    ] = "given",
    gold_senses: Annotated[
        bool, Option("--gold-senses", help="Use the corpus's gold senses instead of predicting them.")
    ] = False,
    store_pool: Annotated[
        bool,
        Option("--store-pool", help="Store every candidate proposition, so that it can be queried in the pools view."),
    ] = False,
    protocol: Protocol = None,
    layer: LayerOrNone = None,
    expect_sha256: ExpectSha256 = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Evaluate a model on a corpus.

    The result is stored as a run, with its predictions.
    """
    run = open_store(db).evaluate(
        model,
        corpus,
        reranker=not no_reranker,
        oracle=oracle,
        predicates=predicates,
        gold_senses=gold_senses,
        store_pool=store_pool,
        protocol=protocol,
        layer=layer,
        expect_sha256=expect_sha256,
    )
    if json:
        show_json(run.as_dict())
    else:
        say(f"Model: {model_name(asdict(run.settings))} (sha256 {run.settings.sha256})")
        show_run(run)


def score(
    gold: Annotated[str, Argument(help="The file with the gold annotation.")],
    system: Annotated[str, Argument(help="The file with a system's output for the same sentences.")],
    save: Annotated[
        bool, Option("--save", help="Store the system's output as a run, importing GOLD if necessary.")
    ] = False,
    name: Annotated[
        str | None,
        Option(help="The system's name in the saved run. Default: the name of the SYSTEM file without its extension."),
    ] = None,
    encoding: Encoding = "utf-8",
    syntax: Syntax = None,
    skip_invalid: Annotated[
        bool, Option("--skip-invalid", help="Skip sentences that are invalid in either file.")
    ] = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Score a system's output against a gold file.

    The scores are computed as the CoNLL-2009 scorer does. If GOLD has spans, whole phrases are scored too, as the
    CoNLL-2005 scorer does. No store is needed unless you use --save.
    """
    import srldb

    if save:
        run = open_store(db).save_score(
            gold, system, name=name, encoding=encoding, syntax=syntax, skip_invalid=skip_invalid
        )
        show_json(run.as_dict()) if json else show_run(run)
    else:
        scores = srldb.score(gold, system, encoding=encoding, syntax=syntax, skip_invalid=skip_invalid)
        show_json(scores.as_dict()) if json else show_scores(scores, scores.las)


def runs(
    model: Annotated[str | None, Option(help="List only the runs of this model (name or name:3).")] = None,
    corpus: Annotated[str | None, Option(help="List only the runs on this corpus.")] = None,
    where: Annotated[str | None, Option(help="Filter by a SQL condition on the runs view.")] = None,
    sort: Annotated[
        str, Option(help="The column of the runs view to sort by. Scores are sorted highest first.")
    ] = "run",
    limit: Annotated[int | None, Option(min=0, help="Maximum number of runs to list.")] = None,
    format: TableFormatOption = "table",
    json: Json = False,
    db: Db = None,
) -> None:
    """List the evaluation runs."""
    check_format(format, json)
    records = open_store(db).runs(model=model, corpus=corpus, where=where, sort=sort, limit=limit).dicts()
    if json:
        show_json(records)
    elif not records:
        show_note(
            "There is no such run."
            if model or corpus or where
            else "There is no run yet. Create one with `srldb eval`.",
            format,
        )
    else:
        spans = ["SpanF1"] if any(r["span_f1"] is not None for r in records) else []
        rows = [
            (
                r["run"],
                model_name(r),
                r["corpus"],
                _or_na(las_of(r)),
                r["pred_f1"],
                r["arg_f1"],
                r["sem_f1"],
                *(_or_na(r["span_f1"]) for _ in spans),
                conditions(r),
            )
            for r in records
        ]
        header = ["run", "model", "corpus", "LAS", "PredF1", "ArgF1", "SemF1", *spans, "conditions"]
        show_table(header, rows, format=format)


def show_run(run: "Run", *, labels: bool = True) -> None:
    settings = run.as_dict()
    notes = ", ".join(conditions(settings))
    show(f"Run {run.id}: {model_name(settings)} on {run.corpus}" + (f" ({notes})" if notes else ""))
    show_scores(run.scores, las_of(settings), labels=labels)
    if pruned := run.settings.pruned:
        total = run.scores.arguments.gold
        show(f"\nPruning lost {pruned:,} of the {count_of(total, 'gold argument')} ({pruned / total:.2%}).")
    elif pruned == 0 and labels:
        show("\nPruning lost no gold argument.")


def _or_na(score: float | None) -> float | str:
    return "n/a" if score is None else score


def show_scores(scores: "Scores", las: float | None, *, labels: bool = True) -> None:
    headline = {"LAS": _or_na(las), "PredF1": scores.pred_f1, "ArgF1": scores.arg_f1, "SemF1": scores.sem_f1}
    if scores.spans:
        headline["SpanF1"] = scores.spans.f1
    show("   ".join(f"{name} {cell(value)}" for name, value in headline.items()) + "\n")
    measures = {
        "senses (PredF1)": scores.predicates,
        "arguments (ArgF1)": scores.arguments,
        "both (SemF1)": scores.semantics,
        "whole rolesets": scores.rolesets,
        "unlabelled arguments": scores.unlabeled_arguments,
        "whole propositions": scores.propositions,
    }
    if scores.unlabeled_predicates.f1 < 100:
        measures = {"predicates": scores.unlabeled_predicates} | measures
    if scores.spans:
        measures["spans (SpanF1)"] = scores.spans
    _show_counts("measure", measures)
    if labels:
        _show_labels("label", scores.labels)
    if labels and scores.spans:
        _show_labels("span label", scores.span_labels)


def _show_labels(name: str, counts: Mapping[str, "Counts"]) -> None:
    show()
    _show_counts(name, dict(sorted(counts.items(), key=lambda each: -each[1].gold)))


def _show_counts(name: str, counts: Mapping[str, "Counts"]) -> None:
    show_table([name, *_COUNTS], [(key, *each.as_dict().values()) for key, each in counts.items()])
