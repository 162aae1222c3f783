"""Formats runs and their settings for display."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._util.plurals import count_of
from ..corpus.sentence import NO_LAYER

# What to say of a run that lacks a condition which the run beside it has.
_OPPOSITES = {"reranker": "no reranker", "gold senses": "predicted senses", "predicates found": "predicates given"}


def model_name(run: Mapping[str, Any]) -> str:
    return f"{run['model']}:{run['version']}" if run["version"] else str(run["model"])


def distinct_names(runs: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return each run's model, with the conditions that tell it from the other runs."""
    notes = [conditions(run) for run in runs]
    names = []
    for run, own in zip(runs, notes, strict=True):
        differing = [note for note in own if not all(note in each for each in notes)]
        lacking = [_OPPOSITES[note] for each in notes for note in each if note not in own and note in _OPPOSITES]
        names.append(", ".join([model_name(run), *differing, *lacking]))
    return names


def las_of(run: Mapping[str, Any]) -> float | None:
    """Return the run's LAS, or None if a model read the gold trees, where a LAS of 100 would mean nothing."""
    return None if run["sha256"] and run["layer"] == "gold" else run["las"]


def spelt(setting: object) -> str:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return "none" if setting is None else str(setting)


def conditions(run: Mapping[str, Any]) -> list[str]:
    """Return notes on the conditions that affect whether this run's scores are comparable with another's."""
    overlap = run["training_overlap"] or 0
    notes = {
        "ORACLE": run["oracle"],
        "ON TRAINING DATA": run["on_training_data"],
        f"{count_of(overlap, 'sentence')} seen in training": overlap and not run["on_training_data"],
        f"AGAINST THE OUTPUT OF {run['labelled_by']}": run["labelled_by"],
        f"protocol {run['protocol']}": run["protocol"],
        f"{run['folds']}-fold cross-validation": run["folds"],
        "reranker": run["reranker"],
        "gold senses": run["gold_senses"],
        "predicates found": run["predicates"] == "find",
        "predicted syntax": run["layer"] == "predicted",
        "words alone": run["layer"] == NO_LAYER,
    }
    return [note for note, holds in notes.items() if holds]
