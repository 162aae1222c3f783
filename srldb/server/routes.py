"""The service's routes. Their docstrings appear in /openapi.json."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files

import msgspec
from fastapi import FastAPI, Request, Response

from . import openapi
from .access import Access
from .batching import Input, Queue
from .catalogue import Catalogue
from .guard import Guard
from .labelling import check_sizes, labelled
from .limits import Limits
from .messages import HealthReply, LabelRequest, ModelsReply, PredictRequest, decoded

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
OPEN_PATHS = frozenset([*_PAGE, "/healthz", "/openapi.json"])


@dataclass(frozen=True)
class _LabelTask:
    """Unlike a `partial`, it is equal to another with the same options, so that their requests can share a batch."""

    method: Callable[..., list[bytes]]
    verbs_only: bool
    min_probability: float

    def __call__(self, inputs: list[Input]) -> list[bytes]:
        return self.method(inputs, verbs_only=self.verbs_only, min_probability=self.min_probability)


def application(catalogue: Catalogue, limits: Limits, access: Access) -> FastAPI:
    # With no openapi_url, FastAPI adds no Swagger page, which would load scripts from a CDN.
    app = FastAPI(title="srldb", summary="Semantic role labelling.", version=version("srldb"), openapi_url=None)
    app.add_middleware(Guard, access=access, max_body=limits.max_body)
    queue = Queue(limits)

    @app.post("/v1/label", operation_id="label")
    async def label(request: Request) -> Response:
        """Find the predicates of texts or tokenized sentences, with their senses and arguments."""
        asked = decoded(await request.body(), LabelRequest)
        model = catalogue.named(asked.model)
        method, place = (model.label_texts, "texts[{}]") if asked.texts else (model.label_tokens, "tokens[{}]")
        if asked.verbs_only:
            model.require_tags()
        inputs = asked.texts or asked.tokens or []
        check_sizes(inputs, place, limits.max_inputs, limits.max_characters)
        task = _LabelTask(method, asked.verbs_only, asked.min_probability)
        results = await labelled(request, queue, task, inputs, place)
        return _json({"model": model.name, "results": [*map(msgspec.Raw, results)]})

    @app.post("/predict", operation_id="predict")
    async def predict(request: Request) -> Response:
        """Label the verbs of a text as AllenNLP's server does."""
        asked = decoded(await request.body(), PredictRequest)
        model = catalogue.named(asked.model)
        model.require_tags()
        check_sizes([asked.sentence], "sentence", limits.max_inputs, limits.max_predict_characters)
        (result,) = await labelled(request, queue, model.predict, [asked.sentence], "sentence")
        return _json(msgspec.Raw(result))

    @app.get("/v1/models", operation_id="models")
    async def models() -> Response:
        """List the loaded models with their checksums, and the server's limits."""
        return _json(ModelsReply(models=[each.record() for each in catalogue.models], limits=limits.as_dict()))

    @app.get("/healthz", operation_id="health")
    async def health() -> Response:
        """Report that the server is ready. It answers nothing until its models are warmed up."""
        return _json(HealthReply(status="ready"))

    _add_file(app, "/openapi.json", msgspec.json.encode(openapi.document(app, limits, access)), "application/json")
    for path, (name, media_type) in _PAGE.items():
        _add_file(app, path, (files("srldb.server") / "page" / name).read_bytes(), media_type)
    return app


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _add_file(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    @app.get(path, include_in_schema=False)
    async def file() -> Response:
        return Response(content, media_type=media_type)
