"""Stream documents from files, folders and open streams."""

import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats.catalogue import READABLE, format_module
from bioner_tf.data.formats.listing import STANDARD_STREAM, StrPath, input_files
from bioner_tf.data.formats.recognition import recognise
from bioner_tf.data.formats.records import (
    NOT_UTF8,
    Origin,
    Record,
    attempt,
    origin_of,
    require_utf8,
)
from bioner_tf.data.formats.streams import GZIP_FAULTS, too_large, unpack

OnError = Callable[[BionerError], object] | None


def read_inputs(
    inputs: Iterable[StrPath] | StrPath, format: str | None = None, on_error: OnError = None
) -> Iterator[Document]:
    """Stream the documents of files, folders and `-`, which is standard input.

    A bad record raises a BionerError. With `on_error`, that gets the error instead, and reading
    goes on at the next record or, where the rest of a file is lost, at the next file.
    """
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    names = input_files(inputs, format)  # At once, so that a mistyped name wastes no work.
    return (
        document
        for name in names
        for document in _documents(_file_records(name, format), name, on_error)
    )


def read_annotated(path: StrPath, format: str | None = None) -> list[Document]:
    """The whole of a corpus to learn from or to score against. It must have entities."""
    names = input_files([path], format)
    # The error below already speaks for a lone file that is empty.
    records = ((_file_records(name, format, len(names) > 1), name) for name in names)
    documents = [_trimmed(document) for own in records for document in _documents(*own, None)]
    if not any(document.entities for document in documents):
        fault = "has no entities" if documents else "is empty"
        raise BionerError(f"{fault}; give an annotated file, or its --format", path)
    return documents


def read_stream(
    stream: IO[bytes], name: str, format: str | None = None, on_error: OnError = None
) -> Iterator[Document]:
    """`read_inputs` for an open stream, gzipped or not. It needs only `read`, and stays open."""
    return _documents(_stream_records(stream, name, format), name, on_error)


def _trimmed(document: Document) -> Document:
    """Its source follows, or a writer would add each trimmed entity to the file's own."""
    document = trimmed(document)
    origin = origin_of(document)
    if not origin.entities:
        return document
    return dataclasses.replace(document, source=origin._replace(entities=document.entities))


def _file_records(name: str, format: str | None, warn_if_empty: bool = True) -> Iterator[Record]:
    if name == STANDARD_STREAM:
        yield from _stream_records(sys.stdin.buffer, "stdin", format, warn_if_empty)
        return
    with Path(name).open("rb") as stream:
        yield from _stream_records(stream, name, format, warn_if_empty)


def _stream_records(
    stream: IO[bytes], name: str, format: str | None, warn_if_empty: bool = True
) -> Iterator[Record]:
    head, content = unpack(stream, name)
    format = format or recognise(name, head)
    empty = True
    for record in format_module(format, READABLE).read(content, name):
        empty = False
        yield record
    if empty and warn_if_empty:
        Origin(name).warn(f"holds no documents in the {format} format")


def _documents(records: Iterator[Record], name: str, on_error: OnError) -> Iterator[Document]:
    for record in _until_fault(records, name):
        if isinstance(record, Document):
            record = attempt(_checked, record)
        if isinstance(record, Document):
            yield record
        elif on_error:
            on_error(record)
        else:
            raise record


def _until_fault(records: Iterator[Record], name: str) -> Iterator[Record]:
    try:
        yield from records
    except BionerError as error:
        yield error
    except GZIP_FAULTS:
        yield BionerError("the gzip data is cut off or damaged; fetch the file again", name)
    except OSError as error:
        yield BionerError(error.strerror or str(error), error.filename or name)


def _checked(document: Document) -> Document:
    origin = origin_of(document)
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise too_large(origin.name, origin.line, document.id)
    if document.id in origin.name and NOT_UTF8.search(document.id):
        raise origin.error("the file's name, which is the id, is not UTF-8; rename the file")
    for text in (document.text, document.id, *{entity.label for entity in document.entities}):
        require_utf8(text, origin.name, origin.line)
    return document
