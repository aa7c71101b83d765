"""Files and folders that appear whole or not at all."""

import contextlib
import errno
import gzip
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from bioner_tf.core.errors import BionerError, unwritable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Names for a descriptor, which the shell may have opened on a file for appending.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextlib.contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it takes the name `path` on success."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with writing(draft, known_as=path):
        try:
            yield draft
            draft.replace(target)
        finally:
            if draft.is_dir():
                shutil.rmtree(draft)
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def writing(place: Path, known_as: Path) -> Iterator[None]:
    """Report faults at a scratch `place`, and a full disk, which names no file, as `known_as`'s."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM and str(error.filename) != str(place):
            raise
        raise unwritable(known_as, error.strerror) from None


@contextlib.contextmanager
def open_output(path: Path, gzip_level: int = 6) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """Write a file whole or not at all, compressed if it ends in .gz. A pipe is written through."""
    if str(path).startswith(_DESCRIPTORS) or (path.exists() and not path.is_file()):
        with writing(path, known_as=path), path.open("ab") as device:
            yield device
        return
    with atomic_path(path) as draft, draft.open("wb") as file:
        if path.exists():
            shutil.copymode(path, draft)
        if path.suffix.lower() == ".gz":
            # Without a name and a time in the header, equal content gives an equal checksum.
            with gzip.GzipFile("", "wb", gzip_level, file, mtime=0) as packed:
                yield packed
        else:
            yield file
        # After a power cut, the name must not be there without the data.
        file.flush()
        os.fsync(file.fileno())


def make_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise BionerError("this is a file; name a folder for the output", folder)
    folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Make the folder, and hold it against other runs until this one ends in any way."""
    import fcntl  # Windows lacks it, and the commands that lock nothing still run there.

    make_folder(folder)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BionerError("another run is writing here; let it finish", folder) from None
        except OSError:  # Some clusters' file systems have no locks, and the job can do without.
            pass
        yield
    finally:
        os.close(descriptor)


def write_text(path: Path, text: str) -> None:
    with open_output(path) as file:
        file.write(text.encode())
