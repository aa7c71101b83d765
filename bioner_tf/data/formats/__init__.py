"""Documents in the formats that users bring: a module for each format."""

from bioner_tf.data.formats.catalogue import READABLE, WRITABLE, needs_tokens
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.data.formats.json_records.jsonl import to_json
from bioner_tf.data.formats.listing import input_files, refuse_own_input
from bioner_tf.data.formats.reading import (
    read_annotated,
    read_gold,
    read_inputs,
    read_stream,
)
from bioner_tf.data.formats.writing import output_format, write_documents

__all__ = [
    "READABLE",
    "WRITABLE",
    "ReadOptions",
    "input_files",
    "needs_tokens",
    "output_format",
    "read_annotated",
    "read_gold",
    "read_inputs",
    "read_stream",
    "refuse_own_input",
    "to_json",
    "unmatched",
    "write_documents",
]
