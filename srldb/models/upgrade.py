"""Reading older model formats. Only the parsed JSON is upgraded: the file's bytes and checksum stay as they are."""

from typing import Any

from .input_check import OPTIONAL_COLUMNS, reads_column

# Format 1 does not record how many training words had a value in each column, so typical fractions are assumed.
_TYPICAL_SHARES = {"lemma": 1.0, "upos": 1.0, "feats": 0.5}


def from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a format 1 document, which always holds a linear system and has its templates in the description."""
    description, system = dict(document["description"]), dict(document["system"])
    system["features"] = {name: description.pop(name) for name in ("feature_set", "templates", "context")}
    description |= {"protocol": system["options"]["protocol"], "columns": _columns_used(system), "sentences": None}
    return {"description": description, "system": system}


def _columns_used(system: dict[str, Any]) -> dict[str, float]:
    """Return the optional columns that are read by templates for which the model has learnt at least one value."""
    classifiers = [
        each for stage in ("pi", "ai", "ac") if stage in system for each in system[stage]["classifiers"].values()
    ]
    classifiers += [system["states"]] if "states" in system else []
    learnt = {name for each in classifiers for name, values in each["space"]["values"].items() if any(values)}
    # PredKey falls back on the form, so its values do not show that there were lemmas.
    expressions = [
        each["expression"] for each in system["features"]["templates"] if each["name"] in learnt - {"PredKey"}
    ]
    return {
        name: _TYPICAL_SHARES[name] for name in OPTIONAL_COLUMNS if any(reads_column(sql, name) for sql in expressions)
    }
