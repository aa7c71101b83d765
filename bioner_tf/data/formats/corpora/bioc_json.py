"""BioC JSON: a collection, a list of collections, bare documents, or PubTator3's answer."""

from collections.abc import Iterable, Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.json_stream import Cursor
from bioner_tf.data.formats.common.json_values import dumps
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Record, attempt
from bioner_tf.data.formats.corpora import bioc
from bioner_tf.data.formats.corpora.bioc_layout import Node


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each record of the file called `name`."""
    cursor, reader = Cursor(stream, name), bioc.Reader()
    while cursor.peek():
        for _ in cursor.items_or_one():
            yield from _collection(cursor, reader)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield one collection, a document at a time."""
    collection: Node = {}
    early: Node | None = None
    for document in documents:
        own_collection, record = bioc.to_record(document)
        if early is None:
            collection, early = own_collection, _own_fields(own_collection)
            yield dumps(early | {"documents": []}).removesuffix("]}") + "\n" + dumps(record)
        else:
            yield ",\n" + dumps(record)
    if early is None:
        yield '{"documents": ['
    # A file may state the collection's fields after its documents.
    fields: Node = dict.fromkeys(bioc.COLLECTION_FIELDS, "") | {"infons": {}} | collection
    late = [key for key in _own_fields(fields) if key not in (early or ())]
    yield "\n]" + "".join(f", {dumps(key)}: {dumps(fields[key])}" for key in late) + "}\n"


def losses(document: Document) -> Iterator[str]:
    """Say what BioC cannot hold of a document."""
    return unheld(document, "bioc-json")


def _own_fields(collection: Node) -> Node:
    """Passages beside the documents were read as one more document."""
    return {key: value for key, value in collection.items() if key != "passages"}


def _collection(cursor: Cursor, reader: bioc.Reader) -> Iterator[Record]:
    start = cursor.origin
    fields: Node = {}
    has_documents = False
    for key in cursor.members():
        if key in ("documents", "PubTator3"):
            has_documents = True
            for origin in cursor.items():
                yield attempt(reader.to_document, cursor.value(), fields, origin)
        else:
            fields[key] = cursor.value()
    # A line of JSONL may have passages too, but they hold no text.
    if "passages" in fields and "entities" not in fields:
        yield attempt(reader.to_document, fields, {}, start)
    elif not has_documents:
        raise start.error(
            'not BioC, which has "documents"; for JSONL, write an object on each line'
        )
