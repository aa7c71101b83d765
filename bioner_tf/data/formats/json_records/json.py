"""A JSON array of records, as pandas and many web services write it."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.json_stream import array_items
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Record
from bioner_tf.data.formats.json_records import jsonl


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document, or a fault, for each item. An item is read like a line of JSONL.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose the text field and the id field.
    """
    return fields.with_ids(_records(stream, name, options))


def _records(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    for item, origin in array_items(stream, name):
        try:
            record: Record | None = jsonl.from_json(item, origin, options)
        except BionerError as error:
            record = error
        if record is not None:  # An annotator may have rejected it.
            yield record
