"""How runs and their settings are named to people."""

from collections.abc import Mapping
from typing import Any


def model_name(run: Mapping[str, Any]) -> str:
    return f"{run['model']}:{run['version']}" if run["version"] else str(run["model"])


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def spelt(setting: object) -> str:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "none" if setting is None else str(setting)


def conditions(run: Mapping[str, Any]) -> list[str]:
    """Whatever makes a run's scores unlike those of another."""
    notes = {
        "ORACLE": run["oracle"],
        "ON TRAINING DATA": run["on_training_data"],
        f"protocol {run['protocol']}": run["protocol"],
        f"{run['folds']}-fold cross-validation": run["folds"],
        "reranker": run["reranker"],
        "gold senses": run["gold_senses"],
        "predicates found": run["predicates"] == "find",
        "predicted syntax": run["layer"] == "predicted",
    }
    return [note for note, holds in notes.items() if holds]
