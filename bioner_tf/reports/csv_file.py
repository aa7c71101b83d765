"""A summary as CSV, which leaves out no row."""

import itertools
from collections.abc import Iterator
from typing import IO, Any

from bioner_tf.data.formats.tables.table import written_lines
from bioner_tf.reports.facts import CO_OCCURRENCES, KINDS
from bioner_tf.reports.summary import Summary
from bioner_tf.reports.tables import COLUMNS, table_of


def write(summary: Summary, file: IO[bytes], table: str | None = None) -> None:
    """Write one table, or all findings with a first column that says the `kind` of each.

    Args:
        summary: what was counted.
        file: where to write.
        table: one of `tables.COLUMNS`.
    """
    rows: Iterator[dict[str, Any]]
    if table:
        columns, rows = list(COLUMNS[table]), table_of(summary, table).rows
    else:
        columns = ["kind", *COLUMNS[CO_OCCURRENCES], "spellings", "url"]
        columns.insert(columns.index("sentences"), "mentions")
        rows = (
            {"kind": kind.removesuffix("s"), **row}
            for kind in KINDS
            for row in table_of(summary, kind).rows
        )
    file.write("\ufeff".encode())  # Without this mark, Excel takes UTF-8 for a Windows code page.
    cells = (map(row.get, columns) for row in rows)
    for line in written_lines(itertools.chain([columns], cells), ","):
        file.write(line.encode(errors="backslashreplace"))
