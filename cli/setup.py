"""The `setup` command."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from .common import Db, Jobs, Json, named_store, open_store
from .printing import cell, show, show_json
from .terminal import say

if TYPE_CHECKING:
    from srldb import Store
    from srldb.api.setup import SetUp


def setup(
    language: Annotated[str, Argument(help="The code of a language that has a recipe, such as en, de or zh.")],
    quick: Annotated[bool, Option("--quick", help="Train a rougher model in a few minutes.")] = False,
    folder: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="FOLDER",
            help="Take the data from the clones, files or archives in this folder, instead of downloading it.",
        ),
    ] = None,
    name: Annotated[
        str | None, Option(help="Store the model as the next version of this name. Default: the language's code.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(
            metavar="NAME|FOLDER",
            help="The pretrained encoder to fine-tune: a name on the Hugging Face Hub, or a folder. Default: from the "
            "recipe.",
        ),
    ] = None,
    epochs: Annotated[
        int | None, Option(min=1, help="Number of passes over the corpus. Default: from the recipe.")
    ] = None,
    device: Annotated[
        str | None, Option(help="Where to train: cpu, cuda, cuda:N or mps. Default: a GPU if there is one.")
    ] = None,
    jobs: Jobs = None,
    json: Json = False,
    db: Db = None,
) -> None:
    """Make a model that labels raw text, from a public corpus.

    Downloads and checks the data, imports it, trains an encoder, scores it and labels a sentence. This needs the extra
    train. If it is stopped, the same command resumes it. Downloads come from $SRLDB_MIRROR if that is set, and are kept
    in $SRLDB_CACHE or else in the user's cache folder.
    """
    store = open_store(db)
    result = store.setup(
        language, quick=quick, from_folder=folder, name=name, encoder=encoder, epochs=epochs, device=device, jobs=jobs
    )
    if altered := result.provenance.altered:  # repeated, as the first warning has long scrolled away
        say(f"Warning: some of the data was not as published: {', '.join(altered)}.")
    if json:
        show_json(result.as_dict())
    else:
        _show_result(result)
        _show_next_commands(result, store, named_store(db))


def _show_result(result: "SetUp") -> None:
    from srldb import write
    from srldb.display.card import SCORES

    model, run = result.model, result.run
    show(f"{'Stored' if result.trained else 'The store has'} {model}, {len(model.blob) / 1e6:.2f} MB.")
    show(f"\nRun {run['run']}: on {result.dev}, from words alone and finding the predicates")
    show("   ".join(f"{title} {cell(run[key])}" for key, title in SCORES.items() if run[key] is not None) + "\n")
    write(result.example, sys.stdout, "readable")


def _show_next_commands(result: "SetUp", store: "Store", db: Path | None) -> None:
    model = result.model
    is_newest = model.version == max(each["version"] for each in store.models() if each["model"] == model.name)
    reference = shlex.quote(model.name if is_newest else model.reference)
    program = shlex.join(["srldb", "--db", str(db)] if db else ["srldb"])
    text = shlex.quote(" ".join(each.text for each in result.example))
    show(
        f"""
Next, label your own text:
  echo {text} | {program} parse - --text --model {reference}
For its licences, scores and limits:
  {program} model show {reference} --markdown"""
    )
