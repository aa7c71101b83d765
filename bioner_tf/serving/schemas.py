"""The body of `POST /tag`, and what the OpenAPI document says of each body."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bioner_tf.core.errors import BionerError
from bioner_tf.serving.intake import (
    BODY_SECONDS,
    MAX_BODY_BYTES,
    MAX_OPEN_BYTES,
    MAX_OPEN_REQUESTS,
    MAX_ROWS,
)

_EXAMPLE = "IL-2 gene expression requires NF-κB."
LIMITS = (
    f"A request may have {MAX_BODY_BYTES:,} bytes and {MAX_ROWS:,} texts or rows, and must arrive "
    f"within {BODY_SECONDS} s. Beyond {MAX_OPEN_REQUESTS} open requests, or {MAX_OPEN_BYTES:,} "
    "bytes in them, the answer is 503."
)


class TagRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    texts: list[str] = Field(max_length=MAX_ROWS, fail_fast=True, examples=[[_EXAMPLE]])
    min_score: float = Field(0.0, ge=0, le=1, description="Keep entities at least this probable.")


class Entity(BaseModel):
    """Offsets count code points, and `end` is exclusive."""

    start: int
    end: int
    label: str
    text: str
    score: float


class Document(BaseModel):
    id: str = Field(description="The text's position in the request, from 1.")
    text: str
    entities: list[Entity]


class Failure(BaseModel):
    error: str


PREDICT_REQUEST = {
    "type": "object",
    "description": "Give exactly one of `instances` and `inputs`.",
    "properties": {
        "signature_name": {"type": "string", "default": "serving_default"},
        "instances": {"type": "array", "items": {}, "minItems": 1, "maxItems": MAX_ROWS},
        "inputs": {"type": ["array", "object"]},
    },
    "examples": [{"instances": [_EXAMPLE]}],
}


def parse_tag_request(body: dict[str, Any]) -> TagRequest:
    if unknown := body.keys() - TagRequest.model_fields.keys():
        raise BionerError(f'{min(unknown)!r:.40} is not known; send {{"texts": ["..."]}}')
    try:
        return TagRequest.model_validate(body)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        raise BionerError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None


def documented(request_schema: dict[str, Any]) -> dict[str, Any]:
    """The arguments that describe a route which reads its own body."""
    content = {"application/json": {"schema": request_schema}}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {
            "4XX": {"model": Failure, "description": "A bad request, with its cause."},
            503: {"model": Failure, "description": "The server is busy."},
        },
    }
