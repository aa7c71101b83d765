"""CSV and TSV. Input has a row for each document; output has a row for each entity."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import Document
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt, one_line
from bioner_tf.data.formats.common.streams import (
    MAX_RECORD_SIZE,
    NumberedLine,
    look_ahead,
    numbered_lines,
)
from bioner_tf.data.formats.tables.entity_table import entity_table
from bioner_tf.data.formats.tables.header import HEADER_ROWS, Header, find_header, no_header

_DELIMITERS = "\t,;|"
_LONGEST_HEADER = 100_000
_FORMULA_STARTS = ("=", "+", "-", "@")
# Web of Science and RefWorks write a record on each line, and never quote a cell.
_UNQUOTED_EXPORTS = ("PT\t", "Reference Type\t")


def resembles(lines: list[str], options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether a file of an uncertain kind opens with a table's header.

    Args:
        lines: its first lines that are not blank.
        options: a chosen text column counts as a sign.
    """
    for line, delimiter in itertools.product(lines[:5], _DELIMITERS):
        names = tuple(map(str.strip, _cells(line, delimiter))) if delimiter in line else ()
        if len(names) < 2:
            continue
        # With spaces after its commas it may be prose: "We kept authors, PMID, title, abstract".
        is_tight = f"{delimiter} " not in line
        is_terse = all(len(name.split()) <= 2 and not name.endswith(".") for name in names)
        if (is_tight or is_terse or options.text_column) and fields.has_text(names, options):
            title, _, ids = fields.match_columns(names, None)
            if options.text_column or ids or (title and is_tight):
                return True
    return False


def read(stream: IO[bytes], name: str, options: ReadOptions, delimiter: str) -> Iterator[Record]:
    """Yield a document, or a fault, for each row.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose the text column and the id column.
        delimiter: counts only where the header has a single column, and so shows none.
    """
    csv.field_size_limit(MAX_RECORD_SIZE)
    first, lines = look_ahead(numbered_lines(stream, name), HEADER_ROWS)
    tables = {each: [_cells(line, each) for _, line in first] for each in delimiter + _DELIMITERS}
    found = {each: at for each, rows in tables.items() if (at := find_header(rows, options))}
    if not found:
        raise no_header(max(tables.values(), key=_split_rows), name, options)
    delimiter = max(
        found, key=lambda d: (found[d].rank, -found[d].row, len(tables[d][found[d].row]))
    )
    _, index, is_doubtful = found[delimiter]
    number, line = first[index]
    header = Header(tables[delimiter][index], Origin(name, number), options, is_doubtful)
    lines = itertools.islice(lines, index + 1, None)
    if line.startswith(_UNQUOTED_EXPORTS):
        lines = ((at, _with_quotes(each, header.width)) for at, each in lines)
    is_padded = f"{delimiter} " in line
    yield from fields.with_ids(_records(lines, header, Origin(name, number), delimiter, is_padded))


def write(documents: Iterable[Document], delimiter: str) -> Iterator[str]:
    """Yield the header, and a line for each entity.

    Args:
        documents: with their entities.
        delimiter: a comma or a tab.
    """
    table = entity_table(documents)
    if delimiter == "," and not table.is_ascii:
        yield "\ufeff"  # Without this mark, Excel takes UTF-8 for a Windows code page.
    yield from written_lines(itertools.chain([list(table.columns)], table.rows), delimiter)


def written_lines(rows: Iterable[Iterable[Any]], delimiter: str) -> Iterator[str]:
    """Yield a line for each row. No cell of it runs as a spreadsheet's formula.

    Args:
        rows: of text, numbers and None.
        delimiter: a comma or a tab.
    """
    line = io.StringIO()
    writer = csv.writer(line, delimiter=delimiter, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_inert, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _inert(cell: Any) -> Any:
    """Text on one line, which neither a spreadsheet nor a terminal will run."""
    if not isinstance(cell, str):
        return cell
    text = cell if cell.isprintable() else printable(one_line(cell))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True))


def _split_rows(rows: list[list[str]]) -> int:
    return sum(len(row) > 1 for row in rows)


def _records(
    lines: Iterator[NumberedLine], header: Header, start: Origin, delimiter: str, is_padded: bool
) -> Iterator[Record]:
    """Offsets count the spaces that open a cell, unless the header `is_padded` with them too."""
    ended, copies = itertools.tee(f"{line}\n" for _, line in lines)
    rows = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        done = rows.line_num
        origin = Origin(start.name, (start.line or 0) + done + 1)
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            cause = str(error).replace("'\t'", "a tab")
            yield origin.error(f'{cause}; put the cell in quotes, and double each " inside it')
            row = []
        written = list(itertools.islice(copies, rows.line_num - done))
        if row and delimiter == "\t" and _are_whole_rows(written, header.width):
            yield origin.error('a " opens a cell that runs over later rows; close it, or use CSV')
        elif header.is_record(row, origin):
            row = row if is_padded else _with_opening_spaces(row, written, delimiter)
            yield attempt(header.document, row, origin)


def _with_quotes(line: str, width: int) -> str:
    """Quote an unquoted export's row. Where a spreadsheet saved it again, those quotes stay."""
    cells = line.split("\t")
    if '"' not in line or len(cells) < width or any(cells[width:]):
        return line
    return "\t".join(
        cell if _is_quoted(cell) else '"{}"'.format(cell.replace('"', '""')) for cell in cells
    )


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Scripts write TSV without quoting, so a text that starts with `"` swallows later rows."""
    widths = [line.count("\t") + 1 for line in lines if line.strip()]
    return len(widths) > 1 and width > 1 and set(widths) == {width}


def _with_opening_spaces(row: list[str], lines: list[str], delimiter: str) -> list[str]:
    """The row with the spaces that open its cells. Before a quote they are layout, and stay out."""
    exact = next(csv.reader(lines, delimiter=delimiter))
    return exact if list(map(str.lstrip, exact)) == list(map(str.lstrip, row)) else row
