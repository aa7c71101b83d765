"""A JSON array of records, as pandas and many web services write it."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.data.formats import fields
from bioner_tf.data.formats.json_stream import array_items
from bioner_tf.data.formats.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.records import Record, attempt


def read(stream: IO[bytes], name: str, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Record]:
    """Yield a document, or a fault, for each item. An item is read like a line of JSONL.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose the text field and the id field.
    """
    return fields.with_ids(
        attempt(fields.to_document, item, origin, options)
        if isinstance(item, dict)
        else origin.error("expected an object")
        for item, origin in array_items(stream, name)
    )
