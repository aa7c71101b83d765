"""Parquet. Input has a row for each document; output has a row for each entity."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt
from bioner_tf.data.formats.common.streams import MAX_UNPACKED_BYTES
from bioner_tf.data.formats.tables.entity_table import entity_table, losses
from bioner_tf.data.formats.tables.header import check_columns

__all__ = ["losses", "read", "write"]

_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_ROWS_READ_AT_ONCE, _ROWS_A_GROUP = 128, 20_000
_CHUNK = 1 << 20


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document, or a fault, for each row. An error's line is the row's number.

    Args:
        stream: the file's bytes. It must be able to seek.
        name: the file's name.
        options: may choose the text column and the id column.
    """
    return fields.with_ids(
        attempt(fields.to_document, row, Origin(name, number), options)
        for number, row in enumerate(_rows(stream, name, options), 1)
    )


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    """Yield a Parquet file of the documents' entities."""
    table = entity_table(documents)
    schema = pa.schema([(name, _TYPES[kind]) for name, kind in table.columns.items()])
    with tempfile.TemporaryFile() as file:
        with pq.ParquetWriter(file, schema) as writer:
            for rows in itertools.batched(table.rows, _ROWS_A_GROUP, strict=False):
                writer.write_batch(pa.record_batch(list(zip(*rows, strict=True)), schema=schema))
        file.seek(0)
        yield from iter(lambda: file.read(_CHUNK), b"")


def _rows(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[dict[str, object]]:
    try:
        file = pq.ParquetFile(stream, buffer_size=_CHUNK, pre_buffer=False)
        check_columns(file.schema_arrow.names, Origin(name), options)
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            batch_share = min(1, _ROWS_READ_AT_ONCE / max(1, group.num_rows))
            if group.total_byte_size * batch_share > MAX_UNPACKED_BYTES:
                limit = f"{_ROWS_READ_AT_ONCE} rows unpack to over {MAX_UNPACKED_BYTES:,} bytes"
                raise BionerError(f"{limit}; drop the largest column", name)
        for batch in file.iter_batches(_ROWS_READ_AT_ONCE, use_threads=False):
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = printable(" ".join(str(error).split()))
        message = f"cannot be read as Parquet ({cause:.150}); write or fetch it again"
        raise BionerError(message, name) from None
