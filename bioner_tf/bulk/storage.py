"""Local paths and URLs alike, through Beam's file systems."""

import contextlib
import glob
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from apache_beam.io.filesystem import CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from bioner_tf.core.errors import BionerError, unwritable

DRAFT_NAME = re.compile(r"\..+\.[0-9a-f]{32}\.tmp")


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def locate(path: str) -> str:
    """One spelling of a folder, which holds in any working directory."""
    return str(Path(path).resolve()) if is_local(path) else path.rstrip("/")


def match(pattern: str) -> list[FileMetadata]:
    try:
        FileSystems.get_filesystem(pattern)
    except ValueError:
        raise BionerError(
            "Beam has no file system for this; install its extra, such as apache-beam[gcp]", pattern
        ) from None
    return FileSystems.match([pattern])[0].metadata_list


def listing(folder: str) -> dict[str, FileMetadata]:
    """The files directly in a folder, by name."""
    return {FileSystems.split(file.path)[1]: file for file in match(f"{glob.escape(folder)}/*")}


def describe(path: str) -> FileMetadata | None:
    return next(iter(match(glob.escape(path))), None)


def open_file(path: str) -> IO[bytes]:
    """The bytes as stored: the readers undo gzip themselves, and notice where it is cut off."""
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def remove(path: str) -> None:
    if is_local(path):  # Beam would take the path for a pattern.
        Path(path).unlink(missing_ok=True)
    elif FileSystems.exists(path):
        FileSystems.delete([path])


@contextlib.contextmanager
def atomic_file(path: str) -> Iterator[IO[bytes]]:
    """Yield a `.tmp` file to write; it takes the name `path` on success."""
    folder, name = FileSystems.split(path)
    # A runner may make two attempts at once, on machines whose process ids coincide.
    draft = FileSystems.join(folder, f".{name}.{uuid.uuid4().hex}.tmp")
    try:
        with FileSystems.create(draft, compression_type=CompressionTypes.UNCOMPRESSED) as file:
            yield file
            if is_local(path):  # After a power cut, the name must not be there without the data.
                file.flush()
                os.fsync(file.fileno())
        if not is_local(path):  # Not every file system renames over a file.
            remove(path)
        FileSystems.rename([draft], [path])
    except OSError as error:
        raise unwritable(path, error.strerror or str(error)) from None
    finally:
        with contextlib.suppress(OSError):  # The next run clears it.
            remove(draft)
