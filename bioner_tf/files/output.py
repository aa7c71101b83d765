"""Local files and folders that appear whole or not at all."""

import contextlib
import importlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import IO, cast

from bioner_tf.core.errors import BionerError
from bioner_tf.files.drafts import drafting, flush_to_disk, writing

# Each suffix with its module in Python's `compression` package.
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "zstd"}
# Names for a descriptor, which the shell may have opened on a file for appending.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextlib.contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it takes the name `path` on success.

    Args:
        path: the final name. A link is followed, and missing folders are made.
    """
    refuse_read_only(path)
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)

    def replace(draft: str, _: str) -> None:
        with writing(draft, known_as=path):
            Path(draft).replace(target)

    with drafting(target.as_posix(), replace, _remove) as name, writing(Path(name), known_as=path):
        yield Path(name)


@contextlib.contextmanager
def open_output(path: Path, gzip_level: int = 6) -> Iterator[IO[bytes]]:
    """Write a file whole or not at all. A pipe or a device is written to directly.

    Args:
        path: the file. It is compressed if it ends in .gz, .bz2, .xz or .zst.
        gzip_level: from 1, the fastest, to 9, the smallest.
    """
    with _open_whole(path) as file, _compressing(file, path, gzip_level) as stream:
        yield stream


def write_text(path: Path, text: str) -> None:
    """Write a text as UTF-8, whole or not at all.

    Args:
        path: the file, as for `open_output`.
        text: its content.
    """
    with open_output(path) as file:
        file.write(text.encode())


def compression_of(path: Path) -> ModuleType | None:
    """The module, such as `compression.gzip`, that the suffix of `path` stands for, if any."""
    name = _COMPRESSIONS.get(path.suffix.lower())
    return importlib.import_module(f"compression.{name}") if name else None


def refuse_read_only(path: Path) -> None:
    """Protect a read-only file, which a rename would replace without asking.

    Args:
        path: an output, which need not exist.
    """
    # `access` always lets root write, so the mode is checked too.
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise BionerError("is read-only; make it writable, or choose another name", path)


def make_folder(folder: Path) -> None:
    """Make a folder and those above it, unless it exists.

    Args:
        folder: the folder.
    """
    if folder.exists() and not folder.is_dir():
        raise BionerError("this is a file; name a folder for the output", folder)
    folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Make a folder, and hold it against other runs until this one ends in any way.

    The lock is on the folder itself, so it adds no file.

    Args:
        folder: the folder.
    """
    import filelock  # Slow to import, and most commands lock nothing.

    make_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some clusters' file systems have no locks, and a job can do without.
        with contextlib.suppress(OSError):
            if not filelock.lock_descriptor(descriptor, blocking=False):
                raise BionerError("another run is writing here; let it finish", folder)
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _open_whole(path: Path) -> Iterator[IO[bytes]]:
    if str(path).startswith(_DESCRIPTORS) or (path.exists() and not path.is_file()):
        with writing(path, known_as=path), path.open("ab") as device:
            yield device
        return
    with atomic_path(path) as draft, draft.open("wb") as file:
        if path.exists():
            shutil.copymode(path, draft)
        yield file
        flush_to_disk(file)


def _compressing(
    file: IO[bytes], path: Path, gzip_level: int
) -> contextlib.AbstractContextManager[IO[bytes]]:
    if (module := compression_of(path)) is None:
        return contextlib.nullcontext(file)
    if path.suffix.lower() == ".gz":
        # Without a name and a time in the header, equal content gives an equal checksum.
        return cast(IO[bytes], module.GzipFile("", "wb", gzip_level, file, mtime=0))
    return cast(IO[bytes], module.open(file, "wb"))


def _remove(draft: str) -> None:
    if Path(draft).is_dir():
        shutil.rmtree(draft)
    else:
        Path(draft).unlink()
