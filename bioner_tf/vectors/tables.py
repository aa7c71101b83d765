"""Word-vector files: GloVe or word2vec text, or word2vec binary, bare, compressed or in a .zip."""

import codecs
import contextlib
import hashlib
import io
import itertools
import logging
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from compression.zstd import ZstdError
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.core.progress import progress_bars
from bioner_tf.files.output import compression_of, open_output

logger = logging.getLogger(__name__)

_BUFFER_BYTES = 1 << 20
_HEADER = re.compile(rb"\s*(\d{1,18})\s+(\d{1,18})\s*")
_MAX_WIDTH = 100_000
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+]?(?i:nan|inf)")
_LAYOUT = "a row is a word and its numbers, separated by spaces, in UTF-8"
_GET_AGAIN = "download or copy it again"

# A line number, a word, and its values: unparsed text, since most rows are never needed.
_Row = tuple[int, bytes, list[bytes] | np.ndarray]


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Some rows of a vector file, in the file's order.

    Args:
        words: the word of each row.
        table: `[words, width]`.
        name: the file's name.
        sha256: the checksum of the whole file.
    """

    words: tuple[str, ...]
    table: np.ndarray
    name: str
    sha256: str


def read_vectors(
    path: str | os.PathLike[str], wanted: Collection[str], first: int = 0
) -> WordVectors:
    """Stream through a vector file, and keep only some rows.

    Args:
        path: the file.
        wanted: the words to keep.
        first: how many of the file's first rows to keep too.
    """
    path = Path(path)
    if path.exists() and not path.is_file():  # Its checksum takes a second pass.
        raise BionerError("is a folder or a pipe; name the vector file itself", path)
    wanted = frozenset(wanted)
    kept: dict[str, np.ndarray] = {}
    width = repeated = garbled = 0
    with _open(path) as stream:
        for index, (line, key, values) in enumerate(_rows(stream, path)):
            width = len(values)
            # Published files hold a few garbled words, which must not cost the user the rest.
            word = key.decode(errors="replace")
            garbled += word.encode() != key
            if word in kept:
                repeated += 1
            elif index < first or word in wanted:
                kept[word] = _parse(values, path, line)
    if not width:
        raise BionerError(f"the file holds no vectors; {_LAYOUT}", path)
    if repeated:
        logger.warning("%s: rows that repeat a word: %d; the first counts", path, repeated)
    if garbled:
        logger.warning("%s: words that are not UTF-8 and so match no text: %d", path, garbled)
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    table = np.array(list(kept.values()), np.float32).reshape(len(kept), width)
    return WordVectors(tuple(kept), table, path.name, sha256)


def format_values(vector: np.ndarray) -> bytes:
    """`vector` as it follows its word in a row: five significant digits, as in glove.840B.300d."""
    return b" %.5g" * len(vector) % tuple(vector.tolist())


def is_storable(word: str) -> bool:
    """Whether every reader of GloVe text would get the word back."""
    return word.split() == [word]


def write_vectors(path: Path, rows: Iterable[tuple[str, bytes]]) -> None:
    """Write `rows`, each a word and its `format_values`, as GloVe text to `path`, maybe a .gz."""
    with open_output(path, gzip_level=1) as file:
        file.writelines(word.encode() + values + b"\n" for word, values in rows)


@contextlib.contextmanager
def _open(path: Path) -> Iterator[io.BufferedReader]:
    with contextlib.ExitStack() as stack:
        bars = stack.enter_context(progress_bars())
        file: Any = stack.enter_context(bars.open(path, "rb", description=f"Reading {path.name}"))
        try:
            if compression := compression_of(path):
                file = stack.enter_context(compression.open(file))
            elif path.suffix.lower() == ".zip":
                file = stack.enter_context(_only_member(file, path))
            yield io.BufferedReader(file, _BUFFER_BYTES)
        except (
            EOFError,
            OSError,
            zipfile.BadZipFile,
            zlib.error,
            lzma.LZMAError,
            ZstdError,
        ) as error:
            if getattr(error, "errno", None):  # The disk's fault. gzip and bz2 give no number.
                raise
            message = f"the archive is cut off or damaged ({error!s:.200}); {_GET_AGAIN}"
            raise BionerError(message, path) from None


def _only_member(file: IO[bytes], path: Path) -> IO[bytes]:
    try:
        archive = zipfile.ZipFile(file)
        # The macOS Finder adds a folder of its own to every archive.
        names = [n for n in archive.namelist() if not re.search(r"^__MACOSX/|/\Z", n)]
        if len(names) == 1:
            return archive.open(names[0])
    except RuntimeError as error:  # A password, or a method that Python lacks.
        fault = f"cannot be opened ({error!s:.200})"
    except (OSError, ValueError, OverflowError) as error:  # A wrong offset or name.
        raise zipfile.BadZipFile(error) from None
    else:
        listed = printable(" ".join(", ".join(names[:5]).split()))
        fault = f"holds {len(names)} files ({listed:.200}), not one"
    raise BionerError(f"the archive {fault}; unzip it and name the vector file", path)


def _rows(stream: io.BufferedReader, path: Path) -> Iterator[_Row]:
    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
    number, opening = next(lines, (0, b""))
    if header := _HEADER.fullmatch(opening):
        promised, width = map(int, header.groups())
        if not 0 < width <= _MAX_WIDTH:
            message = f"the header promises {width} values a row, not 1 to {_MAX_WIDTH:,}"
            raise BionerError(f"{message}; correct it, or {_GET_AGAIN}", path, number)
        is_binary = _CONTROL_BYTE.search(stream.peek()[:4096])
        rows = _binary_rows(stream, width, path) if is_binary else _text_rows(lines, width, path)
        found = 0
        for row in rows:
            found += 1
            yield row
        if found != promised:
            message = f"the header promises {promised} rows, but {found} follow"
            raise BionerError(f"{message}; correct it, or {_GET_AGAIN}", path, number)
    elif opening:
        width = _closing_numbers(opening)
        if not width:
            raise BionerError(f"this is not a word vector; {_LAYOUT}", path, number)
        yield from _text_rows(itertools.chain([(number, opening)], lines), width, path)


def _text_rows(lines: Iterator[tuple[int, bytes]], width: int, path: Path) -> Iterator[_Row]:
    for number, line in lines:
        # From the right, because a word may hold spaces. Bytes split at ASCII white space only.
        word, *values = line.rsplit(None, width)
        if len(values) == width - 1 and line[:1].isspace() and _NUMBER.fullmatch(word):
            word, values = b" ", [word, *values]
        if (found := len(values) + _closing_numbers(word)) != width:
            message = f"this row has {found} values where the file began with {width}"
            raise BionerError(f"{message}; mend the row, or {_GET_AGAIN}", path, number)
        if sum(1 for field in word.split()[1:] if _NUMBER.fullmatch(field)) >= width:
            message = "this line holds several rows; end each with a line feed (LF or CRLF)"
            raise BionerError(message, path, number)
        yield number, word.strip() or word, values


def _closing_numbers(text: bytes) -> int:
    """How many numbers end the text. Its first field is a word, whatever it looks like."""
    return len(list(itertools.takewhile(_NUMBER.fullmatch, text.split()[:0:-1])))


def _binary_rows(stream: io.BufferedReader, width: int, path: Path) -> Iterator[_Row]:
    # Records are numbered as the lines of the same file in text form.
    for number in itertools.count(2):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            word += byte
        # Some writers end each record with a newline.
        key = bytes(word).lstrip(b"\n")
        if not key and not byte:
            return
        values = stream.read(4 * width)
        if len(values) < 4 * width:
            raise BionerError(f"the file is cut off in this row; {_GET_AGAIN}", path, number)
        yield number, key, np.frombuffer(values, "<f4")


def _parse(values: list[bytes] | np.ndarray, path: Path, line: int) -> np.ndarray:
    with contextlib.suppress(ValueError), np.errstate(over="ignore"):
        vector = np.array(values, np.float32)
        if np.isfinite(vector).all():
            return vector
    message = "a value in this row is not a finite number, such as -0.25; mend or remove the row"
    raise BionerError(message, path, line)
