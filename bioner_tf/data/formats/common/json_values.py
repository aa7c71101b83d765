"""Parse a line of JSON, and check the types of the values in it."""

import json
import math
from typing import Any

from bioner_tf.data.formats.common.records import Origin, require_utf8

type Json = dict[str, Any]

MAX_DEPTH = 100
_TYPE_NAMES = {
    str: "a string",
    int: "a whole number",
    list: "a list",
    dict: "an object",
    bool: "true or false",
}
# Python writes an empty cell as NaN, which JSON lacks.
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode

dumps = json.JSONEncoder(ensure_ascii=False).encode


def loads(line: str, origin: Origin) -> Any:
    """Parse a line of JSONL, which stands at `origin`."""
    require_utf8(line, origin.name, origin.line)
    try:
        value = _decode(line)
        if line.count("[") + line.count("{") < MAX_DEPTH or _is_shallow(value):
            return value
        fault = "JSON nested too deeply"
    except RecursionError:
        fault = "JSON nested too deeply"
    except ValueError as error:
        cause = getattr(error, "msg", "a number is too long").removesuffix(" at")
        fault = f"not valid JSON ({cause})"
    raise origin.error(f"{fault}; write one whole object on each line")


def field(record: Any, key: str, kind: type, origin: Origin, default: Any = None) -> Any:
    """`record[key]`, which must be of a kind. Without a default, it must also be there.

    Args:
        record: any value; one that is no object is an error.
        key: the field's name.
        kind: str, int, bool, list or dict.
        origin: where the record stands, for errors.
        default: the result for a field that is missing or null.
    """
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


def _is_shallow(value: Any) -> bool:
    """What Python just manages to parse, it may fail to write."""
    level = [[value]]
    for _ in range(MAX_DEPTH + 1):
        children = (each.values() if type(each) is dict else each for each in level)
        if not (level := [each for own in children for each in own if type(each) in (dict, list)]):
            return True
    return False
