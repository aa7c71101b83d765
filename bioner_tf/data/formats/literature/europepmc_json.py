"""Europe PMC's replies to a search in JSON, or a list of their results."""

from collections.abc import Iterator
from typing import IO, Any

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.json_stream import Cursor
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record
from bioner_tf.data.formats.literature import europepmc
from bioner_tf.data.formats.literature.references import Reference, to_records

_RESULT_KEYS = {"id", "pmid", "title", "abstractText"}


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each result's title and abstract, or a fault.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose other fields as the text and the id.
    """
    return to_records(_references(stream, name), name, options)


def _references(stream: IO[bytes], name: str) -> Iterator[Reference | BionerError]:
    cursor = Cursor(stream, name)
    while cursor.peek():
        for origin in cursor.items_or_one():
            yield from _results(cursor, origin)


def _results(cursor: Cursor, origin: Origin) -> Iterator[Reference | BionerError]:
    """Read the next value, which is a whole reply or a single result."""
    if cursor.peek() != "{":
        yield _reference(cursor.value(), origin)
        return
    others, is_reply = {}, False
    for key in cursor.members():
        if key != "resultList":
            others[key] = cursor.value()
            continue
        is_reply = True
        for inner in cursor.members():
            for start in cursor.items_or_one():
                if inner == "result":
                    yield _reference(cursor.value(), start)
                else:
                    cursor.value()
                    yield start.error(f'expected "result", not {inner!r:.40}; fetch the file again')
    if not is_reply:
        yield _reference(others, origin)


def _reference(result: Any, origin: Origin) -> Reference | BionerError:
    if isinstance(result, dict) and not _RESULT_KEYS.isdisjoint(result):
        return europepmc.reference(result, origin)
    return origin.error(
        f'this is neither a result nor a reply with a "resultList": {result!r:.80}; '
        "fetch the file again"
    )
