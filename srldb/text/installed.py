"""Finding installed spaCy pipelines. Importing spaCy takes a second and 100 MB, so this only reads their files."""

import json
import re
import shlex
from collections.abc import Mapping
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .._util.errors import SrldbError
from .._util.extras import require_extra
from .._util.files import PathLike
from ..corpus.sentence import Parser


def installed_pipelines() -> set[str]:
    require_extra("spacy", "Parsing with a spaCy pipeline")
    return entry_points(group="spacy_models").names


def not_installed(name: str) -> SrldbError:
    command = shlex.join(["python", "-m", "spacy", "download", name])
    install = f"Install it with `{command}`, or give" if re.fullmatch(r"\w+", name) else "Give"
    return SrldbError(f"There is no spaCy pipeline '{name}' here. {install} its folder to --spacy.")


def not_loadable(source: str, cause: Exception | str) -> SrldbError:
    return SrldbError(f"The spaCy pipeline {source} cannot be loaded. {cause}")


def folder_of(source: str) -> Path:
    """Return an installed pipeline's package folder or, for a path, the folder that holds the pipeline's files."""
    if source in installed_pipelines() and (package := find_spec(source)) and package.origin:
        return Path(package.origin).parent
    if not (path := Path(source)).is_dir():
        raise not_installed(source)
    # The folder of a pipeline's package holds the pipeline itself one level down.
    configs = [*path.glob("config.cfg"), *sorted(path.glob("*/config.cfg"))]
    return configs[0].parent if configs else path


def parser_of(meta: Mapping[str, Any]) -> Parser:
    return Parser(f"{meta['lang']}_{meta['name']}", meta["version"])


def parser_named(source: str) -> Parser:
    """Return the name and version of the pipeline that `load_pipeline` would load, without loading it."""
    try:
        return parser_of(json.loads((folder_of(source) / "meta.json").read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise not_loadable(source, "It has no meta.json with a lang, a name and a version.") from error


def remedy(pipeline: str) -> str:
    return f"Train on that syntax: `srldb annotate CORPUS --spacy {pipeline} --name NEW`, then `srldb train NEW`."


def pipeline_source(given: PathLike | None, recorded: Parser | None, model: str, folder: str | None = None) -> str:
    """Return the name or path of the pipeline to use.

    This is `given` if there is one. Otherwise it is the pipeline that the model records, taken from `folder` if that
    exists, or else from the installed packages.
    """
    if given is not None:
        return str(Path(given).resolve() if Path(given).is_dir() else given)
    installed = installed_pipelines()
    if not recorded:
        raise SrldbError(
            f"{model} learnt from its corpus's own syntax, so it names no spaCy pipeline to parse text. "
            f"{remedy('PIPELINE')} Or give --spacy a pipeline that follows the corpus's scheme, or train with "
            "--system encoder, which needs no parser."
        )
    if folder and Path(folder).is_dir():
        return folder
    # A pipeline can run code, so a name in a model file may only select an installed pipeline, never a folder or
    # another package.
    if recorded.name not in installed:
        raise not_installed(recorded.name)
    return recorded.name
