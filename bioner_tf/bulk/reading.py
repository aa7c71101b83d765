"""Read one input for a worker, and record what was refused."""

import contextlib
import io
from collections.abc import Iterator
from typing import IO, cast

from bioner_tf.bulk import storage
from bioner_tf.bulk.task import Task
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats import read_stream
from bioner_tf.data.formats.common.records import one_line
from bioner_tf.data.formats.literature import revisions


class Unreadable(Exception):
    """A fault that may not lie in the file's content, so that the next run tries again."""


class Refusals(contextlib.ExitStack):
    """Writes each error as it comes, since a file may hold millions of bad records.

    Args:
        path: the log to write. It is made only if there is an error.
    """

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path, self.count = path, 0

    def add(self, error: BionerError) -> None:
        """Write `error` as one line."""
        if not self.count:
            self._file = self.enter_context(storage.atomic_file(self._path))
        self._file.write(f"{printable(one_line(str(error)))}\n".encode(errors="backslashreplace"))
        self.count += 1


class Reading:
    """Yields a task's documents once, and counts them.

    Args:
        task: the input to read. Its earlier output is removed when reading starts.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.documents = self.refused = 0
        self.fault: Unreadable | None = None

    def __iter__(self) -> Iterator[Document]:
        self.task.files.discard()
        try:
            with Refusals(self.task.files.refusals) as refusals:
                for document in _read(self.task, refusals):
                    self.documents += 1
                    yield document
            self.refused = refusals.count
        except Unreadable as fault:
            self.fault = fault


class _Source(io.BufferedIOBase):
    """Raises a lost connection as `Unreadable`, which readers do not take for a damaged file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int | None = -1) -> bytes:
        try:
            return self._file.read(-1 if size is None else size)
        except OSError as error:
            raise Unreadable(error.strerror or error) from error


@contextlib.contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """Open the input at `path`. Any unforeseen fault while it is open becomes `Unreadable`."""
    try:
        with storage.open_file(path) as file:
            yield cast(IO[bytes], _Source(file))
    except Unreadable, BionerError:
        raise
    except Exception as error:  # Whatever one file does to a reader, the others go on.
        raise Unreadable(getattr(error, "strerror", None) or repr(error)) from error


def _read(task: Task, refusals: Refusals) -> Iterator[Document]:
    with opened(task.input.path) as file:
        documents = read_stream(file, task.input.path, task.settings.reading, refusals.add)
        yield from revisions.without(documents, task.left_out)
