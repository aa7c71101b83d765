"""Stream documents to a file, a folder or standard output."""

import mimetypes
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.catalogue import BINARY, SUFFIXES, WRITABLE, format_module, split_name
from bioner_tf.data.formats.common.records import Origin, origin_of
from bioner_tf.data.formats.corpora import brat
from bioner_tf.data.formats.feedback import without_feedback
from bioner_tf.data.formats.listing import STANDARD_STREAM, StrPath, refuse_own_input
from bioner_tf.files.output import open_output

# Kinds of file that `mimetypes` does not know.
_OTHER_PROGRAMS = {
    *(".arrow", ".db", ".duckdb", ".feather", ".orc", ".pickle", ".pkl", ".rds", ".spacy"),
    *(".sqlite", ".sqlite3", ".xlsb", ".xlsm", ".br", ".lz", ".lz4", ".lzma", ".z", ".zstd"),
}


def output_format(path: StrPath | None = None, format: str | None = None) -> str:
    """The format asked for, else the one that the suffix names, else what suits the reader.

    Args:
        path: the output. None and `-` are standard output.
        format: the format that the user gave, if any.
    """
    if format:
        return format
    if path in (None, STANDARD_STREAM):
        return "terminal" if sys.stdout.isatty() else "jsonl"
    suffix = split_name(str(path))[1]
    named = SUFFIXES.get(suffix)
    if named == "brat":
        raise BionerError("brat is a folder of files; name one, and add --to brat", path)
    if named in WRITABLE:
        return named
    # An instance has only Python's own table, which is the same on every machine.
    if named or suffix in _OTHER_PROGRAMS or mimetypes.MimeTypes().guess_file_type(f"a{suffix}")[0]:
        raise BionerError(
            f"{suffix} cannot be written; name a .jsonl, .csv or .html file, "
            "or choose the format with --to",
            path,
        )
    return "jsonl"


def write_documents(
    documents: Iterable[Document],
    path: StrPath | None = None,
    format: str | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Write documents as they come. A file appears whole or not at all.

    Args:
        documents: what to write.
        path: a file, or a folder for brat. None and `-` are standard output.
        format: by default, as `output_format` chooses.
        inputs: where the documents are read from. These files are never written to.
    """
    format = output_format(path, format)
    module = format_module(format, WRITABLE)
    if format not in ("html", "terminal"):  # These are views, not copies.
        documents = _noting_shared_ids(_noting_losses(documents, module.losses))
    if path is None or path == STANDARD_STREAM:
        if format == "brat":
            raise BionerError("brat is a folder of files; name it with --output")
        if format in BINARY and sys.stdout.isatty():
            raise BionerError(f"{format} is not text; name a file with --output")
        chunks = module.write(without_feedback(documents, inputs))
        if sys.stdout.isatty() and format != "terminal":
            chunks = map(printable, chunks)
        sys.stdout.flush()
        _send(chunks, sys.stdout.buffer)
        return
    if format != "brat" and str(path).endswith("/"):
        raise BionerError("is a folder; name a file in it, or add --to brat", path)
    path = Path(path)
    refuse_own_input(path, inputs)
    if format == "brat":
        brat.write_folder(documents, path)
    else:
        with open_output(path) as file:
            _send(module.write(documents), file)


def _send(chunks: Iterable[str | bytes], stream: IO[bytes]) -> None:
    for chunk in chunks:
        stream.write(chunk if isinstance(chunk, bytes) else chunk.encode(errors="backslashreplace"))
    stream.flush()


def _noting_losses(
    documents: Iterable[Document], losses: Callable[[Document], Iterable[str]]
) -> Iterator[Document]:
    """Say once each what the output cannot hold as the input did."""
    said: set[str] = set()
    for document in documents:
        for loss in losses(document):
            if loss not in said:
                origin_of(document).warn(loss)
            said.add(loss)
        yield document


def _noting_shared_ids(documents: Iterable[Document]) -> Iterator[Document]:
    """Files without ids all count from 1. Only each file's first id is held, to save memory."""
    first_ids: set[str] = set()
    name, said = None, False
    for document in documents:
        origin = document.source
        if not said and isinstance(origin, Origin) and origin.name != name:
            if said := document.id in first_ids:
                origin.warn(
                    f"an earlier file has the id {document.id!r:.80} too; to tell documents apart, "
                    "give them ids, or write each file to an output of its own"
                )
            first_ids.add(document.id)
            name = origin.name
        yield document
