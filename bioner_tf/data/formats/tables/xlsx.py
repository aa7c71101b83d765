"""Excel workbooks. Input has a row for each document; output has a row for each entity."""

import itertools
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt
from bioner_tf.data.formats.common.streams import look_ahead
from bioner_tf.data.formats.tables.entity_table import entity_table, losses
from bioner_tf.data.formats.tables.header import HEADER_ROWS, Header, find_header, no_header
from bioner_tf.data.formats.tables.workbook_size import refuse_oversized

__all__ = ["losses", "read", "write"]

# Excel's own limits.
_ROWS_A_SHEET, _COLUMNS, CHARACTERS_A_CELL = 1_048_576, 16_384, 32_767
_CHUNK = 1 << 20
# What zipfile raises for a damaged or encrypted archive.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document, or a fault, for each row of each sheet that has a column to tag.

    Args:
        stream: the workbook's bytes. It must be able to seek.
        name: the file's name.
        options: may choose the text column and the id column.
    """
    try:
        refuse_oversized(stream, name)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as workbook:
            yield from fields.with_ids(_records(workbook, name, options))
    except (CalamineError, *_ZIP_FAULTS) as error:
        cause = printable(" ".join(str(error).split()))
        raise BionerError(
            f"cannot be read as a workbook ({cause:.100}); save it again as .xlsx or .csv, "
            "without a password",
            name,
        ) from None


def write(documents: Iterable[Document]) -> Iterator[bytes]:
    """Yield a workbook of the documents' entities. Rows that overflow a sheet start another."""
    import xlsxwriter

    table = entity_table(documents)
    if len(table.columns) > _COLUMNS:
        raise BionerError(f"Excel holds at most {_COLUMNS:,} columns; write .csv or .parquet")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        settings = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(file, settings) as workbook:
            sheet, number = _new_sheet(workbook, table.columns), 1
            for row in table.rows:
                if number == _ROWS_A_SHEET:
                    sheet, number = _new_sheet(workbook, table.columns), 1
                write_row(sheet, number, row)
                number += 1
        file.seek(0)
        yield from iter(lambda: file.read(_CHUNK), b"")


def _records(workbook: CalamineWorkbook, name: str, options: ReadOptions) -> Iterator[Record]:
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    skipped, fault, has_table = [], None, False
    for each in sheets:
        if each.visible != SheetVisibleEnum.Visible:
            skipped.append(each.name)
            continue
        sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=False)
        if sheet.start is None:
            continue
        place = f"{name}[{printable(each.name)}]" if len(sheets) > 1 else name
        first, rows = look_ahead(sheet.iter_rows(), HEADER_ROWS + sheet.start[0])
        if (found := find_header(first, options)) is None:
            skipped.append(each.name)
            fault = fault or no_header(first, place, options)
            continue
        has_table = True
        header = Header(first[found.row], Origin(place, found.row + 1), options, found.is_doubtful)
        for number, row in itertools.islice(enumerate(rows, 1), found.row + 1, None):
            if header.is_record(row, origin := Origin(place, number)):
                yield attempt(header.document, row, origin)
    if not has_table:
        raise fault or BionerError("has no visible sheet with any cell; export it again", name)
    if skipped:
        Origin(name).warn(
            f"skipped sheets that are hidden or have no column to tag: {fields.listed(skipped)}"
        )


def _new_sheet(workbook: Any, columns: Iterable[str]) -> Any:
    count = len(workbook.worksheets())
    sheet = workbook.add_worksheet(f"entities {count + 1}" if count else "entities")
    sheet.freeze_panes(1, 0)
    write_row(sheet, 0, list(columns))
    return sheet


def write_row(sheet: Any, number: int, row: list[Any]) -> None:
    """Write a row of text, numbers and None, so that its text stays text.

    Args:
        sheet: XlsxWriter's.
        number: the row's, from 0.
        row: its cells.
    """
    for column, cell in enumerate(row):
        if not isinstance(cell, str):
            sheet.write(number, column, cell)
        elif len(cell) > CHARACTERS_A_CELL:
            raise BionerError(
                f"document {row[0]!r:.80} has a cell of over {CHARACTERS_A_CELL:,} characters, "
                "which Excel cannot hold; write .csv, .parquet or .jsonl"
            )
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would copy such a string into the sheet as markup.
            sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
        else:
            sheet.write_string(number, column, cell)  # Never as a formula, number or link.
