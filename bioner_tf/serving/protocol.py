"""The JSON of TensorFlow Serving's REST API, as its `api_rest.md` and `json_tensor.cc` define."""

import base64
import itertools
import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from google.protobuf.json_format import MessageToDict

from bioner_tf.core.errors import BionerError
from bioner_tf.export.loading import Arrays, Export
from bioner_tf.serving.intake import MAX_ROWS

MODEL_NAME = "bioner"
DEFAULT_SIGNATURE = tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY

Specs = Mapping[str, tf.TensorSpec]


class PredictRequest(NamedTuple):
    """A checked call of a signature. With `in_rows` it came as `instances`, not as `inputs`."""

    signature: str
    inputs: Arrays
    in_rows: bool


def status(export: Export) -> dict[str, Any]:
    """The answer that says which version of `export` is served."""
    state = {"state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    return {"model_version_status": [{"version": str(export.version), **state}]}


def metadata(export: Export) -> dict[str, Any]:
    """The answer that describes each signature of `export`."""
    signatures = {
        name: MessageToDict(
            signature, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
        for name, signature in export.signature_defs.items()
    }
    return {
        "model_spec": {"name": MODEL_NAME, "signature_name": "", "version": str(export.version)},
        "metadata": {"signature_def": {"signature_def": signatures}},
    }


def parse_request(body: Mapping[str, Any], signatures: Mapping[str, Specs]) -> PredictRequest:
    """Check a `:predict` request, and turn its inputs into arrays.

    Args:
        body: its JSON.
        signatures: the type and shape of each input of each signature.
    """
    signature = body.get("signature_name", "")
    if signature == "":
        signature = DEFAULT_SIGNATURE
    if not isinstance(signature, str) or signature not in signatures:
        known = ", ".join(sorted(signatures))
        raise BionerError(f"no signature is named {reprlib.repr(signature)}; choose from {known}")
    specs = signatures[signature]
    in_rows = "instances" in body
    if in_rows == ("inputs" in body):
        raise BionerError('give exactly one of "instances" and "inputs"')
    columns = _columns(body["instances"], specs) if in_rows else _named(body["inputs"], specs)
    inputs = {name: _array(columns[name], name, spec) for name, spec in specs.items()}
    return PredictRequest(signature, inputs, in_rows)


def reply(outputs: Arrays, in_rows: bool) -> dict[str, Any]:
    """The JSON of a signature's answer. Each has several outputs, so they always go by name.

    Args:
        outputs: arrays with a row for each instance.
        in_rows: give an object for each instance, rather than a list for each output.
    """
    columns = {name: _lists(values) for name, values in sorted(outputs.items())}
    if not in_rows:
        return {"outputs": columns}
    rows = zip(*columns.values(), strict=True)
    return {"predictions": [dict(zip(columns, row, strict=True)) for row in rows]}


def _lists(values: np.ndarray) -> list[Any]:
    if values.dtype == object:
        return np.asarray(np.frompyfunc(bytes.decode, 1, 1)(values)).tolist()
    return values.tolist()


def _columns(instances: Any, specs: Specs) -> dict[str, list[Any]]:
    if not isinstance(instances, list) or not 0 < len(instances) <= MAX_ROWS:
        raise BionerError(f'"instances" must be a list of 1 to {MAX_ROWS:,} items')
    rows = [_named(instance, specs) for instance in instances]
    if any(len(row) > len(specs) for row in rows):
        raise BionerError(f"an instance may have only the keys {', '.join(specs)}")
    return {name: [row[name] for row in rows] for name in specs}


def _named(value: Any, specs: Specs) -> Mapping[str, Any]:
    """The only input of a signature may come without its name."""
    if not isinstance(value, dict) or _is_base64(value):
        value = dict.fromkeys(specs, value) if len(specs) == 1 else {}
    if missing := [name for name in specs if name not in value]:
        raise BionerError(f"an input is missing; give an object with {', '.join(missing)}")
    return value


def _array(value: Any, name: str, spec: tf.TensorSpec) -> np.ndarray:
    items, shape = [value], []
    for wanted in spec.shape:
        sizes = {len(item) if isinstance(item, list) else -1 for item in items} or {wanted or 0}
        size = sizes.pop()
        if sizes or size < 0 or wanted not in (None, size):
            dimensions = ", ".join(str(each or "any") for each in spec.shape)
            raise BionerError(f'"{name}" must be a rectangular list of shape [{dimensions}]')
        shape.append(size)
        if shape[0] > MAX_ROWS:
            raise BionerError(f'"{name}" has over {MAX_ROWS:,} rows; split the request')
        items = list(itertools.chain.from_iterable(items))
    if spec.dtype == tf.string:
        return np.array([_string(item, name) for item in items], object).reshape(shape)
    for item in items:
        if type(item) is not int or not -(2**31) <= item < 2**31:
            raise BionerError(f'"{name}" must hold 32-bit integers, not {reprlib.repr(item)}')
    return np.array(items, np.int32).reshape(shape)


def _string(item: Any, name: str) -> str:
    if isinstance(item, str):
        return item
    if not _is_base64(item):
        raise BionerError(f'"{name}" must hold strings, not {reprlib.repr(item)}')
    try:
        # TensorFlow Serving's decoder takes white space, and does without the final padding.
        packed = "".join(item["b64"].split()).rstrip("=")
        return base64.b64decode(packed + "=" * (-len(packed) % 4), validate=True).decode()
    except ValueError:
        raise BionerError(f'a "b64" value in "{name}" is not valid UTF-8 in base64') from None


def _is_base64(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get("b64"), str)
