"""The routes of `bioner serve`."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import tagging_threads
from bioner_tf.data.formats import to_json
from bioner_tf.export.loading import Export
from bioner_tf.serving import answers, page, protocol, schemas
from bioner_tf.serving.intake import MAX_BODY_BYTES, MAX_OPEN_BYTES, MAX_OPEN_REQUESTS, Intake
from bioner_tf.serving.models import Models, Offer
from bioner_tf.stages.long_texts import find_in_short_calls
from bioner_tf.stages.plan import Plan


def create_app(export: Export, offers: Sequence[Offer] = ()) -> FastAPI:
    """The whole web application.

    Args:
        export: the graph that answers TensorFlow Serving's routes.
        offers: the models of `POST /tag`, of which the first is `export`'s. By default it is the
            only one, with its own stages.
    """
    app = FastAPIOffline(title="bioner", version="1", description=schemas.LIMITS, redoc_url=None)
    models = Models(
        offers or [Offer.of_export(protocol.MODEL_NAME, export, Plan.of(export.stages))]
    )
    intake = Intake()
    # Each open request has a thread, which mostly waits for the batcher.
    request_threads = ThreadPoolExecutor(MAX_OPEN_REQUESTS)
    # The other signatures run whole. There are enough threads that large calls cannot take all.
    signature_threads = ThreadPoolExecutor(tagging_threads() + MAX_OPEN_BYTES // MAX_BODY_BYTES)
    model = f"/v1/models/{protocol.MODEL_NAME}"
    version = f"{model}/versions/{export.version}"

    def documents(asked: schemas.TagRequest) -> Any:
        tagger = models.tagger(asked.model)
        return list(
            map(to_json, tagger.tag(asked.documents(), asked.min_score, labels=asked.labels))
        )

    def entities(texts: list[str], in_rows: bool) -> Any:
        found = find_in_short_calls(models.entities.find_in_texts, texts)
        # Each request is padded alone, so none is widened, or refused, because of another.
        return protocol.reply(export.pad(found, len(texts)), in_rows)

    # The examples are this model's own answers.
    example = schemas.parse_tag_request({"texts": [schemas.EXAMPLE]})
    tag_docs = schemas.documented(example.model_json_schema(), documents(example))
    predict_docs = schemas.documented(schemas.PREDICT_REQUEST, entities(example.texts, True))

    @app.post("/tag", response_model=list[answers.TaggedDocument], **tag_docs)
    async def tag(request: Request) -> Response:
        """A document for each text, as `bioner tag` writes it."""
        async with intake.admit(request) as body:
            asked = schemas.parse_tag_request(body)
            return await _answer(request_threads, lambda: documents(asked))

    @app.get("/models")
    async def offered() -> list[answers.OfferedModel]:
        """The models that `POST /tag` can use. The first is its default."""
        return [
            answers.OfferedModel(name=name, labels=list(offer.labels), stages=list(offer.stages))
            for name, offer in models.offers.items()
        ]

    @app.post(f"{version}:predict", response_model=answers.Predictions, **predict_docs)
    @app.post(f"{model}:predict", response_model=answers.Predictions, **predict_docs)
    async def predict(request: Request) -> Response:
        """Call a signature, in TensorFlow Serving's row or column form."""
        async with intake.admit(request) as body:
            signature, inputs, in_rows = protocol.parse_request(body, export.inputs)
            if signature != protocol.DEFAULT_SIGNATURE:
                return await _answer(
                    signature_threads,
                    lambda: protocol.reply(export.call(signature, inputs), in_rows),
                )
            texts = inputs["text"].tolist()
            return await _answer(request_threads, lambda: entities(texts, in_rows))

    @app.get(version)
    @app.get(model)
    async def status() -> dict[str, Any]:
        """The version that is served."""
        return protocol.status(export)

    @app.get(f"{version}/metadata")
    @app.get(f"{model}/metadata")
    async def metadata() -> dict[str, Any]:
        """The inputs and outputs of each signature."""
        return protocol.metadata(export)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, however busy the server is."""
        return {"status": "ok"}

    @app.exception_handler(Exception)
    @app.exception_handler(HTTPException)
    @app.exception_handler(BionerError)
    async def failure(request: Request, error: Exception) -> Response:
        if isinstance(error, BionerError):
            return JSONResponse({"error": str(error)}, 400)
        if not isinstance(error, HTTPException):
            return JSONResponse({"error": "internal error; see the server's log"}, 500)
        hint = f"; this server has {version}, and /docs lists its paths"
        message = error.detail + (hint if error.status_code == 404 else "")
        return JSONResponse({"error": message}, error.status_code, error.headers)

    app.include_router(page.router({name: offer.labels for name, offer in models.offers.items()}))
    return app


async def _answer(threads: ThreadPoolExecutor, content: Callable[[], Any]) -> Response:
    """Work out and encode an answer on another thread, so that the server stays responsive."""
    try:
        return await asyncio.wrap_future(threads.submit(lambda: JSONResponse(content())))
    except asyncio.CancelledError:  # uvicorn cancels only the requests that outlast a shutdown.
        raise HTTPException(503, "the server is stopping") from None
