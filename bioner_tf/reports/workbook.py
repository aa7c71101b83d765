"""A summary as an Excel workbook: a sheet for each table, and one that says what they hold."""

import shutil
import tempfile
from typing import IO, Any

import xlsxwriter

from bioner_tf.data.formats.tables.xlsx import CHARACTERS_A_CELL, write_row
from bioner_tf.reports.summary import Summary, cut_short
from bioner_tf.reports.tables import COLUMNS, EVIDENCE, Table, table_of

# Excel would hold ten times as many, but be slow to open them.
ROWS_A_SHEET = 100_000
_WIDTHS = {"name": 32, "id": 18, "relation": 21, "spellings": 40, "url": 24, "sentence": 120}
_USUAL_WIDTH = 13


def write(summary: Summary, file: IO[bytes]) -> None:
    """Write the workbook. Its first sheet says what the others leave out.

    Args:
        summary: what was counted.
        file: where to write.
    """
    left_out = []
    # XlsxWriter seeks in its file, and `file` may be a pipe.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as draft:
        with xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": folder}) as workbook:
            about = workbook.add_worksheet("about")
            for name in COLUMNS:
                if (table := table_of(summary, name, ROWS_A_SHEET)).size:
                    _add_sheet(workbook, name, table)
                what = "rows of evidence" if name == EVIDENCE else name
                remedy = f"a .csv file with --table {name} has all"
                left_out += cut_short(what, ROWS_A_SHEET, table.size, remedy)
            _fill_about(about, summary, left_out)
        draft.seek(0)
        shutil.copyfileobj(draft, file)


def _add_sheet(workbook: Any, name: str, table: Table) -> None:
    sheet, columns = workbook.add_worksheet(name), COLUMNS[name]
    for number, column in enumerate(columns):
        sheet.set_column(number, number, _WIDTHS.get(column.removeprefix("other_"), _USUAL_WIDTH))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, min(table.size, ROWS_A_SHEET), len(columns) - 1)
    sheet.write_row(0, 0, columns, workbook.add_format({"bold": True}))
    for number, row in enumerate(table.rows, 1):
        write_row(sheet, number, list(map(_fitting, row.values())))


def _fill_about(sheet: Any, summary: Summary, left_out: list[str]) -> None:
    sheet.set_column(0, 0, _WIDTHS["id"])
    counts = {"documents": summary.documents, "mentions": summary.mentions, **summary.sizes}
    notes = [
        "Rows are in order of their support. Each has its best sentence.",
        f"The sheet of evidence has every sentence of the {summary.links}.",
        *summary.notes,
        *left_out,
    ]
    rows = [("summary of", summary.inputs), *counts.items(), *(("note", each) for each in notes)]
    for number, row in enumerate(rows):
        write_row(sheet, number, list(map(_fitting, row)))


def _fitting(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = cell.encode(errors="backslashreplace").decode()
    return cell if len(cell) <= CHARACTERS_A_CELL else f"{cell[: CHARACTERS_A_CELL - 1]}…"
