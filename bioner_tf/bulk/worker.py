"""Tag one file, on whichever machine Beam has sent it to."""

import contextlib
from collections.abc import Callable, Iterator
from typing import IO, cast

from bioner_tf.bulk import storage
from bioner_tf.bulk.task import Receipt, Task
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats import jsonl, read_stream
from bioner_tf.data.formats.records import one_line


class _Unreadable(Exception):
    """A fault that may not lie in the file's content, so that the next run tries again."""


class _Source:
    """Keeps a lost connection from the readers, which would take it for a damaged file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        try:
            return self._file.read(size)
        except OSError as error:
            raise _Unreadable(error.strerror or error) from error


class _Refusals(contextlib.ExitStack):
    """Writes each error as it comes, since a file may hold millions of bad records."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path, self.count = path, 0

    def add(self, error: BionerError) -> None:
        if not self.count:
            self._file = self.enter_context(storage.atomic_file(self._path))
        self._file.write(_encode(printable(one_line(str(error))) + "\n"))
        self.count += 1


def tag_file(task: Task) -> None:
    if task.is_finished():  # A runner repeats a whole bundle when a part of it fails.
        return
    tagger = task.model.tagger()  # First, so that a damaged model costs no earlier output.
    task.discard()
    try:
        with storage.atomic_file(task.output_path) as output:
            tagged = size = 0
            with _Refusals(task.errors_path) as refusals:
                for line in jsonl.write(tagger.tag(_read(task, refusals.add), task.min_score)):
                    output.write(data := _encode(line))
                    tagged += 1
                    size += len(data)
            # The receipt counts only once the output has its name, so one rename finishes both.
            task.write_receipt(Receipt(tagged, refusals.count, size))
    except _Unreadable as error:
        with _Refusals(task.errors_path) as refusals:
            refusals.add(BionerError(f"{error}; the next run tries it again", task.input.path))
        task.write_receipt(Receipt(0, 1, None))


def _read(task: Task, on_error: Callable[[BionerError], None]) -> Iterator[Document]:
    try:
        with storage.open_file(task.input.path) as file:
            source = cast(IO[bytes], _Source(file))
            yield from read_stream(source, task.input.path, task.format, on_error)
    except _Unreadable, BionerError:
        raise
    except Exception as error:  # Whatever one file does to a reader, the others go on.
        raise _Unreadable(getattr(error, "strerror", None) or repr(error)) from error


def _encode(line: str) -> bytes:
    return line.encode(errors="backslashreplace")
