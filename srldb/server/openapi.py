"""The OpenAPI document. FastAPI lists the routes, and this module adds their bodies, statuses and limits."""

from typing import Any

import msgspec
from fastapi import FastAPI

from . import messages
from .access import Access
from .guard import UPLOAD_SECONDS
from .limits import Limits

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
# The request and the reply of each route.
_BODIES: dict[str, tuple[type | None, type]] = {
    "/v1/label": (messages.LabelRequest, messages.LabelReply),
    "/predict": (messages.PredictRequest, messages.PredictReply),
    "/v1/models": (None, messages.ModelsReply),
    "/healthz": (None, messages.HealthReply),
}
_EXAMPLE = "Ann sold the car."


def document(app: FastAPI, limits: Limits, access: Access) -> Json:
    found, stated = app.openapi(), limits.as_dict()
    found["info"]["x-limits"] = stated
    found["components"] = {"schemas": _schemas(stated)}
    if access.token:
        found["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, (request, reply) in _BODIES.items():
        (operation,) = found["paths"][path].values()
        responses = operation["responses"]
        responses["200"] |= _content(reply)
        responses["403"] = _refusal("The Host is not allowed, or a page of another site sent the request.")
        if access.token and path not in access.open_paths:
            operation["security"] = [{"token": []}]
            responses["401"] = _refusal("The token is missing or wrong.")
        if request:
            operation["requestBody"] = {"required": True} | _content(request)
            responses |= _labelling_refusals(stated)
    return found


def _schemas(limits: dict[str, int]) -> Json:
    kinds = [messages.Refusal, *(kind for pair in _BODIES.values() for kind in pair if kind)]
    _, schemas = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    label, predict = schemas["LabelRequest"], schemas["PredictRequest"]
    label |= {"oneOf": [{"required": ["texts"]}, {"required": ["tokens"]}], "examples": [{"texts": [_EXAMPLE]}]}
    predict["examples"] = [{"sentence": _EXAMPLE}]
    texts, tokens = label["properties"]["texts"], label["properties"]["tokens"]
    texts["maxItems"] = tokens["maxItems"] = limits["max_inputs"]
    texts["items"]["maxLength"] = limits["max_characters"]
    predict["properties"]["sentence"]["maxLength"] = limits["max_predict_characters"]
    tokens["items"]["maxItems"] = limits["max_tokens"]
    return schemas


def _labelling_refusals(limits: dict[str, int]) -> Json:
    too_large = (
        "The request is past a limit: {max_body:,} bytes in the body, {max_inputs:,} inputs, {max_characters:,} "
        "characters in an input ({max_predict_characters:,} for /predict), or {max_tokens:,} words in a list of tokens."
    )
    full = "The queue is full: it holds {max_queue:,} requests, or {max_queue_characters:,} characters."
    retry = {"description": "Seconds to wait before trying again.", "schema": {"type": "integer"}}
    return {
        "408": _refusal(f"The body did not arrive within {UPLOAD_SECONDS} seconds."),
        "413": _refusal(too_large.format_map(limits)),
        "422": _refusal("The request is malformed, names an unknown model, or has an input that cannot be labelled."),
        "503": _refusal(full.format_map(limits)) | {"headers": {"Retry-After": retry}},
    }


def _refusal(description: str) -> Json:
    return {"description": description} | _content(messages.Refusal)


def _content(kind: type) -> Json:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(name=kind.__name__)}}}}
