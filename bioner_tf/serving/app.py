"""The routes of `bioner serve`."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import to_json
from bioner_tf.export.loading import Export
from bioner_tf.serving import page, protocol, schemas
from bioner_tf.serving.batcher import Batcher
from bioner_tf.serving.intake import Intake
from bioner_tf.tagger import as_documents, tagging_threads, with_entities


def create_app(export: Export) -> FastAPI:
    app = FastAPIOffline(title="bioner", version="1", description=schemas.LIMITS, redoc_url=None)
    workers = tagging_threads()
    pool = ThreadPoolExecutor(workers)
    batcher = Batcher(export.find, pool, workers)
    intake = Intake()
    model = f"/v1/models/{protocol.MODEL_NAME}"
    version = f"{model}/versions/{export.version}"
    tag_docs = schemas.documented(schemas.TagRequest.model_json_schema())
    predict_docs = schemas.documented(schemas.PREDICT_REQUEST)

    @app.post("/tag", response_model=list[schemas.Document], **tag_docs)
    async def tag(request: Request) -> Response:
        """A document for each text, as `bioner tag` writes it."""
        async with intake.admit(request) as body:
            asked = schemas.parse_tag_request(body)
            documents = list(as_documents(asked.texts))
            found = await batcher.find(documents)

            def answer() -> Response:
                tagged = with_entities(documents, found.records(), export.labels, asked.min_score)
                return JSONResponse([to_json(document) for document in tagged])

            return await asyncio.to_thread(answer)

    @app.post(f"{version}:predict", **predict_docs)
    @app.post(f"{model}:predict", **predict_docs)
    async def predict(request: Request) -> Response:
        """Call a signature, in TensorFlow Serving's row or column form."""
        async with intake.admit(request) as body:
            signature, inputs, in_rows = protocol.parse_request(body, export.inputs)
            if signature != protocol.DEFAULT_SIGNATURE:
                alone = pool.submit(
                    lambda: JSONResponse(protocol.reply(export.call(signature, inputs), in_rows))
                )
                return await asyncio.wrap_future(alone)
            documents = list(as_documents(inputs["text"]))
            found = await batcher.find(documents)
            # Each request is padded alone, so none is widened, or refused, because of another.
            return await asyncio.to_thread(
                lambda: JSONResponse(protocol.reply(export.pad(found, len(documents)), in_rows))
            )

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

    app.include_router(page.router(export.labels))
    return app
