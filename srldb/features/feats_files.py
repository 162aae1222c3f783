"""Reading and writing feature sets as folders of mate-tools .feats files.

Each file holds one stage, as blocks separated by blank lines. A block's first line is a POS prefix, or is empty for all
predicates. Every other line names a template, and anything after its first space is a comment. Lines that begin with #
are comments too.
"""

import json
import logging
from collections.abc import Mapping
from pathlib import Path

from .._util.errors import FormatError, SrldbError
from .._util.files import replacing
from .sets import ANY_POS, RECIPE, STAGES, FeatureSet, checked_name
from .templates import ALIASES, Template, canonical, parts_of

log = logging.getLogger(__name__)

# mate-tools ignores this file and reranker.feats. A folder without this file gets the thesis's recipe.
RECIPE_FILE = "recipe.json"
_THESIS_RECIPE = {"pruning": "none", "reranker": "thesis", "core_labels": None}
_MATE_NAMES = {name: alias for alias, name in ALIASES.items()}


def read_folder(folder: Path, name: str, catalogue: Mapping[str, Template]) -> FeatureSet:
    paths = {stage: folder / f"{stage}.feats" for stage in STAGES}
    templates = {stage: _read_stage(path, stage, catalogue) for stage, path in paths.items() if path.exists()}
    for stage in ("ai", "ac"):
        if stage not in templates:
            raise SrldbError(
                f"There is no {paths[stage]}. Give a folder that contains pd.feats, ai.feats and ac.feats."
            )
    if not templates["ac"]:
        raise FormatError(str(paths["ac"]), None, "there is no template in this file.")
    if "pd" not in templates:
        log.warning("There is no %s, so senses will use the templates of the default set.", paths["pd"])
    templates = {stage: groups for stage, groups in templates.items() if groups}
    path = folder / RECIPE_FILE
    try:
        recipe = _THESIS_RECIPE | json.loads(path.read_bytes() if path.exists() else "{}")
        if not (recipe["pruning"] and recipe["reranker"]):
            raise SrldbError('Write "none" for no pruning or no reranker.')
        return FeatureSet(name, templates, **recipe)
    except (ValueError, TypeError) as error:
        raise FormatError(str(path), None, f"this must be a JSON object with {', '.join(RECIPE)}.") from error
    except SrldbError as error:
        raise FormatError(str(path), None, str(error)) from error


def _read_stage(path: Path, stage: str, catalogue: Mapping[str, Template]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    prefix = None  # between blocks
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeError as error:
        raise FormatError(str(path), None, "this is not UTF-8 text. Save it as UTF-8.") from error
    for number, line in enumerate(lines, 1):
        word, comment, *_ = *line.split(), "", ""
        if word.startswith("#"):
            continue
        if comment.startswith("+"):
            log.warning("%s, line %d: what follows a space is a comment. Write a conjunction as A+B.", path, number)
        try:
            if prefix is None:
                prefix = word or ANY_POS
                if not word.isprintable():
                    raise SrldbError("this is not UTF-8 text. Save it as UTF-8.")
                if any(part in catalogue or part in ALIASES for part in parts_of(word)):
                    raise SrldbError(f"a block begins with a POS prefix, or an empty line for all, not with {word}.")
                if word:
                    groups.setdefault(prefix, [])
            elif not word:
                prefix = None
            else:
                template, names = checked_name(stage, word, catalogue), groups.setdefault(prefix, [])
                if canonical(template) not in map(canonical, names):
                    names.append(template)
        except SrldbError as error:
            raise FormatError(str(path), number, str(error)) from error
    return groups


def write_folder(feature_set: FeatureSet, folder: Path, catalogue: Mapping[str, Template]) -> None:
    """Write a feature set as a folder of .feats files.

    A stage that the set omits gets an empty file. A stage that has no templates gets a file containing only `*`.
    """
    texts = {RECIPE_FILE: json.dumps({name: getattr(feature_set, name) for name in RECIPE}, indent=2) + "\n"}
    for stage in STAGES:
        blocks = [
            "\n".join(["" if prefix == ANY_POS and names else prefix, *(_line(name, catalogue) for name in names), ""])
            for prefix, names in feature_set.templates.get(stage, {}).items()
        ]
        texts[f"{stage}.feats"] = "\n".join(blocks)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        with replacing(folder / name) as scratch:
            scratch.write_text(text, "utf-8", newline="\n")


def _line(name: str, catalogue: Mapping[str, Template]) -> str:
    """Format a template's line, with the SQL of any user-defined part as a comment for whoever imports the folder."""
    user_defined = [catalogue[part] for part in parts_of(name) if part in catalogue and not catalogue[part].built_in]
    comments = [f"# {each.name}: {' '.join(each.expression.split())}" for each in user_defined]
    return " ".join(["+".join(_MATE_NAMES.get(part, part) for part in parts_of(name)), *comments])
