"""features list|show|sets|materialize."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from .common import REFERENCE_HELP, Db, Json, Layer, OnlyCorpus, group, open_store
from .printing import show, show_fields, show_json, show_table

if TYPE_CHECKING:
    from srldb.analysis.template_profile import Profile
    from srldb.features.sets import FeatureSet

app = group("Feature templates, feature sets and their instances.")


@app.command("list")
def list_(json: Json = False, db: Db = None) -> None:
    """List the templates."""
    templates = open_store(db).templates().values()
    if json:
        show_json([template.as_dict() for template in templates])
    else:
        show_table(["template", "scope", "description"], [(t.name, t.scope, t.description) for t in templates])


@app.command("show")
def show_(
    template: Annotated[str, Argument(help="A template, or a conjunction such as ArgPOS+Sense.")],
    corpus: Annotated[str | None, Option(help="Where the values come from. Default: the largest corpus.")] = None,
    stage: Annotated[Literal["pi", "pd", "ai", "ac"], Option(help="Whose examples and labels to count.")] = "ac",
    model: Annotated[str | None, Option(help=f"Show the weights in this model: {REFERENCE_HELP}")] = None,
    limit: Annotated[int, Option(min=0, help="How many values to show.")] = 15,
    layer: Layer = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Show a template's SQL, coverage and commonest values, with their labels and weights."""
    profile = open_store(db).profile_template(template, corpus, stage=stage, model=model, layer=layer, limit=limit)
    if json:
        show_json(profile)
    else:
        show_profile(profile, weights=model is not None)


def show_profile(profile: "Profile", *, weights: bool = False) -> None:
    for part in profile.parts:
        show_fields(
            {"template": part.name, "scope": part.scope, "SQL": part.expression, "says": part.description or None}
        )
        show()
    show(
        f"In {profile.corpus}, {profile.coverage:.1f}% of the {profile.examples:,} examples of {profile.stage} have a "
        f"value. Of {profile.distinct:,} different values, {profile.seen_once:,} occur once.\n"
    )
    rows = [
        (
            "(none)" if each.value is None else each.value or "(empty)",
            each.count,
            ", ".join(f"{label} {count / each.count:.0%}" for label, count in each.labels.items()),
            ", ".join(f"{label} {weight:+.2f}" for label, weight in each.weights.items()),
        )
        for each in profile.values
    ]
    width = 4 if weights else 3
    show_table(["value", "count", "labels", "weights"][:width], [row[:width] for row in rows])
    if weights and not any(each.weights for each in profile.values):
        show(f"\nThe model has no weights for these values in {profile.stage}. `srldb model show` lists its templates.")


@app.command()
def sets(
    name: Annotated[str | None, Argument(help="Show this set's templates.")] = None, json: Json = False, db: Db = None
) -> None:
    """List the feature sets, or show one."""
    from srldb.features.sets import STAGES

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


@app.command()
def materialize(
    corpus: OnlyCorpus = None,
    features: Annotated[str, Option(help="The feature set.")] = "default",
    layer: Layer = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Store a corpus's feature instances, for the feature_instances view and for training."""
    done = open_store(db).materialize(corpus, features, layer=layer)
    if json:
        show_json(done._asdict())
    else:
        show(
            f"The instances of {done.feature_set} on the {done.layer} layer of '{done.corpus}' are stored: "
            f"{done.templates} templates, of which {done.extracted} had to be extracted."
        )
