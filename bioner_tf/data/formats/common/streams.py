"""From bytes to lines and records, in bounded memory."""

import contextlib
import io
import itertools
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from typing import IO, Any, NamedTuple

import webencodings

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS
from bioner_tf.core.errors import BionerError

# Room for the longest document with its markup, escapes and annotations.
MAX_RECORD_SIZE = 10 * MAX_DOCUMENT_CHARACTERS
# What a workbook may unpack to, and the largest binary file that is copied to be read.
MAX_UNPACKED_BYTES = 1_000_000_000
_HEAD_BYTES = 1 << 16
# Each compression's first bytes, and what opens it.
_COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
    "Zstandard": (rb"\x28\xb5\x2f\xfd", zstd.open),
}
_XML_ENCODING = re.compile(rb"""\A(\s*<\?xml[^>]*?)\sencoding\s*=\s*["'][^"']*["']""")

NumberedLine = tuple[int, str]


class Content(NamedTuple):
    """A file's first bytes, and a stream of all its bytes, those included."""

    head: bytes
    stream: io.BufferedReader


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


def peek(stream: IO[bytes]) -> Content:
    """Look at the start of a stream without losing it: pipes and remote files cannot seek."""
    # At a cut in compressed data, `read` would drop what it has already unpacked.
    read = stream.read1 if isinstance(stream, io.BufferedReader) else stream.read
    return _content(iter(lambda: read(_HEAD_BYTES), b""))


def decompress(content: Content, name: str) -> Content:
    """Undo gzip, bzip2, xz or Zstandard. Content that is not compressed is returned as it is.

    Args:
        content: from `peek`.
        name: the file's name, for errors.
    """
    for kind, (magic, open_compressed) in _COMPRESSIONS.items():
        if re.match(magic, content.head):
            return _content(_decompressed(open_compressed(content.stream), kind, name))
    return content


def as_utf8(content: Content, name: str, encoding: str | None = None) -> Content:
    """Recode text, so that readers meet only UTF-8.

    Args:
        content: from `decompress`.
        name: the file's name, for errors.
        encoding: the text's encoding, unless a byte-order mark or an XML declaration states one.
    """
    fallback = find_encoding(encoding or "utf-8")
    if _XML_ENCODING.match(content.head):
        fallback = webencodings.UTF8  # The bytes stay as they are, for the XML parser to decode.
    found = webencodings.decode(content.head[:3], fallback)[1]
    if found.name != "utf-8":
        content = _content(_recoded(content.stream, found, name))
    if b"\0" in content.head:
        raise BionerError(
            "holds NUL bytes, like a binary file or UTF-16 without a byte-order mark; "
            "save it as UTF-8 text, or give --encoding utf-16le",
            name,
        )
    return content


def unpack(stream: IO[bytes], name: str, encoding: str | None = None) -> Content:
    """The text in a stream as UTF-8 bytes, however it is compressed and encoded.

    Args:
        stream: needs only `read`.
        name: the file's name, for errors.
        encoding: as in `as_utf8`.
    """
    return as_utf8(decompress(peek(stream), name), name, encoding)


@contextlib.contextmanager
def seekable_copy(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """A temporary copy of a pipe or of decompressed data, for readers that must seek.

    Args:
        stream: is read to its end.
        name: the file's name, for errors.
    """
    with tempfile.TemporaryFile() as copy:
        while chunk := stream.read(_HEAD_BYTES):
            copy.write(chunk)
            if copy.tell() > MAX_UNPACKED_BYTES:
                limit = f"{MAX_UNPACKED_BYTES:,} bytes"
                raise BionerError(f"is over {limit}; name it as a plain, uncompressed file", name)
        copy.seek(0)
        yield copy


def find_encoding(label: str) -> webencodings.Encoding:
    """The encoding that web browsers know by this label."""
    if (found := webencodings.lookup(label)) is None:
        raise BionerError(f"{label!r} is not an encoding; try cp1252, macintosh or utf-16le")
    return found


def _content(chunks: Iterator[bytes]) -> Content:
    head = bytearray()
    try:
        while len(head) < _HEAD_BYTES and (chunk := next(chunks, None)):
            head += chunk
    except BionerError as error:
        if not head:
            raise
        chunks = _raising(error)  # Later, so that the records before the damage are read.

    whole = itertools.chain([bytes(head)], chunks)
    return Content(bytes(head[:_HEAD_BYTES]), io.BufferedReader(_Chunks(whole)))


def _decompressed(file: io.BufferedIOBase, kind: str, name: str) -> Iterator[bytes]:
    try:
        # At a cut, `read` would drop what it has already unpacked.
        yield from iter(lambda: file.read1(_HEAD_BYTES), b"")
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        if getattr(error, "errno", None):  # The disk's fault, not the data's.
            raise
        message = f"the {kind} data is cut off or damaged; fetch the file again"
        raise BionerError(message, name) from None


def _recoded(
    stream: io.BufferedReader, encoding: webencodings.Encoding, name: str
) -> Iterator[bytes]:
    chunks = iter(lambda: stream.read1(_HEAD_BYTES), b"")
    try:
        texts: Iterable[str] = webencodings.iter_decode(chunks, encoding, "strict")[0]
        for number, text in enumerate(texts):
            # An XML declaration would go on naming the old encoding.
            yield text.encode() if number else _XML_ENCODING.sub(rb"\1", text.encode())
    except UnicodeDecodeError:
        message = f"is not {encoding.name} throughout; give its --encoding, or save it as UTF-8"
        raise BionerError(message, name) from None


def look_ahead[T](items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """The first items, and all of them again. A fault among them is raised again in its turn.

    Args:
        items: such as lines or rows.
        count: how many to look at.
    """
    first: list[T] = []
    try:
        first.extend(itertools.islice(items, count))
    except BionerError as fault:
        if not first:
            raise
        items = _raising(fault)
    return first, itertools.chain(first, items)


def _raising(fault: BionerError) -> Iterator[Any]:
    yield from ()
    raise fault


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
    stream: IO[bytes],
    name: str,
    opens_record: Callable[[str, str], object],
    closes_record: Callable[[str], object] = lambda _: False,
) -> Iterator[list[NumberedLine]]:
    """The lines of each record, without the blank ones.

    Args:
        stream: UTF-8 bytes.
        name: the file's name, for errors.
        opens_record: gets a line and the next, and says whether the latter starts a record.
        closes_record: where the file breaks off, gets the last whole line, and says whether the
            record is complete with it.
    """
    group: list[NumberedLine] = []
    previous, size = "", 0
    try:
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
    except BionerError:
        if group and size <= MAX_RECORD_SIZE and closes_record(previous):
            yield group
        raise
    if group:
        yield group
