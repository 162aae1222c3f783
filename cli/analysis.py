"""The commands that analyse runs: `errors`, `compare`, `explain` and `report`."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from srldb._util.files import suffix_of
from srldb._util.plurals import count_of
from srldb.display.run_names import conditions, model_name, spelt

from .common import Db, Force, Json, Seed, open_store
from .printing import TableFormat, TableFormatOption, check_format, show, show_json, show_note, show_records, show_table
from .suffixes import warn_of_suffix

if TYPE_CHECKING:
    from srldb.analysis.errors import ErrorSummary
    from srldb.systems.decisions import Decision

Run = Annotated[int, Argument(help="The number of a run, as listed by `srldb runs`.")]
Unit = Annotated[
    Literal["head", "span"] | None,
    Option(help="Count an argument by its head word or by its whole phrase. Default: head, if the corpus has heads."),
]

_DIMENSIONS = "label, predicate_pos, lemma, path, distance, sentence_length, lemma_frequency or path_correct"
_DEFAULT_ROWS = 30  # for --by and --suspects
_TOP_ANSWERS = 4  # the top answers shown for each decision


def errors(
    run: Run,
    by: Annotated[
        str | None, Option(metavar="DIMENSION", help=f"Show argument scores grouped by {_DIMENSIONS}.")
    ] = None,
    kind: Annotated[
        str | None, Option(help="Show only errors of this kind, such as label, missed, sense or boundary.")
    ] = None,
    label: Annotated[str | None, Option(help="Show only cases with this gold or predicted label or sense.")] = None,
    lemma: Annotated[str | None, Option(help="Show only predicates with this lemma.")] = None,
    where: Annotated[str | None, Option(help="Filter by a SQL condition on the errors or span_errors view.")] = None,
    suspects: Annotated[
        bool,
        Option(
            "--suspects", help="List likely annotation mistakes, where a confident model disagrees with the corpus."
        ),
    ] = False,
    min_probability: Annotated[
        float | None,
        Option(
            min=0, max=1, help="Show only predictions with at least this probability. Default with --suspects: 0.9."
        ),
    ] = None,
    lexicon: Annotated[
        str | None,
        Option(help="The lexicon to take role descriptions from. Default: the one the model was trained with."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=0, help="Maximum number of rows to show. Default: 10, or 30 with --by or --suspects.")
    ] = None,
    unit: Unit = None,
    format: TableFormatOption = "table",
    json: Json = False,
    db: Db = None,
) -> None:
    """Summarise a run's errors, or break its scores down by group.

    The summary includes examples, and how much the scores would rise if each kind of error were corrected.
    """
    check_format(format, json)
    if by is None and format != "table":
        raise typer.BadParameter(f"--format {format} prints the table of --by. Add --by label, for example.")
    store = open_store(db)
    if by is not None:
        if kind or suspects or min_probability is not None:
            raise typer.BadParameter(
                "--by scores correct predictions as well as errors, so it can only be filtered with --label, --lemma "
                "and --where."
            )
        groups = store.breakdown(run, by, label=label, lemma=lemma, where=where, unit=unit).dicts()
        if json:
            show_json(groups[:limit])
        else:
            _show_groups(groups, by, _DEFAULT_ROWS if limit is None else limit, format)
        return
    summary = store.errors(
        run,
        kind=kind,
        label=label,
        lemma=lemma,
        where=where,
        suspects=suspects,
        min_probability=min_probability,
        lexicon=lexicon,
        limit=(_DEFAULT_ROWS if suspects else 10) if limit is None else limit,
        unit=unit,
    )
    filtered = suspects or any(each is not None for each in (kind, label, lemma, where, min_probability))
    if json:
        show_json(summary)
    elif not summary.errors:
        show(f"No error of run {run} matches the filter." if filtered else f"Run {run} has no errors.")
    elif suspects:
        show(
            f"Run {run} has {count_of(summary.errors, 'confident prediction')} that the corpus disagrees with. Most "
            "confident first:"
        )
        show_examples(summary.examples)
    else:
        _show_summary(summary, filtered)


def _show_groups(groups: Sequence[Mapping[str, Any]], dimension: str, limit: int, format: TableFormat) -> None:
    if not groups:
        show_note("No argument matches the filter.", format)
        return
    header = [dimension, "support", "predicted", "correct", "precision", "recall", "F1"]
    show_table(header, ([*group.values()] for group in groups[:limit]), format=format)
    if len(groups) > limit:
        show_note(f"\nShowing {limit} of {len(groups):,} groups. Use --limit to show more.", format)


def _show_summary(summary: "ErrorSummary", filtered: bool) -> None:
    by_span = summary.unit == "span"
    errors = count_of(summary.errors, "span error" if by_span else "error")
    show(f"Run {summary.run} has {errors}{' matching the filter' if filtered else ''}.\n")
    show_records(summary.kinds, ["kind", "errors"])
    if summary.confusions:
        show("\nThe most common confusions:\n")
        show_records(summary.confusions, ["kind", "gold", "predicted", "errors"])
    if not filtered:
        show("\nScores if the errors were corrected, one kind after another:\n")
        gains = ["SpanF1", "gain"] if by_span else ["ArgF1", "gain", "SemF1", "gain"]
        show_table(["fix", "errors", *gains], ([*row.values()] for row in summary.fixes))
    if summary.losses:
        show("\nThe step at which the correct argument was lost:\n")
        show_table(["step", "errors", "%"], ([*row.values()] for row in summary.losses))
    if summary.examples:
        show("\nExamples, with the *predicate* and the [argument]:")
        show_examples(summary.examples)
        first = summary.examples[0]
        place = " ".join(str(first[name]) for name in ("sentence", "predicate", "argument") if first.get(name))
        show(
            f"\nNext: srldb errors {summary.run} --by {'label --unit span' if by_span else 'path'}"
            + f", or srldb explain {summary.run} {place}" * summary.explainable
        )


def show_examples(examples: Sequence[Mapping[str, Any]]) -> None:
    for each in examples:
        gold, predicted = (
            _answer(each[side], each.get(f"{side}_text"), each.get(f"{side}_role")) for side in ("gold", "predicted")
        )
        place = ", ".join(f"{name} {each[name]}" for name in ("sentence", "predicate", "argument") if each.get(name))
        probability = f" ({each['probability']:.2f})" if each["probability"] else ""
        show(f"\n  {each['marked']}\n    gold {gold}, predicted {predicted}{probability}; {place}")


def _answer(label: str | None, text: str | None, role: str | None) -> str:
    return (label or "nothing") + (f" [{text}]" if text else "") + (f": {role}" if role else "")


def compare(
    a: Run,
    b: Annotated[int, Argument(help="The number of another run on the same corpus.")],
    resamples: Annotated[int, Option(min=1, help="Number of bootstrap resamples.")] = 10_000,
    seed: Seed = 0,
    limit: Annotated[
        int, Option(min=0, help="Number of examples to show of the errors that B fixed, and of its new errors.")
    ] = 3,
    unit: Unit = None,
    format: TableFormatOption = "table",
    json: Json = False,
    db: Db = None,
) -> None:
    """Compare two runs on the same corpus.

    Tests whether run B differs significantly from run A, and shows the errors that B fixed and introduced.
    Each difference is B minus A. Markdown and LaTeX output has the scores, without the examples.
    """
    from srldb.analysis.comparison import SIGNIFICANCE_LEVEL

    check_format(format, json)
    found = open_store(db).compare(a, b, resamples=resamples, seed=seed, limit=limit, unit=unit)
    if json:
        show_json(found.as_dict())
        return
    for name, run in (("A", found.a), ("B", found.b)):
        facts = [f"run {run['run']}", f"{model_name(run)} on {run['corpus']}", *conditions(run)]
        show_note(f"{name}: {', '.join(facts)}", format)
    show_note("", format)
    measures, title = found.measures(), "SpanF1" if found.unit == "span" else "ArgF1"
    rows = [(name, *each[:5], Decimal(f"{each.p_value:.4f}")) for name, each in measures.items()]
    show_table(["measure", "A", "B", "B - A", "95% low", "high", "p"], rows, format=format)
    verdict = "could be chance" if measures[title].p_value >= SIGNIFICANCE_LEVEL else "is unlikely to be chance"
    method = f"paired bootstrap over sentences, {count_of(resamples, 'resample')}"
    show_note(f"\nThe difference in {title} {verdict} ({method}).", format)
    if changed := [[*row.values()] for row in found.labels if row["delta"]]:
        show_note("\nThe most common labels whose F1 changed:\n", format)
        show_table(["label", "gold", "A", "B", "B - A"], changed[:15], format=format)
    if format != "table":
        return
    show(f"\nB fixed {count_of(found.fixed, 'error')} of A.")
    show_examples(found.fixed_examples)
    show(f"\nB made {count_of(found.broken, 'new error')}.")
    show_examples(found.broken_examples)
    _show_changes(found.options, found.templates)


def _show_changes(options: Mapping[str, list[Any]], templates: Mapping[str, Any] | None) -> None:
    if options:
        show()
        show_table(["differs", "A", "B"], [(name, *map(spelt, values)) for name, values in options.items()])
    for change, entries in (templates or {}).items():
        names = dict.fromkeys(
            each if change == "redefined" else f"{each['stage']}:{each['template']}" for each in entries
        )
        if names:
            rest = f" and {len(names) - 12} more" if len(names) > 12 else ""
            show(f"\nTemplates {change} in B: {' '.join([*names][:12])}{rest}")


def explain(
    run: Run,
    sentence: Annotated[int, Argument(help="The number of the sentence in the corpus, from 1.")],
    predicate: Annotated[int, Argument(help="The position of the predicate in the sentence, from 1.")],
    argument: Annotated[
        int | None, Argument(help="The position of a word whose argument label should be explained.")
    ] = None,
    top: Annotated[
        int, Option(min=0, help="Number of features to show for and against each answer. --json includes all of them.")
    ] = 3,
    model: Annotated[str | None, Option(help="The model's file, if the run's model is not in the store.")] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Explain a model's prediction for one predicate or argument.

    Shows the competing answers, and the features that contributed most to their scores.
    """
    found = open_store(db).explain(run, sentence, predicate, argument, model=model)
    if json:
        show_json(found)
        return
    show(f"{found.marked}\ngold {found.gold or 'nothing'}, predicted {found.predicted or 'nothing'}")
    for decision in found.decisions:
        _show_decision(decision, found.gold, top)


