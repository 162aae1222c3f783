"""The commands for those who annotate a corpus: `corpus suggest|agree|merge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from srldb._util.plurals import count_of
from srldb.formats.detection import ExportFormat

from .common import REFERENCE_HELP, Author, CorpusName, Db, Force, Json, Message, Replace, open_store
from .corpus import show_corpora
from .printing import show, show_fields, show_json, show_table
from .streams import destination
from .suffixes import warn_of_corpus_suffix

if TYPE_CHECKING:
    from srldb.analysis.agreement import Agreement, Disagreement

_TEXT_WIDTH = 60


def _shortened(text: str | None) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= _TEXT_WIDTH else line[: _TEXT_WIDTH - 3] + "..."


def suggest(
    corpus: CorpusName,
    model: Annotated[str, Option(help=REFERENCE_HELP)],
    limit: Annotated[int, Option(min=1, help="Number of sentences to suggest.")] = 20,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Also write the sentences, with the model's labels, to this file to correct."),
    ] = None,
    format: Annotated[
        ExportFormat | None,
        Option(help="The format to write. Default: jsonl for a .jsonl file, otherwise the corpus's."),
    ] = None,
    force: Force = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """List the unchecked sentences that are most worth correcting next.

    They are those that the model is least sure of, for their length, with variety among their predicates.
    """
    is_to_stdout = str(output) == "-"
    if format and output is None:
        raise BadParameter("--format goes with -o.")
    if json and is_to_stdout:
        raise BadParameter("Standard output can hold either --json or the sentences. Name a file with -o.")
    target = None if output is None else destination(output, escape=format != "readable")
    suggestions = open_store(db).suggest(corpus, model, limit=limit, output=target, format=format, force=force)
    warn_of_corpus_suffix(output)
    if json:
        show_json([each.as_dict() for each in suggestions])
    elif suggestions and not is_to_stdout:
        rows = ([each.sentence, f"{each.score:.3f}", each.reason, _shortened(each.text)] for each in suggestions)
        show_table(["sentence", "score", "least sure of", "text"], rows)


def agree(
    corpus: CorpusName,
    other: Annotated[str, Argument(help="A corpus with another annotation of the same sentences, or of some of them.")],
    limit: Annotated[int, Option(min=0, help="Number of disagreements to show. --json includes all of them.")] = 10,
    json: Json = False,
    db: Db = None,
) -> None:
    """Measure how far two corpora agree on the sentences that both have.

    Kappa is Cohen's, over every pair of a shared predicate and a token, with "none" as a label. It runs from -1 to 1,
    and the other scores are percentages.
    """
    result = open_store(db).agree(corpus, other)
    if json:
        show_json(result.as_dict())
        return
    _show_summary(result)
    if result.labels:
        show()
        labels = sorted(result.labels.items(), key=lambda each: -each[1].gold - each[1].predicted)
        rows = ([label, each.gold, each.predicted, each.correct, each.f1] for label, each in labels)
        show_table(["label", corpus, other, "both", "F1"], rows)
    if shown := result.disagreements[:limit]:
        show()
        show_table(["sentence", "predicate", "kind", "text", corpus, other], map(_cells, shown))
        if more := len(result.disagreements) - len(shown):
            show(f"... and {more:,} more, which --limit or --json shows.")


def _cells(each: "Disagreement") -> list[object]:
    kind = each.kind.partition("_")[0]  # neither side added or removed anything: an empty cell shows which lacks it
    return [each.sentence, each.pred_form, kind, _shortened(each.text), each.first, each.second]


def _show_summary(result: "Agreement") -> None:
    unmatched = zip(result.corpora, result.unmatched, strict=True)
    left_out = [f"{count:,} only in {name}" for name, count in unmatched if count]
    left_out += [f"{result.unlabelled:,} unlabelled in one or both"] if result.unlabelled else []
    spans = result.span_f1 is not None and f"{result.span_f1:.2f} on {count_of(result.span_sentences, 'sentence')}"
    show_fields(
        {
            "compared": f"{count_of(result.sentences, 'sentence')}, {result.identical_sentences:,} of them identical",
            "left out": left_out,
            "predicate F1": result.predicate_f1,
            "same sense": result.sense_agreement,
            "ArgF1": result.arg_f1,
            "SpanF1": spans or None,
            "kappa": "undefined" if result.kappa is None else f"{result.kappa:.3f}",
            "disagreements": len(result.disagreements),
        }
    )


def merge(
    corpora: Annotated[list[str], Argument(help="The stored corpora, in the order that their sentences will have.")],
    name: Annotated[str, Option(help="The name of the new corpus.")],
    map_file: Annotated[
        str | None,
        Option(
            "--map",
            metavar="FILE",
            help="Rename labels and senses by this file, which has an old and a new name on each line.",
        ),
    ] = None,
    replace: Replace = False,
    message: Message = None,
    author: Author = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store several corpora as one.

    They may have different formats. Roles are spelt as in the first corpus, so that A0 and ARG0 become one label.
    """
    store = open_store(db)
    merged = store.merge_corpora(corpora, name, map=map_file, replace=replace, message=message, author=author)
    show_corpora([merged], json)
