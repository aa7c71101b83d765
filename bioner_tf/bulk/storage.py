"""Local paths and URLs alike. URLs go through Beam's file systems.

Local paths do not: Beam searches for the file system at every call, which is slow for many files.
"""

# ruff: noqa: PTH105, PTH108, PTH116, PTH123 (making a `Path` costs more than these calls do)

import contextlib
import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from apache_beam.io.filesystem import CompressionTypes, FileMetadata
from apache_beam.io.filesystems import FileSystems

from bioner_tf.core.errors import BionerError, unwritable
from bioner_tf.files.drafts import drafting, flush_to_disk


def is_local(path: str) -> bool:
    """Whether `path` is a local path, and not a URL."""
    return FileSystems.get_scheme(path) is None


def locate(path: str) -> str:
    """One spelling of the folder `path`, which holds in any working directory."""
    return str(Path(path).resolve()) if is_local(path) else path.rstrip("/")


def match(pattern: str) -> list[FileMetadata]:
    """The files that the URL `pattern` matches by Beam's rules."""
    try:
        FileSystems.get_filesystem(pattern)
    except ValueError:
        raise BionerError(
            "Beam has no file system for this; install its extra, such as apache-beam[gcp]", pattern
        ) from None
    return FileSystems.match([pattern])[0].metadata_list


def listing(folder: str) -> dict[str, FileMetadata]:
    """The files directly in `folder`, by name."""
    if is_local(folder):
        entries = list(os.scandir(folder)) if Path(folder).is_dir() else []
        files = [file for each in entries if each.is_file() and (file := describe(each.path))]
    else:
        files = match(f"{glob.escape(folder)}/*")
    return {file.path.rpartition("/")[2]: file for file in files}


def describe(path: str) -> FileMetadata | None:
    """The size and modification time of the file at `path`, or None if none is found."""
    if not is_local(path):
        return next(iter(match(glob.escape(path))), None)
    try:
        status = os.stat(path)
    except OSError:
        return None
    return FileMetadata(path, status.st_size, status.st_mtime)


def open_file(path: str) -> IO[bytes]:
    """The bytes at `path` as stored. The readers decompress them, and notice a cut-off file."""
    if is_local(path):
        return open(path, "rb")
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def remove(path: str) -> None:
    """Delete the file at `path`, if there is one."""
    if is_local(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
    elif FileSystems.exists(path):
        FileSystems.delete([path])


def move(source: str, destination: str) -> None:
    """Rename the file `source` to `destination`, replacing any file there."""
    if is_local(source):
        os.replace(source, destination)
    else:
        remove(destination)  # Not every file system renames over a file.
        FileSystems.rename([source], [destination])


def make_folder(folder: str) -> None:
    """Make `folder` if it is local. Beam makes a URL's folders when it writes."""
    if is_local(folder):
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(folder, error.strerror) from None


@contextlib.contextmanager
def atomic_file(path: str, is_durable: bool = True) -> Iterator[IO[bytes]]:
    """Yield a draft to write, which takes the name `path` on success.

    Args:
        path: a file in a folder that exists.
        is_durable: whether to wait until the data would survive a power cut.
    """
    try:
        with drafting(path, move, remove) as draft, _create(draft) as file:
            yield file
            if is_durable and is_local(path):
                flush_to_disk(file)
    except OSError as error:
        raise unwritable(path, error.strerror or str(error)) from None


def _create(path: str) -> IO[bytes]:
    if is_local(path):
        return open(path, "wb")
    return FileSystems.create(path, compression_type=CompressionTypes.UNCOMPRESSED)