def _show_decision(decision: "Decision", gold: str | None, top: int) -> None:
    show(f"\n{decision.stage}: {decision.question}")
    is_pool = decision.stage == "reranker"
    if is_pool:
        show("  (Each probability combines the reranker's score with the pipeline's probability.")
        show("  A softmax reranker then prefers the arguments that many likely propositions share.)")
    for rank, each in enumerate(decision.answers):
        if rank >= _TOP_ANSWERS and not (is_pool or each.chosen or each.answer == gold):
            continue
        show(f"{'>' if each.chosen else ' '} {each.probability:6.1%}  score {each.score:+.2f}  {each.answer}")
        terms = each.contributions if rank < 2 or each.chosen or each.answer == gold else []
        positive = [term for term in terms[:top] if term.weight > 0]
        negative = [term for term in terms[max(len(terms) - top, 0) :] if term.weight < 0]
        for term in (*positive, *negative):
            show(f"{term.weight:+22.2f}  {term.template}{'' if term.value is None else f' = {term.value}'}")
        if rest := len(terms) - len(positive) - len(negative):
            more = count_of(rest, "more feature")
            show(f"{each.score - sum(term.weight for term in (*positive, *negative)):+22.2f}  {more}")


def report(
    run: Run,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    other: Annotated[int | None, Argument(help="A second run to compare with the first.")] = None,
    limit: Annotated[int, Option(min=0, help="Maximum number of propositions with errors to draw.")] = 2_000,
    unit: Unit = None,
    force: Force = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Write an HTML report of a run's scores, charts and errors.

    The report is a single file that works offline.
    """
    open_store(db).report(run, other, output=output, limit=limit, force=force, unit=unit)
    warn_of_suffix(output, suffix_of(output), [".html", ".htm"], "HTML")
    show_json({"report": output}) if json else show(f"Wrote {output}.")
