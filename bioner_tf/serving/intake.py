"""Read request bodies within limits, and turn away what the server has no room for."""

import asyncio
import contextlib
import gzip
import io
import zlib
from collections.abc import AsyncIterator
from typing import Any

import pydantic_core
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from bioner_tf.core.errors import BionerError

MAX_BODY_BYTES = 8 * 2**20
MAX_ROWS = 10_000
MAX_OPEN_REQUESTS = 256
MAX_OPEN_BYTES = 4 * MAX_BODY_BYTES
BODY_SECONDS = 30


class Intake:
    """Counts the requests, and their bytes, from the first byte until the answer is ready."""

    def __init__(self) -> None:
        self._requests = 0
        self._bytes = 0

    @contextlib.asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[dict[str, Any]]:
        """Yield the body's JSON object. Like TensorFlow Serving, take gzip and any content type.

        Args:
            request: holds its place until the `with` block ends.
        """
        if request.headers.get("sec-fetch-site") == "cross-site":
            raise HTTPException(403, "a page of another site may not call this server")
        body = bytearray()
        self._requests += 1
        try:
            self._check(int(request.headers.get("content-length", 0)))
            await self._read(request, body)
            if "gzip" in request.headers.get("content-encoding", "").lower():
                unpacked = await asyncio.to_thread(_unpack, body)
                self._bytes += len(unpacked) - len(body)
                body[:] = unpacked
                self._check(len(body))
            yield _parse(body)
        finally:
            self._requests -= 1
            self._bytes -= len(body)

    async def _read(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    self._bytes += len(chunk)
                    self._check(len(body))
        except TimeoutError, ClientDisconnect:
            raise HTTPException(408, f"the body did not arrive within {BODY_SECONDS} s") from None

    def _check(self, size: int) -> None:
        if size > MAX_BODY_BYTES:
            raise HTTPException(413, f"the body has over {MAX_BODY_BYTES:,} bytes; split it")
        if self._requests > MAX_OPEN_REQUESTS or self._bytes > MAX_OPEN_BYTES:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})


def _unpack(body: bytearray) -> bytes:
    """Stops just past the limit, however much the rest would unpack to."""
    try:
        with gzip.open(io.BytesIO(body)) as file:
            return file.read(MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BionerError(f"the body is not valid gzip: {error}") from None


def _parse(body: bytearray) -> dict[str, Any]:
    try:
        # Unlike the standard library's, this parser bounds nesting and refuses lone surrogates.
        value = pydantic_core.from_json(body.decode("utf-8-sig"), cache_strings="keys")
    except UnicodeDecodeError as error:
        raise BionerError(f"the body is not valid UTF-8 at byte {error.start}") from None
    except ValueError as error:
        raise BionerError(f"the body is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise BionerError("the body must be a JSON object")
    return value
