"""From bytes to lines and records, in bounded memory."""

import gzip
import io
import itertools
from collections.abc import Callable, Iterator
from typing import IO, Any

from bioner_tf.documents import MAX_DOCUMENT_CHARACTERS
from bioner_tf.errors import BionerError

# Room for the longest document with its markup, escapes and annotations.
MAX_RECORD_SIZE = 10 * MAX_DOCUMENT_CHARACTERS
_HEAD_BYTES = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"

NumberedLine = tuple[int, str]


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back: pipes and remote files cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | gzip.GzipFile) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        if not data:
            self._rest = self._head  # Asked again, a terminal would wait for another Ctrl-D.
        buffer[: len(data)] = data
        return len(data)


def unpack(stream: IO[bytes], name: str) -> tuple[bytes, IO[bytes]]:
    """Undo gzip, if any. Return the content's first bytes, and a stream of all of it."""
    # A pipe may give fewer bytes than it is asked for; a buffer asks again.
    source: IO[bytes] | gzip.GzipFile = io.BufferedReader(_Rewound(b"", stream))
    head = source.read(_HEAD_BYTES)
    if head.startswith(_GZIP_MAGIC):
        source = gzip.GzipFile(fileobj=io.BufferedReader(_Rewound(head, source)))
        head = source.read(_HEAD_BYTES)
    if b"\0" in head:
        raise BionerError(
            "holds NUL bytes, like UTF-16, an archive or another binary file; "
            "unpack it, or save it as UTF-8",
            name,
        )
    return head, io.BufferedReader(_Rewound(head, source))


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
