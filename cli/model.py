"""The commands for stored models: `model list|show|combine|alias|export|import|remove`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from .common import Db, ExpectSha256, Force, Json, Reference, group, open_store
from .feature_sets import show_templates
from .printing import show, show_fields, show_json, show_table
from .suffixes import warn_of_suffix
from .train import show_trained

if TYPE_CHECKING:
    from srldb import Model

app = group("Manage stored models, their versions and their aliases.")

Stored = Annotated[str, Argument(help="A stored model: name, name:3 or name@alias.")]


@app.command("list")
def list_(json: Json = False, db: Db = None) -> None:
    """List every version of every stored model."""
    models = open_store(db).models()
    if json:
        show_json(models)
        return
    columns = ["aliases", "system", "corpus", "feature_set"]
    models = [m | {"corpus": m["trained_on"]} if len(m["trained_on"]) > 1 else m for m in models]
    rows = [
        (f"{m['model']}:{m['version']}", *(m[name] for name in columns), m["size_bytes"] / 1e6, m["sha256"][:12])
        for m in models
    ]
    show_table(["model", *columns, "MB", "sha256"], rows)


@app.command("show")
def show_(
    model: Reference,
    markdown: Annotated[
        bool, Option("--markdown", help="Print a model card with the data, licences, scores, use and limits.")
    ] = False,
    expect_sha256: ExpectSha256 = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Show what a model was trained on, with its options and templates."""
    if markdown and json:
        raise BadParameter("Choose either --markdown or --json.")
    if markdown:
        show(open_store(db).model_card(model, expect_sha256=expect_sha256).rstrip())
        return
    record = open_store(db).describe_model(model, expect_sha256=expect_sha256)
    if json:
        show_json(record)
        return
    templates = record.pop("templates")
    if provenance := record.pop("provenance"):
        record["sources"] = "; ".join(f"{each['title']} ({each['licence']})" for each in provenance["sources"])
        record["not_as_published"] = provenance["altered"]
    corpora = record.pop("corpora")
    for key in ("corpus", "corpus_fingerprint", "trained_on") if len(corpora) > 1 else ("trained_on",):
        record.pop(key, None)
    for key in ("parameters", "libraries"):
        record[key] = " ".join(f"{name}={value}" for name, value in record[key].items() if value is not None)
    show_fields({name.replace("_", " "): value for name, value in record.items()})
    show()
    columns = ["corpus", "revision", "language", "layer", "sentences", "model_labelled"]
    rows = [(*(each[name] for name in columns), each["fingerprint"][:12]) for each in corpora]
    show_table(["trained on", *columns[1:], "fingerprint"], rows)
    if templates:
        show()
        show_templates(templates)


@app.command()
def combine(
    first: Annotated[str, Argument(help="An encoder model: name, name:3, name@alias or a file.")],
    second: Annotated[str, Argument(help="A pipeline model. The two may be given in either order.")],
    name: Annotated[str, Option(help="Store the result as the next version of this name.")],
    dev: Annotated[str, Option(help="The corpus on which the weights of the two models are chosen.")],
    json: Json = False,
    db: Db = None,
) -> None:
    """Mix the probabilities of an encoder and a pipeline model in one new model."""
    combined = open_store(db).combine_models(first, second, name, dev=dev)
    if json:
        show_json(combined.as_dict())
    else:
        show_trained(combined)


@app.command()
def alias(
    model: Stored,
    alias: Annotated[str, Argument(help="The alias, such as best.")],
    remove: Annotated[bool, Option("--remove", help="Remove the alias instead of setting it.")] = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Make name@ALIAS refer to a model version. An existing alias is moved."""
    store = open_store(db)
    version = store.remove_alias(model, alias) if remove else store.alias_model(model, alias)
    if json:
        show_json({"reference": version, "alias": alias, "removed": remove})
    else:
        show(f"{version.partition(':')[0]}@{alias} {'no longer points' if remove else 'now points'} to {version}.")


@app.command()
def export(
    model: Reference,
    output: Annotated[Path, Option("--output", "-o", help="The file to write, by convention NAME.srlmodel.")],
    force: Force = False,
    expect_sha256: ExpectSha256 = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Export a model as a single file, which can be used without a store."""
    exported = open_store(db).export_model(model, output, expect_sha256=expect_sha256, force=force)
    warn_of_suffix(output, output.suffix.lower(), [".srlmodel", ".zip"], "a srldb model")
    _report(exported, f"Wrote {exported} to {output}.", json)


@app.command("import")
def import_(
    file: Annotated[
        str,
        Argument(help="An exported model: a file, an https:// address, or hf://OWNER/REPO[@REVISION]/PATH."),
    ],
    name: Annotated[
        str | None,
        Option(help="Store the model as the next version of this name. Default: the file name without its extension."),
    ] = None,
    expect_sha256: ExpectSha256 = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Import an exported model into the store, from a file or an address.

    An hf:// address is a file on the Hugging Face Hub, and uses $HF_ENDPOINT and $HF_TOKEN. A plain http:// address
    needs all 64 digits of --expect-sha256.
    """
    stored = open_store(db).import_model(file, name, expect_sha256=expect_sha256)
    _report(stored, f"Stored {stored}.", json)


def _report(model: "Model", message: str, json: bool) -> None:
    if json:
        show_json({"name": model.name, "version": model.version, "sha256": model.sha256})
    else:
        show(message)


@app.command()
def remove(
    model: Stored,
    force: Annotated[bool, Option("--force", help="Remove its runs and aliases too.")] = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Remove one version of a model. Its version number is never reused."""
    removed = open_store(db).remove_model(model, force=force)
    if json:
        show_json({"removed": removed})
    else:
        show(f"Removed the model {removed}.")
