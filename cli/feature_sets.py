"""The commands for feature sets: `features sets|derive|compare|select|import|export`."""

from collections.abc import Mapping
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from srldb._util.plurals import count_of
from srldb.features.sets import STAGES, Pruning, RerankerKind

from .common import Add, CoreLabels, Db, Jobs, Json, Layer, Scheduler, Seed, open_store
from .printing import show, show_fields, show_json, show_table
from .suffixes import warn_of_suffix

if TYPE_CHECKING:
    from srldb.features.sets import FeatureSet

SetName = Annotated[str, Argument(help="The name of a feature set.")]
NewName = Annotated[str, Option(help="The name of the new feature set.")]
SetPruning = Annotated[Pruning | None, Option(help="The argument pruning method of the new feature set.")]
SetReranker = Annotated[RerankerKind | None, Option(help="The kind of reranker of the new feature set.")]


def sets(
    name: Annotated[str | None, Argument(help="A feature set whose templates should be shown.")] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """List the feature sets, or show one."""
    store = open_store(db)
    if name is not None:
        show_set(store.feature_set(name), json)
    elif json:
        show_json([each.as_dict() for each in store.feature_sets().values()])
    else:
        rows = [
            (each.name, *(len(each.union(stage)) for stage in STAGES), each.pruning, each.reranker)
            for each in store.feature_sets().values()
        ]
        show_table(["feature set", *STAGES, "pruning", "kind of reranker"], rows)


def show_set(feature_set: "FeatureSet", json: bool) -> None:
    if json:
        show_json(feature_set.as_dict())
        return
    show_fields({name.replace("_", " "): value for name, value in feature_set.as_dict().items() if name != "templates"})
    show()
    show_templates(feature_set.templates)


def show_templates(templates: dict[str, dict[str, list[str]]]) -> None:
    rows = [(stage, pos, " ".join(names)) for stage, groups in templates.items() for pos, names in groups.items()]
    show_table(["stage", "POS", "templates"], rows)


def derive(
    base: SetName,
    name: NewName,
    add: Add = None,
    drop: Annotated[
        list[str] | None,
        Option(metavar="STAGE:TEMPLATE", help="Remove a feature template from a stage. Can be repeated."),
    ] = None,
    pruning: SetPruning = None,
    reranker: SetReranker = None,
    core_labels: CoreLabels = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store a modified copy of a feature set.

    You can add and drop templates, and change the pruning, the reranker and the core labels.
    """
    store = open_store(db)
    derived = store.derive_feature_set(
        base, name, add=add or (), drop=drop or (), pruning=pruning, reranker=reranker, core_labels=core_labels
    )
    if json:
        show_json(derived.as_dict())
    else:
        show(f"Stored the feature set '{name}'. Compared with {base}:\n")
        show_difference(store.feature_set(base).difference(derived))


def compare(first: SetName, second: SetName, json: Json = False, db: Db = None) -> None:
    """Show how the second feature set differs from the first."""
    store = open_store(db)
    difference = store.feature_set(first).difference(store.feature_set(second))
    show_json(difference) if json else show_difference(difference)


def show_difference(difference: Mapping[str, Any]) -> None:
    rows = [(change, *entry.values()) for change in ("added", "dropped") for entry in difference[change]]
    if rows:
        show_table(["change", "stage", "POS", "template"], rows)
    else:
        show("The templates are the same.")
    for name, (first, second) in difference["recipe"].items():
        show(f"{name.replace('_', ' ')}: {first} -> {second}")


def select(
    name: NewName,
    corpus: Annotated[
        list[str] | None,
        Argument(help="The corpora to select on, each with classifiers of its own. Default: the store's only corpus."),
    ] = None,
    stage: Annotated[
        list[str] | None,
        Option(help=f"A stage to select templates for: {', '.join(STAGES)}. Can be repeated. Default: pd, ai and ac."),
    ] = None,
    method: Annotated[
        Literal["screened", "exact"],
        Option(
            help="exact refits the classifier for every candidate template; screened does so only for the most "
            "promising ones."
        ),
    ] = "screened",
    folds: Annotated[
        int | None,
        Option(min=2, help="Score candidates by cross-validation with this many folds. Default: one 80/20 split."),
    ] = None,
    start: Annotated[
        str | None,
        Option(help="Start from the templates of this feature set. Default: none, or default with --backward."),
    ] = None,
    pool: Annotated[
        str, Option(help="The candidate templates: thesis, all, or a comma-separated list of template names.")
    ] = "all",
    pos: Annotated[
        list[str] | None,
        Option(help="Run a separate search for the predicates whose POS tag has this prefix. Can be repeated."),
    ] = None,
    budget: Annotated[
        float | None,
        Option(
            min=0,
            metavar="SECONDS",
            help="An approximate time limit for the search. The templates chosen by then are kept.",
        ),
    ] = None,
    backward: Annotated[
        bool, Option("--backward", help="Drop templates from --start, or else from default, instead of adding them.")
    ] = False,
    template_cost: Annotated[
        float | None,
        Option(
            min=0,
            metavar="POINTS",
            help="With --backward, a template stays only if it adds this much to its stage's score. Default: 0.01.",
        ),
    ] = None,
    seed: Seed = 0,
    layer: Layer = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Select templates by greedy search, and store them as a feature set.

    If the search is interrupted, run the same command again to resume from the last finished round.
    """
    selected = open_store(db).select_features(
        corpus or None,
        name,
        stages=[each for entry in stage or ["pd,ai,ac"] for each in entry.split(",")],
        method=method,
        folds=folds,
        start=start,
        pool=pool,
        pos=pos or (),
        budget=budget,
        backward=backward,
        template_cost=template_cost,
        seed=seed,
        layer=layer,
        jobs=jobs,
        scheduler=scheduler,
    )
    if json:
        show_json(selected.as_dict())
        return
    results: list[tuple[object, object]]
    if backward:
        outcome, header = "dropped", ["dropped", "soft F1 after", "change"]
        results = [(f"{s.score:.3f}", f"{-s.gain:+.3f}") for s in selected.chosen]
    else:
        outcome, header = "chosen", ["template", "score", "gain"]
        results = [(s.score, s.gain) for s in selected.chosen]
    rows = [(s.stage, s.predicate_pos, s.step, s.template, *r) for s, r in zip(selected.chosen, results, strict=True)]
    show_table(["stage", "POS", "round", *header], rows)
    show(
        f"\nStored the feature set '{name}': {count_of(len(rows), 'template')} {outcome} in "
        f"{count_of(len(selected.steps), 'trial')}.\n"
        "These scores are optimistic because the search maximised them. Evaluate on other sentences:\n"
        f"  srldb train CORPUS --dev CORPUS --features {quote(name)}"
    )


def import_(
    folder: Annotated[Path, Argument(help="A folder of mate-tools .feats files.")],
    name: Annotated[
        str | None, Option(help="The name of the new feature set. Default: the name of the folder.")
    ] = None,
    pruning: SetPruning = None,
    reranker: SetReranker = None,
    core_labels: CoreLabels = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Import a folder of mate-tools .feats files as a feature set."""
    store = open_store(db)
    show_set(store.import_feature_set(folder, name, pruning=pruning, reranker=reranker, core_labels=core_labels), json)


def export(
    name: SetName,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    json: Json = False,
    db: Db = None,
) -> None:
    """Export a feature set as a folder of mate-tools .feats files."""
    warn_of_suffix(output, output.suffix.lower(), [], "a folder")
    open_store(db).export_feature_set(name, output)
    show_json({"feature_set": name, "folder": output}) if json else show(f"Wrote {name} to {output}.")
