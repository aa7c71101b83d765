"""JSON Lines: an object on each line, in our own shape or in that of an annotation tool."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.json_values import dumps
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record
from bioner_tf.data.formats.json_records import (
    doccano,
    huggingface,
    jsonl_reading,
    label_studio,
    prodigy,
)
from bioner_tf.data.formats.json_records.jsonl_writing import to_json

__all__ = ["from_json", "losses", "read", "to_json", "write"]

_TOOLS = (label_studio, doccano, prodigy, huggingface)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each line of the file called `name`."""
    return jsonl_reading.read_lines(stream, name, options, from_json)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield each document's line."""
    for document in documents:
        yield dumps(to_json(document)) + "\n"


def losses(document: Document) -> Iterator[str]:
    """Say what JSONL cannot hold of a document."""
    return unheld(document, "jsonl")


def from_json(
    value: Any, origin: Origin, options: ReadOptions = DEFAULT_OPTIONS
) -> Document | None:
    """Read one parsed record in any of the shapes. Its id is empty if it has none.

    A record that an annotator rejected gives None, and a warning.

    Args:
        value: the record.
        origin: where it stands.
        options: may choose the text field and the id field.
    """
    record = jsonl_reading.as_object(value, origin)
    # Each tool's records have a list, an object or a number.
    tools = () if set(map(type, record.values())) == {str} else _TOOLS
    tool = next((tool for tool in tools if tool.has_shape(record)), jsonl_reading)
    parse: jsonl_reading.Parse = tool.to_document
    return parse(record, origin, options)
