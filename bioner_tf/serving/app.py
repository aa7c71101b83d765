"""The routes of `bioner serve`."""

import asyncio
from collections.abc import Callable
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
from bioner_tf.serving import page, protocol, schemas
from bioner_tf.serving.batcher import Batcher
from bioner_tf.serving.intake import MAX_BODY_BYTES, MAX_OPEN_BYTES, MAX_OPEN_REQUESTS, Intake
from bioner_tf.stages.chain import Chain
from bioner_tf.stages.entities import EntityStage
from bioner_tf.stages.long_texts import find_in_short_calls
from bioner_tf.stages.plan import Plan
from bioner_tf.tagger import Tagger


def create_app(export: Export) -> FastAPI:
    """The whole web application.

    Args:
        export: the graph that answers every route.
    """
    app = FastAPIOffline(title="bioner", version="1", description=schemas.LIMITS, redoc_url=None)
    workers = tagging_threads()
    batcher = Batcher(export.find, ThreadPoolExecutor(workers), workers)
    tagger = Tagger(Chain.after(EntityStage(export.labels, batcher.find), {}, Plan()))
    intake = Intake()
    # Each open request has a thread, which mostly waits for the batcher.
    request_threads = ThreadPoolExecutor(MAX_OPEN_REQUESTS)
    # The other signatures run whole. There are enough threads that large calls cannot take all.
    signature_threads = ThreadPoolExecutor(workers + MAX_OPEN_BYTES // MAX_BODY_BYTES)
    model = f"/v1/models/{protocol.MODEL_NAME}"
    version = f"{model}/versions/{export.version}"
    tag_docs = schemas.documented(schemas.TagRequest.model_json_schema())
    predict_docs = schemas.documented(schemas.PREDICT_REQUEST)

    @app.post("/tag", response_model=list[schemas.TaggedDocument], **tag_docs)
    async def tag(request: Request) -> Response:
        """A document for each text, as `bioner tag` writes it."""
        async with intake.admit(request) as body:
            asked = schemas.parse_tag_request(body)
            tagged = tagger.tag(asked.documents(), asked.min_score)
            return await _answer(request_threads, lambda: list(map(to_json, tagged)))

    @app.post(f"{version}:predict", **predict_docs)
    @app.post(f"{model}:predict", **predict_docs)
    async def predict(request: Request) -> Response:
        """Call a signature, in TensorFlow Serving's row or column form."""
        async with intake.admit(request) as body:
            signature, inputs, in_rows = protocol.parse_request(body, export.inputs)
            if signature != protocol.DEFAULT_SIGNATURE:
                return await _answer(
                    signature_threads,
                    lambda: protocol.reply(export.call(signature, inputs), in_rows),
                )

            def entities() -> Any:
                texts = inputs["text"].tolist()
                found = find_in_short_calls(batcher.find, texts)
                # Each request is padded alone, so none is widened, or refused, because of another.
                return protocol.reply(export.pad(found, len(texts)), in_rows)

            return await _answer(request_threads, entities)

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

    app.include_router(page.router({protocol.MODEL_NAME: export.labels}))
    return app


async def _answer(threads: ThreadPoolExecutor, content: Callable[[], Any]) -> Response:
    """Work out and encode an answer on another thread, so that the server stays responsive."""
    try:
        return await asyncio.wrap_future(threads.submit(lambda: JSONResponse(content())))
    except asyncio.CancelledError:  # uvicorn cancels only the requests that outlast a shutdown.
        raise HTTPException(503, "the server is stopping") from None
