"""Spreadsheets. Input has a row for each document; output has a row for each entity."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO

from bioner_tf.data.formats.records import ID_KEYS, Origin, Record, attempt, one_line, with_title
from bioner_tf.data.formats.streams import MAX_RECORD_SIZE, numbered_lines
from bioner_tf.documents import Document
from bioner_tf.errors import BionerError
from bioner_tf.highlight import printable

_DELIMITERS = "\t,;|"
_OUTPUT_COLUMNS = ("id", "start", "end", "label", "text", "score")
_HEADER_LINES = 30
# Scripts write TSV without quoting, so a text that starts with `"` looks like a quoted cell.
_SWALLOWED_ROW = re.compile(r"\n[^\t\n]+\t")
_FORMULA_STARTS = ("=", "+", "-", "@")


def resembles(lines: list[str]) -> bool:
    """Prose can hold the word `text` between commas, so an id column must be there too."""
    headers = (_header(line, ",")[1] for line in lines[:3])
    return any("text" in names and not set(names).isdisjoint(ID_KEYS) for names in headers)


def read(stream: IO[bytes], name: str, delimiter: str) -> Iterator[Record]:
    """`delimiter` counts only where the header has a single column, and so shows none."""
    lines = numbered_lines(stream, name)
    above = ""
    for header_line, line in itertools.islice(lines, _HEADER_LINES):  # noqa: B007
        delimiter, names = _header(line, delimiter)
        if names and not _continues_table(names, _cells(above, delimiter)):
            break
        above = line
    else:
        raise BionerError(
            'no column is headed "text"; rename the one to tag, or give another --format',
            name,
        )
    header = Origin(name, header_line)
    if names.count("text") > 1:
        raise header.error('several columns are headed "text"; rename all but one')
    if tuple(names) == _OUTPUT_COLUMNS:
        raise header.error("this lists entities without their documents; read those instead")

    csv.field_size_limit(MAX_RECORD_SIZE)
    # Offsets count the spaces that open a cell, unless the header is laid out with them too.
    is_padded = f"{delimiter} " in line
    ended = (f"{line}\n" for _, line in lines)
    rows = csv.reader(ended, delimiter=delimiter, skipinitialspace=is_padded, strict=True)
    numbers = itertools.count(1)
    while True:
        origin = Origin(name, header_line + rows.line_num + 1)
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            cause = str(error).replace("'\t'", "a tab")
            yield origin.error(f'{cause}; put the cell in quotes, and double each " inside it')
            continue
        if delimiter == "\t" and any(_SWALLOWED_ROW.search(cell) for cell in row):
            yield origin.error('a " opens a cell that runs over later rows; close it, or use CSV')
        elif any(map(str.strip, row)) and _names(row) != names:
            yield attempt(_document, row, names, next(numbers), origin)


def write(documents: Iterable[Document], delimiter: str) -> Iterator[str]:
    yield delimiter.join(_OUTPUT_COLUMNS) + "\n"
    for document in documents:
        rows = io.StringIO()
        csv.writer(rows, delimiter=delimiter, lineterminator="\n").writerows(
            (
                _cell(document.id),
                each.start,
                each.end,
                _cell(each.label),
                _cell(each.text),
                each.score,
            )
            for each in document.entities
        )
        yield rows.getvalue()


def _cell(text: str) -> str:
    text = printable(one_line(text))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().strip("\"'").strip().lower() for cell in cells]


def _header(line: str, default: str) -> tuple[str, list[str]]:
    """The delimiter and the column names, or no names if this line is not the header."""
    for delimiter in default + _DELIMITERS:
        if "text" in (names := _names(_cells(line, delimiter))):
            return delimiter, names
    return default, []


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))


def _continues_table(names: list[str], above: list[str]) -> bool:
    """Whether `text` is only a value, in a row under another header."""
    is_full = len(above) == len(names) > 1 and all(above)
    return is_full and set(names).isdisjoint((*ID_KEYS, "title"))


def _document(row: list[str], names: list[str], number: int, origin: Origin) -> Document:
    if len(row) <= names.index("text") or any(map(str.strip, row[len(names) :])):
        raise origin.error(
            f"the header and this row have {len(names)} and {len(row)} cells; "
            "fill it up, or put quotes around a cell that holds the separator"
        )
    cells = dict(zip(names, row, strict=False))
    ids = (cells.get(column, "").strip() for column in ID_KEYS)
    text = with_title(cells.get("title", "").rstrip(), cells["text"].rstrip())
    return Document(next(filter(None, ids), str(number)), text, source=origin)
