"""A summary as an Excel workbook: a sheet for each table, and one that says what they hold."""

import io
import shutil
import zipfile
from collections.abc import Iterable
from typing import IO, Any

import xlsxwriter

from bioner_tf.data.formats.tables.xlsx import write_row
from bioner_tf.reports.scratch import filling_scratch, scratch_file
from bioner_tf.reports.sheet_rows import fitting, with_rows
from bioner_tf.reports.summary import Summary, cut_short
from bioner_tf.reports.tables import COLUMNS, EVIDENCE, Table, table_of

# Excel would hold ten times as many, but be slow to open them.
ROWS_A_SHEET = 100_000
_WIDTHS = {"name": 32, "id": 18, "relation": 21, "spellings": 40, "url": 24, "sentence": 120}
_USUAL_WIDTH = 13
_QUICK_COMPRESSION: dict[str, Any] = {"compression": zipfile.ZIP_DEFLATED, "compresslevel": 3}


def write(summary: Summary, file: IO[bytes]) -> None:
    """Write the workbook. Its first sheet says what the others leave out.

    Args:
        summary: what was counted.
        file: where to write.
    """
    every = {name: table_of(summary, name, ROWS_A_SHEET) for name in COLUMNS}
    tables = {name: table for name, table in every.items() if table.size}
    # The first sheet is the one about the others.
    waiting = {f"xl/worksheets/sheet{n}.xml": table for n, table in enumerate(tables.values(), 2)}
    # ZipFile seeks in its file, and `file` may be a pipe.
    with scratch_file() as draft, zipfile.ZipFile(_layout(summary, tables)) as layout:
        with filling_scratch(), zipfile.ZipFile(draft, "w", **_QUICK_COMPRESSION) as archive:
            for name in layout.namelist():
                content = layout.read(name)
                with archive.open(name, "w") as part:
                    part.writelines(_filled(content, waiting.get(name)))
        draft.seek(0)
        shutil.copyfileobj(draft, file)


def _layout(summary: Summary, tables: dict[str, Table]) -> IO[bytes]:
    """The workbook with only a header in each table's sheet."""
    layout, left_out = io.BytesIO(), []
    with xlsxwriter.Workbook(layout, {"in_memory": True}) as workbook:
        about = workbook.add_worksheet("about")
        for name, table in tables.items():
            _add_sheet(workbook, name, table)
            what = "rows of evidence" if name == EVIDENCE else name
            remedy = f"a .csv file with --table {name} has all"
            left_out += cut_short(what, ROWS_A_SHEET, table.size, remedy)
        _fill_about(about, summary, left_out)
    return layout


def _filled(content: bytes, table: Table | None) -> Iterable[bytes]:
    if table is None:
        return [content]
    return with_rows(content, (row.values() for row in table.rows), min(table.size, ROWS_A_SHEET))


def _add_sheet(workbook: Any, name: str, table: Table) -> None:
    sheet, columns = workbook.add_worksheet(name), COLUMNS[name]
    for number, column in enumerate(columns):
        sheet.set_column(number, number, _WIDTHS.get(column.removeprefix("other_"), _USUAL_WIDTH))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, min(table.size, ROWS_A_SHEET), len(columns) - 1)
    sheet.write_row(0, 0, columns, workbook.add_format({"bold": True}))


def _fill_about(sheet: Any, summary: Summary, left_out: list[str]) -> None:
    sheet.set_column(0, 0, _WIDTHS["id"])
    counts = {"documents": summary.documents, "mentions": summary.mentions, **summary.sizes}
    notes = [
        "Rows are in order of their support. Each has its best sentence.",
        f"The sheet of evidence has every sentence of the {summary.links}.",
        *summary.notes,
        *left_out,
    ]
    inputs = fitting(summary.inputs)
    rows = [("summary of", inputs), *counts.items(), *(("note", each) for each in notes)]
    for number, row in enumerate(rows):
        write_row(sheet, number, list(row))
