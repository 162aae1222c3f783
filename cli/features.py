"""The commands for feature templates and their instances: `features list|show|define|remove|materialize`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from srldb._util.plurals import count_of

from . import feature_sets
from .common import REFERENCE_HELP, Db, Json, Layer, OnlyCorpus, group, open_store
from .printing import show, show_fields, show_json, show_table

if TYPE_CHECKING:
    from srldb.analysis.template_profile import Profile

app = group("Manage feature templates, sets and instances.")


@app.command("list")
def list_(json: Json = False, db: Db = None) -> None:
    """List the feature templates."""
    templates = open_store(db).templates().values()
    if json:
        show_json([template.as_dict() for template in templates])
    else:
        show_table(["template", "scope", "description"], [(t.name, t.scope, t.description) for t in templates])


@app.command("show")
def show_(
    template: Annotated[str, Argument(help="A template, or a conjunction such as ArgPOS+Sense.")],
    corpus: Annotated[
        str | None, Option(help="The corpus to take the values from. Default: the largest corpus.")
    ] = None,
    stage: Annotated[
        Literal["pi", "pd", "ai", "ac"],
        Option(
            help="The stage whose examples and labels are counted: predicate identification (pi) or disambiguation "
            "(pd), or argument identification (ai) or classification (ac)."
        ),
    ] = "ac",
    model: Annotated[str | None, Option(help=f"Also show the weights in this model. {REFERENCE_HELP}")] = None,
    limit: Annotated[int, Option(min=0, help="Number of values to show.")] = 15,
    layer: Layer = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Show a template's SQL, coverage and most common values, with their labels and weights."""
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
        f"In {profile.corpus}, it has a value in {profile.coverage:.1f}% of {count_of(profile.examples, 'example')} of "
        f"{profile.stage}: {count_of(profile.distinct, 'different value')}, {profile.seen_once:,} of them seen once.\n"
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
def define(
    name: Annotated[
        str, Argument(help="The name of the template. Redefining a template does not affect existing models.")
    ],
    sql: Annotated[
        str,
        Option(
            help="A SQL expression over pred, arg and the sentence's words. An expression that returns a list "
            "defines a set-valued template."
        ),
    ],
    description: Annotated[str, Option(help="A short description of the template.")] = "",
    corpus: Annotated[
        str | None, Option(help="The corpus to test the template on. Default: the largest corpus.")
    ] = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Validate and store a user-defined template, and show its most common values."""
    profile = open_store(db).define_template(name, sql, description=description, corpus=corpus)
    if json:
        show_json(profile)
    else:
        show_profile(profile)
        show(f"\nTry it: srldb train CORPUS --dev CORPUS --add ac:{name}")


@app.command()
def remove(
    name: Annotated[
        str, Argument(help="The name of a user-defined feature set or template, or of an unfinished selection.")
    ],
    json: Json = False,
    db: Db = None,
) -> None:
    """Remove a user-defined feature set or template. Existing models are not affected."""
    kind = open_store(db).remove_features(name)
    if json:
        show_json({"removed": name})
    else:
        show(f"Removed the {kind} '{name}'.")


@app.command()
def materialize(
    corpus: OnlyCorpus = None,
    features: Annotated[str, Option(help="The feature set whose instances are extracted.")] = "default",
    layer: Layer = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Extract and store the feature instances of a corpus.

    They can then be queried in the feature_instances view, and training reuses them.
    """
    done = open_store(db).materialize(corpus, features, layer=layer)
    if json:
        show_json(done._asdict())
    else:
        show(
            f"The instances of {done.feature_set} on the {done.layer} layer of '{done.corpus}' are stored: "
            f"{count_of(done.templates, 'template')}, of which {done.extracted} had to be extracted."
        )


app.command("sets")(feature_sets.sets)
app.command("derive")(feature_sets.derive)
app.command("compare")(feature_sets.compare)
app.command("select")(feature_sets.select)
app.command("import")(feature_sets.import_)
app.command("export")(feature_sets.export)
