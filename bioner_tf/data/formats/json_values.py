"""Parse JSON, check the types in it, and walk a file that is too large to load."""

import json
import math
import re
from collections.abc import Iterator
from typing import IO, Any

from bioner_tf.data.formats.records import Origin
from bioner_tf.data.formats.streams import MAX_RECORD_SIZE, decode, too_large

_CHUNK = 1 << 18
_MAX_DEPTH = 100
_CONTENT = re.compile(r"\S")
_TYPE_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
_DECODER = json.JSONDecoder()

dumps = json.JSONEncoder(ensure_ascii=False).encode


def field(record: Any, key: str, kind: type, origin: Origin, default: Any = None) -> Any:
    """`record[key]`, which must be of a kind. Without a default, it must also be there."""
    if not isinstance(record, dict):
        raise origin.error(f'expected an object with "{key}", found {record!r:.40}')
    value = record.get(key)
    if value is None:
        if default is None:
            raise origin.error(f'"{key}" is missing; add it, as {_TYPE_NAMES[kind]}')
        return default
    if kind is int and type(value) is float and value.is_integer():  # As pandas writes them.
        value = record[key] = int(value)  # In the record too, which may be written as XML.
    if type(value) is not kind:
        raise origin.error(f'"{key}" must be {_TYPE_NAMES[kind]}, not {value!r:.40}')
    return value


def as_text(value: Any) -> str:
    """A value of any type where a string is due."""
    if value is None:
        return ""
    return value if isinstance(value, str) else dumps(value)


def probability(value: Any) -> float | None:
    """A stated score, if it is a number."""
    try:
        return float(value) if math.isfinite(float(value)) else None
    except TypeError, ValueError, OverflowError:
        return None


def shallow(value: Any) -> Any:
    """Refuse deep nesting: what Python just manages to parse, it may fail to write."""
    level = [[value]]
    for _ in range(_MAX_DEPTH + 1):
        children = (each.values() if type(each) is dict else each for each in level)
        if not (level := [each for own in children for each in own if type(each) in (dict, list)]):
            return value
    raise RecursionError


def fault(error: ValueError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return "JSON nested too deeply"
    return f"not valid JSON ({getattr(error, 'msg', 'a number is too long').removesuffix(' at')})"


class Cursor:
    """Steps into the outer lists and objects of a stream, and loads the values inside whole."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._text = decode(stream)
        self._name = name
        self._buffer = ""
        self._position = 0
        self._line = 1

    @property
    def origin(self) -> Origin:
        """Where the next value starts."""
        self.peek()
        return Origin(self._name, self._line)

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (found := _CONTENT.search(self._buffer, self._position)):
            self._advance(len(self._buffer))
            if not self._load_more():
                return ""
        self._advance(found.start())
        return found[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
                shallow(value)
            except (ValueError, RecursionError) as error:
                # The value may only be cut off by the buffer's end.
                if isinstance(error, json.JSONDecodeError):
                    cut = error.msg.startswith("Unterminated") or len(error.doc) - error.pos < 16
                    if cut and self._load_more():
                        continue
                    self._advance(error.pos)
                raise Origin(self._name, self._line).error(f"{fault(error)}; mend it") from None
            if len(self._buffer) - end > 2 or not self._load_more():  # A number may go on.
                self._advance(end)
                return value

    def items(self, brackets: str = "[]") -> Iterator[None]:
        """Stop before each item of a list, for the caller to read it."""
        self._expect(brackets[0])
        if self.peek() != brackets[1]:
            yield
            while self.peek() == ",":
                self._expect(",")
                yield
        self._expect(brackets[1])

    def members(self) -> Iterator[str]:
        """Yield each key of an object, for the caller to read its value."""
        for _ in self.items("{}"):
            key = str(self.value())
            self._expect(":")
            yield key

    def _expect(self, character: str) -> None:
        if (found := self.peek()) != character:
            instead = repr(found) if found else "the end of the file"
            raise self.origin.error(f"expected {character!r} in the JSON, found {instead}; mend it")
        self._advance(self._position + 1)

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _load_more(self) -> bool:
        pending = len(self._buffer) - self._position
        if pending > MAX_RECORD_SIZE:
            raise too_large(self._name, self._line)
        # Doubling keeps the repeated parsing of a large value linear.
        if more := self._text.read(max(_CHUNK, pending)):
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)
