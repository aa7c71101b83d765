"""From bytes to lines and records, in bounded memory."""

import gzip
import io
import itertools
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS
from bioner_tf.core.errors import BionerError

# Room for the longest document with its markup, escapes and annotations.
MAX_RECORD_SIZE = 10 * MAX_DOCUMENT_CHARACTERS
_HEAD_BYTES = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"
GZIP_FAULTS = (EOFError, zlib.error, gzip.BadGzipFile)

NumberedLine = tuple[int, str]


class _Chunks(io.RawIOBase):
    """A stream of what an iterator yields."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (count := self._current.readinto(buffer)):
            self._current = io.BytesIO(next(self._chunks, b""))
            count = self._current.readinto(buffer)
        return count


def _peek(read: Callable[[int], bytes]) -> tuple[bytes, io.BufferedReader]:
    """The first bytes, and a stream that has them again: pipes and remote files cannot seek."""
    chunks = iter(lambda: read(_HEAD_BYTES), b"")
    head, cut = bytearray(), None
    try:
        while len(head) < _HEAD_BYTES and (chunk := next(chunks, None)):
            head += chunk
    except GZIP_FAULTS as error:
        if not head:
            raise
        cut = error

    def whole() -> Iterator[bytes]:
        yield bytes(head)
        if cut:  # Only now, so that the records before a cut in gzip data are read.
            raise cut
        yield from chunks

    return bytes(head[:_HEAD_BYTES]), io.BufferedReader(_Chunks(whole()))


def unpack(stream: IO[bytes], name: str) -> tuple[bytes, io.BufferedReader]:
    """Undo gzip, if any. Return the content's first bytes, and a stream of all of it."""
    head, content = _peek(stream.read)
    if head.startswith(_GZIP_MAGIC):
        # At a cut, `read` would drop what it has already unpacked.
        head, content = _peek(gzip.GzipFile(fileobj=content).read1)
    if b"\0" in head:
        raise BionerError(
            "holds NUL bytes, like UTF-16, an archive or another binary file; "
            "unpack it, or save it as UTF-8",
            name,
        )
    return head, content


def decode(stream: IO[bytes], newline: str | None = None, encoding: str = "utf-8-sig") -> IO[str]:
    """Bytes that are not UTF-8 become surrogates, so that only their own record is refused."""
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=newline)


def whole_text(stream: IO[bytes], encoding: str = "utf-8-sig") -> str:
    """The text with its own line endings, cut off somewhat past the limit on a document."""
    text = decode(stream, newline="", encoding=encoding)
    # One large read would reserve memory for the limit, however short the text.
    chunks = iter(lambda: text.read(_HEAD_BYTES), "")
    return "".join(itertools.islice(chunks, MAX_DOCUMENT_CHARACTERS // _HEAD_BYTES + 2))


def too_large(name: str, line: int | None = None, document_id: str = "") -> BionerError:
    subject = f"document {document_id!r:.80}" if document_id else "a document"
    limit = f"{MAX_DOCUMENT_CHARACTERS:,} characters"
    return BionerError(f"{subject} is larger than the limit of {limit}; split it", name, line)


def numbered_lines(stream: IO[bytes], name: str) -> Iterator[NumberedLine]:
    """Each line without its ending, counted from 1."""
    text = decode(stream)
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD_SIZE), ""), 1):
        if len(line) == MAX_RECORD_SIZE:
            raise too_large(name, number)
        yield number, line.removesuffix("\n").lstrip("\ufeff")  # Joined files have several marks.


def line_groups(
    stream: IO[bytes], name: str, opens_record: Callable[[str, str], object]
) -> Iterator[list[NumberedLine]]:
    """The lines of each record that are not blank. `opens_record` gets a line and the next."""
    group: list[NumberedLine] = []
    previous, size = "", 0
    for number, line in numbered_lines(stream, name):
        if line.strip():
            if group and opens_record(previous, line):
                yield group
                group, size = [], 0
            group.append((number, line))
            size += len(line)
            if size > MAX_RECORD_SIZE:
                raise too_large(name, group[0][0])
        previous = line
    if group:
        yield group
