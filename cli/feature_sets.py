"""features sets|derive|compare|select|import|export."""

from collections.abc import Mapping
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from srldb._util.plurals import count_of
from srldb.features.sets import STAGES, Pruning, RerankerKind

from .common import Add, CoreLabels, Db, Jobs, Json, Layer, OnlyCorpus, Scheduler, Seed, open_store
from .printing import show, show_fields, show_json, show_table
from .suffixes import warn_of_suffix

if TYPE_CHECKING:
    from srldb.features.sets import FeatureSet

SetName = Annotated[str, Argument(help="A feature set.")]
NewName = Annotated[str, Option(help="The name of the new set.")]
OwnPruning = Annotated[Pruning | None, Option(help="The set's argument pruning.")]
OwnReranker = Annotated[RerankerKind | None, Option(help="The set's kind of reranker.")]


def sets(
    name: Annotated[str | None, Argument(help="Show this set's templates.")] = None, json: Json = False, db: Db = None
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
    drop: Annotated[list[str] | None, Option(metavar="STAGE:TEMPLATE", help="One template fewer; repeatable.")] = None,
    pruning: OwnPruning = None,
    reranker: OwnReranker = None,
    core_labels: CoreLabels = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store a set that differs from another by some templates, or by its recipe."""
    store = open_store(db)
    derived = store.derive_feature_set(
        base, name, add=add or (), drop=drop or (), pruning=pruning, reranker=reranker, core_labels=core_labels
    )
    if json:
        show_json(derived.as_dict())
    else:
        show(f"Stored the feature set '{name}'. Against {base}:\n")
        show_difference(store.feature_set(base).difference(derived))


def compare(first: SetName, second: SetName, json: Json = False, db: Db = None) -> None:
    """Show what the second set adds to the first, and drops from it."""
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
    corpus: OnlyCorpus = None,
    stage: Annotated[
        list[str] | None, Option(help=f"One of {', '.join(STAGES)}; repeatable. Default: pd, ai and ac.")
    ] = None,
    method: Annotated[
        Literal["screened", "exact"], Option(help="exact refits for every candidate, screened for the likeliest.")
    ] = "screened",
    folds: Annotated[int | None, Option(min=2, help="Score by cross-validation. Default: one 80/20 split.")] = None,
    start: Annotated[str | None, Option(help="Add to this set. Default: begin with nothing.")] = None,
    pool: Annotated[str, Option(help="thesis, all, or templates with commas between.")] = "all",
    pos: Annotated[list[str] | None, Option(help="Search apart for this prefix of the POS tag; repeatable.")] = None,
    budget: Annotated[float | None, Option(min=0, metavar="SECONDS", help="Keep what is found by then.")] = None,
    seed: Seed = 0,
    layer: Layer = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Choose templates by greedy forward search, and store them as a set.

    If it is stopped, the same command goes on from the last finished round.
    """
    selected = open_store(db).select_features(
        corpus,
        name,
        stages=[each for entry in stage or ["pd,ai,ac"] for each in entry.split(",")],
        method=method,
        folds=folds,
        start=start,
        pool=pool,
        pos=pos or (),
        budget=budget,
        seed=seed,
        layer=layer,
        jobs=jobs,
        scheduler=scheduler,
    )
    if json:
        show_json(selected.as_dict())
        return
    rows = [(s.stage, s.predicate_pos, s.step, s.template, s.score, s.gain) for s in selected.chosen]
    show_table(["stage", "POS", "round", "template", "score", "gain"], rows)
    show(
        f"\nStored the feature set '{name}': {count_of(len(rows), 'template')} chosen in "
        f"{count_of(len(selected.steps), 'trial')}.\n"
        "The search fitted these scores, so measure on other sentences:\n"
        f"  srldb train CORPUS --dev CORPUS --features {quote(name)}"
    )


def import_(
    folder: Annotated[Path, Argument(help="A folder of mate-tools .feats files.")],
    name: Annotated[str | None, Option(help="The name of the new set. Default: the folder's.")] = None,
    pruning: OwnPruning = None,
    reranker: OwnReranker = None,
    core_labels: CoreLabels = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store a folder of .feats files as a set."""
    store = open_store(db)
    show_set(store.import_feature_set(folder, name, pruning=pruning, reranker=reranker, core_labels=core_labels), json)


def export(
    name: SetName,
    output: Annotated[Path, Option("--output", "-o", help="The folder to write.")],
    json: Json = False,
    db: Db = None,
) -> None:
    """Write a set as a folder of mate-tools .feats files."""
    warn_of_suffix(output, output.suffix.lower(), [], "a folder")
    open_store(db).export_feature_set(name, output)
    show_json({"feature_set": name, "folder": output}) if json else show(f"Wrote {name} to {output}.")
