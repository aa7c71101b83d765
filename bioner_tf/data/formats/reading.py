"""Stream documents from files, folders and open streams."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats.catalogue import BINARY, READABLE, format_module
from bioner_tf.data.formats.common.json_values import dumps
from bioner_tf.data.formats.common.options import ReadOptions, as_options
from bioner_tf.data.formats.common.records import (
    NOT_UTF8,
    Origin,
    ReadEntities,
    Record,
    attempt,
    origin_of,
    require_utf8,
)
from bioner_tf.data.formats.common.streams import (
    as_utf8,
    decompress,
    peek,
    seekable_copy,
    too_large,
)
from bioner_tf.data.formats.listing import STANDARD_STREAM, StrPath, input_files
from bioner_tf.data.formats.literature import revisions
from bioner_tf.data.formats.recognition import recognise, recognise_binary

Format = str | ReadOptions | None
OnError = Callable[[BionerError], object] | None


def read_inputs(
    inputs: Iterable[StrPath] | StrPath, format: Format = None, on_error: OnError = None
) -> Iterator[Document]:
    """Stream the documents of files and folders.

    In PubMed XML files, each PMID comes once, as last revised, unless it was deleted.

    Args:
        inputs: files, folders, and `-` for standard input.
        format: a format's name, or `ReadOptions`. By default, each file's name and content decide.
        on_error: gets the BionerError of each bad record, which is otherwise raised. Reading then
            goes on at the next record or, where the rest of a file is lost, at the next file.
    """
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    options = as_options(format)
    names = input_files(inputs, options.format)  # At once, so that a mistyped name wastes no work.
    return _documents_of_files(names, options, on_error)


def read_annotated(path: StrPath, format: Format = None) -> list[Document]:
    """The whole of a corpus to learn from or to score against. It must have entities.

    Args:
        path: a file, a folder, or `-` for standard input.
        format: as in `read_inputs`.
    """
    return _corpus(path, format, lambda document: document.entities)


def read_gold(path: StrPath, format: Format = None) -> list[Document]:
    """As `read_annotated`, for a corpus to score against, which may have only abbreviations.

    Args:
        path: a file, a folder, or `-` for standard input.
        format: as in `read_inputs`.
    """
    return _corpus(path, format, lambda document: document.entities or document.abbreviations)


def _corpus(
    path: StrPath, format: Format, annotations: Callable[[Document], object]
) -> list[Document]:
    options = as_options(format)
    names = input_files([path], options.format)
    # The error below already speaks for a lone file that is empty.
    records = ((_file_records(name, options, len(names) > 1), name) for name in names)
    documents = [_trimmed(document) for own in records for document in _documents(*own, None)]
    if not any(map(annotations, documents)):
        fault = "has no entities" if documents else "is empty"
        raise BionerError(f"{fault}; give an annotated file, or its --format", path)
    return documents


def read_stream(
    stream: IO[bytes], name: str, format: Format = None, on_error: OnError = None
) -> Iterator[Document]:
    """Stream the documents of one open file.

    Args:
        stream: bytes, compressed or not. It needs only `read`, and stays open.
        name: the file's name, for errors and to tell its format.
        format: as in `read_inputs`.
        on_error: as in `read_inputs`.
    """
    return _documents(_stream_records(stream, name, as_options(format)), name, on_error)


def _documents_of_files(
    names: list[str], options: ReadOptions, on_error: OnError
) -> Iterator[Document]:
    for name, outdated in zip(names, revisions.outdated_in_files(names, options), strict=True):
        documents = _documents(_file_records(name, options), name, on_error)
        yield from revisions.without(documents, outdated)


def _trimmed(document: Document) -> Document:
    """Take the white space off the ends of each entity.

    The origin lists the entities that the file already has, so it gets the trimmed ones too.
    Otherwise a writer would take them for new ones, and write each entity twice.
    """
    entities = ReadEntities(trimmed(document).entities)
    origin = origin_of(document)._replace(entities=entities)
    return dataclasses.replace(document, entities=entities, source=origin)


def _file_records(name: str, options: ReadOptions, warn_if_empty: bool = True) -> Iterator[Record]:
    if name != STANDARD_STREAM:
        with Path(name).open("rb") as stream:
            yield from _stream_records(stream, name, options, warn_if_empty)
    elif sys.stdin is None:
        raise BionerError("standard input is closed; name a file, or pipe one in")
    else:
        yield from _stream_records(sys.stdin.buffer, "stdin", options, warn_if_empty)


def _stream_records(
    stream: IO[bytes], name: str, options: ReadOptions, warn_if_empty: bool = True
) -> Iterator[Record]:
    with _opened(stream, name, options) as (format, content):
        records = format_module(format, READABLE).read(content, name, options)
        if (first := next(records, None)) is not None:
            yield first
            yield from records
        elif warn_if_empty:
            Origin(name).warn(f"holds no documents in the {format} format")


@contextlib.contextmanager
def _opened(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[tuple[str, IO[bytes]]]:
    """A file's format, and its content as that format's reader needs it."""
    is_rewindable = hasattr(stream, "seekable") and stream.seekable() and stream.tell() == 0
    saved = peek(stream)
    content = decompress(saved, name)
    format = options.format or recognise_binary(name, content.head)
    if format not in BINARY:
        content = as_utf8(content, name, options.encoding)
        yield format or recognise(name, content.head, options), content.stream
    elif is_rewindable and content is saved:
        stream.seek(0)
        yield format, stream
    else:
        with seekable_copy(content.stream, name) as copy:
            yield format, copy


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
    except OSError as error:
        yield BionerError(error.strerror or str(error), error.filename or name)


def _checked(document: Document) -> Document:
    origin = origin_of(document)
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise too_large(origin.name, origin.line, document.id)
    if document.id in origin.name and NOT_UTF8.search(document.id):
        raise origin.error("the file's name, which is the id, is not UTF-8; rename the file")
    metadata = dumps(document.metadata) if document.metadata else ""
    for text in (document.text, document.id, metadata, *{e.label for e in document.entities}):
        if not text.isascii():
            require_utf8(text, origin.name, origin.line)
    return document
