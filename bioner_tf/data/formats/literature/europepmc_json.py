"""Europe PMC's replies to a search in JSON, or a list of their results."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.json_stream import array_items
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Record
from bioner_tf.data.formats.common.streams import peek
from bioner_tf.data.formats.literature import europepmc
from bioner_tf.data.formats.literature.references import Reference, to_records


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each result's title and abstract, or a fault.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose other fields as the text and the id.
    """
    return to_records(_references(stream, name), name, options)


def _references(stream: IO[bytes], name: str) -> Iterator[Reference | BionerError]:
    head, content = peek(stream)
    path = ("resultList", "result") if b'"resultList"' in head else ()
    for result, origin in array_items(content, name, *path):
        if isinstance(result, dict):
            yield europepmc.reference(result, origin)
        else:
            yield origin.error("this result is not an object; fetch the file again")
