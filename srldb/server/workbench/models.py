"""The list of models, and each version's lineage, scores and training curves. No model is loaded for these."""

import json
from typing import Any

from fastapi import APIRouter, Response

from ..._util.errors import UnknownNameError
from ...api.store import Store
from ...display.run_names import conditions, las_of, spelt
from . import curves
from .context import Context
from .runs import score_columns

router = APIRouter()

# The options that hold the checksum of a model that another was made from.
_PARENTS = {"parent": "Continues", "encoder": "Its encoder", "pipeline": "Its pipeline"}
_MODELS = """
SELECT *, concat(model, ':', version) AS reference,
    (
        SELECT coalesce(list({'corpus': c.corpus, 'revision': c.revision, 'sentences': r.sentences,
            'checked': r.checked, 'newest': (SELECT max(revision) FROM revisions WHERE corpus = c.corpus)
        } ORDER BY c.place), [])
        FROM model_corpora AS c JOIN revisions AS r USING (corpus, revision)
        WHERE c.model = m.model AND c.version = m.version
    ) AS corpora,
    (SELECT min(lexicon) FROM lexicons WHERE fingerprint = m.lexicon_fingerprint) AS lexicon
FROM models AS m ORDER BY model, version DESC"""


@router.get("/models")
def models(context: Context) -> Response:
    return context.render("models.html", models=_models(context.store), conditions=conditions)


@router.get("/models/{reference:name}")
def model(context: Context, reference: str) -> Response:
    stored = _models(context.store)
    found = _named(stored, reference)
    steps = context.store.sql(
        "FROM training_steps WHERE model = ? AND version = ? ORDER BY epoch", [found["model"], found["version"]]
    )
    parents = _parents(found)
    given = {name: value for name, value in found["parameters"].items() if value not in (None, [])}
    by_checksum = {each["sha256"]: each for each in stored}
    return context.render(
        "model.html",
        model=found,
        versions=[each for each in stored if each["model"] == found["model"]],
        parents=[(_PARENTS[name], checksum, by_checksum.get(checksum)) for name, checksum in parents.items()],
        children=[each for each in stored if found["sha256"] in _parents(each).values()],
        options={name: spelt(value) for name, value in given.items() if name not in parents},
        columns=score_columns(found["runs"]),
        steps=steps,
        loss=curves.curve((each.epoch, each.loss) for each in steps),
        dev_score=curves.curve((each.epoch, each.dev_score) for each in steps),
        frame=curves,
        conditions=conditions,
    )


def _models(store: Store) -> list[dict[str, Any]]:
    """Return every version, the newest of each name first, with its corpora and its runs."""
    runs: dict[tuple[str, int, str], list[dict[str, Any]]] = {}
    for run in store.sql("SELECT * EXCLUDE (scores) FROM runs ORDER BY run DESC").dicts():
        runs.setdefault((run["model"], run["version"], run["sha256"]), []).append(run | {"las": las_of(run)})
    return [
        row
        | {name: json.loads(row[name]) for name in ("parameters", "libraries")}
        | {"runs": runs.get((row["model"], row["version"], row["sha256"]), [])}
        for row in store.sql(_MODELS).dicts()
    ]


def _named(stored: list[dict[str, Any]], reference: str) -> dict[str, Any]:
    known: dict[str, dict[str, Any]] = {
        name: each
        for each in reversed(stored)
        for name in (each["reference"], each["model"], *(f"{each['model']}@{alias}" for alias in each["aliases"]))
    }
    if reference not in known:
        raise UnknownNameError.among("model", reference, known)
    return known[reference]


def _parents(model: dict[str, Any]) -> dict[str, str]:
    names = ("encoder", "pipeline") if model["system"] == "combined" else ("parent",)
    return {name: checksum for name in names if (checksum := model["parameters"].get(name))}
