"""Rewrite the manual's reference parts from the source: python docs/generate.py"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer
from srldb_cli.commands import app

from srldb.features.sets import GLOBAL_FEATURES, STAGES, built_in_sets
from srldb.features.templates import SCOPES, built_in_templates
from srldb.store.views import definitions

_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end generated -->)", re.DOTALL)
_EVERYWHERE = ("db", "json")  # the conventions explain these


def prose(text: str) -> str:
    """Plain text, with the characters that Markdown would act on escaped."""
    return re.sub(r"([\\*<$]|(?<!\w)_)", r"\\\1", " ".join(text.split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def leaves(command: Any, path: str = "srldb") -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield path, command
    for name, member in getattr(command, "commands", {}).items():
        yield from leaves(member, f"{path} {name}")


def argument_name(parameter: Any) -> str:
    name: str = parameter.name.upper() + ("..." if parameter.nargs == -1 else "")
    return name if parameter.required else f"[{name}]"


def help_row(parameter: Any, context: typer.Context) -> tuple[str, str]:
    """What --help says of a parameter."""
    if parameter.param_type_name == "argument":
        return f"`{argument_name(parameter)}`", prose(parameter.help or "")
    spelling, meaning = parameter.get_help_record(context)
    return f"`{spelling}`", prose(meaning)


def commands() -> Iterator[str]:
    for path, command in leaves(typer.main.get_command(app)):
        parameters = [each for each in command.params if each.name not in _EVERYWHERE]
        usage = [path, *(argument_name(each) for each in parameters if each.param_type_name == "argument")]
        usage += ["[--json]" for each in command.params if each.name == "json"]
        yield f"### {path}"
        yield f"`{' '.join(usage)}`"
        yield prose(command.help)
        if parameters:
            yield table(["Parameter", "Meaning"], (help_row(each, typer.Context(command)) for each in parameters))


def views() -> Iterator[str]:
    templates = built_in_templates()
    for name, view in definitions().items():
        yield f"### {name}"
        yield prose(view.comment)
        rows = [(f"`{column}`", prose(text)) for column, text in view.columns.items() if column not in templates]
        if len(rows) < len(view.columns):
            rows.append(("Other columns", "One for each [template](templates.md) of this scope, named after it."))
        yield table(["Column", "Meaning"], rows)


def templates() -> Iterator[str]:
    for scope in SCOPES:
        in_scope = [each for each in built_in_templates().values() if each.scope == scope]
        yield f"### {scope.capitalize()} templates"
        yield table(
            ["Template", "Value", "SQL"],
            ((f"`{t.name}`", prose(t.description), f"`{' '.join(t.expression.split())}`") for t in in_scope),
        )
    yield "### Global features"
    yield table(["Feature", "Value"], ((f"`{name}`", prose(text)) for name, text in GLOBAL_FEATURES.items()))


def sets() -> Iterator[str]:
    for name, feature_set in built_in_sets().items():
        core = f"`{feature_set.core_labels}`" if feature_set.core_labels else "the corpus's numbered roles"
        yield f"### {name}"
        yield f"Pruning: {feature_set.pruning}. Reranker: {feature_set.reranker}. Core labels: {core}."
        rows = [
            (f"`{stage}`", f"`{pos}`", ", ".join(names))
            for stage in STAGES
            for pos, names in feature_set.templates.get(stage, {}).items()
        ]
        yield table(["Stage", "POS", "Templates"], rows)


PARTS = {part.__name__: part for part in (commands, views, templates, sets)}


def refreshed(text: str) -> str:
    return _PART.sub(lambda match: "\n".join([match[1], "\n\n".join(PARTS[match[2]]()), "", match[3]]), text)


if __name__ == "__main__":
    for page in Path(__file__).parent.rglob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
