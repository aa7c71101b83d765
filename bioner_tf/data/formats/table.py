"""Spreadsheets. Input has a row for each document; output has a row for each entity."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.records import ID_KEYS, Origin, Record, attempt, one_line, with_title
from bioner_tf.data.formats.streams import MAX_RECORD_SIZE, numbered_lines

_DELIMITERS = "\t,;|"
_OUTPUT_COLUMNS = ("id", "start", "end", "label", "text", "score")
_HEADER_LINES = 30
_NO_HEADER = 'no column is headed "text"; rename the one to tag, or give another --format'
_DOUBTFUL_HEADER = (
    '"text" seems to be a value here, under another header; head the column to tag "text", '
    "or remove the lines above this one"
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def resembles(lines: list[str]) -> bool:
    """Prose can hold the word `text` between commas, so an id column must be there too."""
    headers = (_header(line, ",")[1] for line in lines[:3])
    return any("text" in names and not set(names).isdisjoint(ID_KEYS) for names in headers)


def read(stream: IO[bytes], name: str, delimiter: str) -> Iterator[Record]:
    """`delimiter` counts only where the header has a single column, and so shows none."""
    lines = numbered_lines(stream, name)
    above, fault = "", BionerError(_NO_HEADER, name)
    for header_line, line in itertools.islice(lines, _HEADER_LINES):
        delimiter, names = _header(line, delimiter)
        if names and not _continues_table(names, _cells(above, delimiter)):
            break
        if names:
            fault = BionerError(_DOUBTFUL_HEADER, name, header_line)
        above = line
    else:
        raise fault
    header = Origin(name, header_line)
    if names.count("text") > 1:
        raise header.error('several columns are headed "text"; rename all but one')
    if tuple(names) == _OUTPUT_COLUMNS:
        raise header.error("this lists entities without their documents; read those instead")

    csv.field_size_limit(MAX_RECORD_SIZE)
    # Offsets count the spaces that open a cell, unless the header is laid out with them too.
    is_padded = f"{delimiter} " in line
    ended, copies = itertools.tee(f"{line}\n" for _, line in lines)
    rows = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    numbers = itertools.count(1)
    while True:
        done = rows.line_num
        origin = Origin(name, header_line + done + 1)
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            cause = str(error).replace("'\t'", "a tab")
            yield origin.error(f'{cause}; put the cell in quotes, and double each " inside it')
            row = []
        written = list(itertools.islice(copies, rows.line_num - done))
        if row and delimiter == "\t" and _are_whole_rows(written, len(names)):
            yield origin.error('a " opens a cell that runs over later rows; close it, or use CSV')
        elif any(map(str.strip, row)) and _names(row) != names:
            row = row if is_padded else _with_opening_spaces(row, written, delimiter)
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
    is_full = len(above) == len(names) > 1 and all(above) and not above[0].startswith("#")
    return is_full and set(names).isdisjoint((*ID_KEYS, "title"))


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Scripts write TSV without quoting, so a text that starts with `"` swallows later rows."""
    widths = [line.count("\t") + 1 for line in lines if line.strip()]
    return len(widths) > 1 and width > 1 and set(widths) == {width}


def _with_opening_spaces(row: list[str], lines: list[str], delimiter: str) -> list[str]:
    """Spaces before a quote are layout, so a row that has those stays without any."""
    exact = next(csv.reader(lines, delimiter=delimiter))
    return exact if list(map(str.lstrip, exact)) == list(map(str.lstrip, row)) else row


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
