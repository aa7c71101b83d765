"""The body of `POST /tag`, and what the OpenAPI document says of each request."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.serving.answers import Failure
from bioner_tf.serving.intake import (
    BODY_SECONDS,
    MAX_BODY_BYTES,
    MAX_OPEN_BYTES,
    MAX_OPEN_REQUESTS,
    MAX_ROWS,
)

EXAMPLE = "IL-2 gene expression requires NF-κB."
LIMITS = (
    f"A request may have {MAX_BODY_BYTES:,} bytes and {MAX_ROWS:,} texts or rows, and must arrive "
    f"within {BODY_SECONDS} s. Beyond {MAX_OPEN_REQUESTS} open requests, or {MAX_OPEN_BYTES:,} "
    "bytes in them, the answer is 503."
)


class TagRequest(BaseModel):
    """The texts to tag."""

    model_config = ConfigDict(
        strict=True, extra="forbid", json_schema_extra={"examples": [{"texts": [EXAMPLE]}]}
    )

    texts: list[str] = Field(
        max_length=MAX_ROWS, fail_fast=True, description="Each is a document, such as an abstract."
    )
    model: str | None = Field(None, description="A name from `GET /models`. By default, its first.")
    labels: list[str] | None = Field(
        None,
        max_length=MAX_ROWS,
        fail_fast=True,
        description="Keep only entities of these types, and the relations between them.",
    )
    min_score: float = Field(
        0.0, ge=0, le=1, description="Keep entities and relations at least this probable."
    )
    ids: list[str | int] | None = Field(
        None,
        max_length=MAX_ROWS,
        fail_fast=True,
        description="An id for each text, such as a PMID.",
    )

    def documents(self) -> list[Document]:
        """The texts with their ids, or else with their positions from 1."""
        ids = range(1, len(self.texts) + 1) if self.ids is None else self.ids
        if len(ids) != len(self.texts):
            raise BionerError(
                f"there are {len(ids)} ids for {len(self.texts)} texts; give one each"
            )
        return list(map(Document, map(str, ids), self.texts, strict=True))


PREDICT_REQUEST = {
    "type": "object",
    "description": "Give exactly one of `instances` and `inputs`.",
    "properties": {
        "signature_name": {
            "type": "string",
            "default": "serving_default",
            "description": "One of those in the model's `metadata`.",
        },
        "instances": {
            "type": "array",
            "items": {},
            "minItems": 1,
            "maxItems": MAX_ROWS,
            "description": "The row form: a text, or an object of named inputs, for each row.",
        },
        "inputs": {
            "type": ["array", "object"],
            "description": "The column form: a list of texts, or an object with each input's list.",
        },
    },
    "examples": [{"instances": [EXAMPLE]}],
}


def parse_tag_request(body: dict[str, Any]) -> TagRequest:
    """Check a request's JSON `body`, and name its first fault."""
    if unknown := body.keys() - TagRequest.model_fields.keys():
        raise BionerError(f'{min(unknown)!r:.40} is not known; send {{"texts": ["..."]}}')
    try:
        return TagRequest.model_validate(body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise BionerError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def documented(request_schema: dict[str, Any], example: Any) -> dict[str, Any]:
    """FastAPI's arguments for a route that reads its own body.

    Args:
        request_schema: describes that body.
        example: the route's answer for `EXAMPLE`.
    """
    content = {"application/json": {"schema": request_schema}}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {
            200: {"content": {"application/json": {"example": example}}},
            "4XX": {"model": Failure, "description": "A bad request, with its cause."},
            503: {"model": Failure, "description": "The server is busy."},
        },
    }
