"""Walk a JSON file that is too large to load. ijson parses it; this adds lines and limits."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, Any, cast

import ijson

from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common.json_values import MAX_DEPTH
from bioner_tf.data.formats.common.records import Origin, require_utf8
from bioner_tf.data.formats.common.streams import MAX_RECORD_SIZE, too_large

_CHUNK = 1 << 16
_END = ("", None)
_BRACKETS = {"start_array": "[", "start_map": "{", "end_array": "]", "end_map": "}"}


def array_items(stream: IO[bytes], name: str) -> Iterator[tuple[Any, Origin]]:
    """Yield each item of a JSON array, with the line where it starts.

    Several top-level values may follow each other. An object where the array is due counts as
    its only item.

    Args:
        stream: the file's bytes, as `unpack` gives them.
        name: the file's name, for messages.
    """
    cursor = Cursor(stream, name)
    while cursor.peek():
        for origin in cursor.items_or_one():
            yield cursor.value(), origin


class Cursor:
    """Steps into the outer lists and objects of a stream, and loads the values inside whole.

    Args:
        stream: the file's bytes, as `unpack` gives them.
        name: the file's name, for messages.
    """

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._name = name
        self._line = 1
        self._record_bytes = 0
        self._events = self._parse(stream)
        self._next: tuple[str, Any] | None = None

    @property
    def origin(self) -> Origin:
        """Where the next value starts."""
        self.peek()
        return Origin(self._name, self._line)

    def peek(self) -> str:
        """What comes next: a bracket, a kind of value such as "string", or "" at the end."""
        self._next = self._next or next(self._events, _END)
        return _BRACKETS.get(self._next[0], self._next[0])

    def value(self) -> Any:
        """Load the next value."""
        origin, self._record_bytes = self.origin, 0
        builder, depth = ijson.ObjectBuilder(), 0
        event, content = self._take()
        while True:
            builder.event(event, content)
            if event in _BRACKETS:
                depth += 1 if event.startswith("start") else -1
                if depth > MAX_DEPTH:
                    raise origin.error("JSON nested too deeply; mend it")
            if not depth:
                return builder.value
            event, content = next(self._events)

    def items(self) -> Iterator[Origin]:
        """Stop before each item of a list, for the caller to read it."""
        self._open("[", "a list")
        while self.peek() != "]":
            yield self.origin
        self._take()

    def items_or_one(self) -> Iterator[Origin]:
        """As `items`, but any other value counts as a list of one."""
        return self.items() if self.peek() == "[" else iter([self.origin])

    def members(self) -> Iterator[str]:
        """Yield each key of an object, for the caller to read its value."""
        self._open("{", "an object")
        while self.peek() != "}":
            yield self._take()[1]
        self._take()

    def _take(self) -> tuple[str, Any]:
        event, self._next = self._next or next(self._events, _END), None
        return event

    def _open(self, bracket: str, kind: str) -> None:
        if self.peek() != bracket:
            raise self.origin.error(f"expected {kind} here in the JSON; mend it")
        self._take()

    def _parse(self, stream: IO[bytes]) -> Iterator[tuple[str, Any]]:
        """ijson counts no lines, so it is given one at a time."""
        events = ijson.sendable_list()
        # Without `use_float`, an integer of thousands of digits crashes ijson 3.6.
        parser = ijson.basic_parse_coro(events, use_float=True, multiple_values=True)
        waiting, quiet_bytes, has_content = bytearray(), 0, False
        for piece in _pieces(stream):
            waiting += piece or b""
            ends_line = waiting.endswith((b"\n", b"\r"))
            # The parser starts a long string over with each piece, so these double in size.
            if piece and not ends_line and len(waiting) < quiet_bytes:
                continue
            self._record_bytes += len(waiting)
            if self._record_bytes > MAX_RECORD_SIZE:
                raise too_large(self._name, self._line)
            try:
                if waiting:
                    has_content = has_content or not waiting.isspace()
                    parser.send(bytes(waiting))
                if piece is None and has_content:
                    parser.close()
            except (ijson.JSONError, UnicodeDecodeError) as error:
                yield from events
                raise self._fault(error, waiting) from None
            quiet_bytes = 0 if events else quiet_bytes + len(waiting)
            yield from events
            self._line += ends_line
            events.clear()
            waiting.clear()

    def _fault(self, error: Exception, piece: bytearray) -> Exception:
        detail = error.args[0]
        cause = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
        cause = cause.partition("\n")[0].rpartition("error: ")[2].rstrip(".")
        if "UTF8" in cause:
            require_utf8(piece.decode(errors="surrogateescape"), self._name, self._line)
        message = f"not valid JSON ({printable(cause)}); mend it"
        return Origin(self._name, self._line).error(message)


def _pieces(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Lines, or parts of long ones, then None. An empty piece comes before a fault in reading.

    Python writes an empty cell as NaN, which JSON lacks, so that becomes null.
    """
    in_string = False
    try:
        for chunk in _chunks(stream):
            parts = chunk.split(b"NaN")
            for index, part in enumerate(parts):
                quotes = part.replace(b"\\\\", b"").replace(b'\\"', b"").count(b'"')
                in_string ^= bool(quotes % 2)
                if index < len(parts) - 1:
                    parts[index] += b"NaN" if in_string else b"null"
            yield from b"".join(parts).splitlines(keepends=True)
    except Exception:
        yield b""
        raise
    yield None


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """The bytes after any byte-order mark, never cut inside an escape, a NaN or a CRLF."""
    # `read` would drop a chunk's worth of records where gzip data is cut off.
    read = cast(io.BufferedReader, stream).read1
    rest = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
    while more := read(_CHUNK):
        chunk = rest + more
        size = len(chunk) - (len(chunk) - len(chunk.rstrip(b"\\"))) % 2
        if not chunk.endswith(b"NaN"):
            size -= 2 if chunk.endswith(b"Na") else chunk.endswith((b"N", b"\r"))
        yield chunk[:size]
        rest = chunk[size:]
    yield rest
