"""Find a table's header below any preamble, and read the rows under it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin
from bioner_tf.data.formats.tables.entity_table import COLUMNS

HEADER_ROWS = 30
_LONGEST_NAME = 300
_WORDS_OF_SUBHEADING = 3
# How pandas, R, Excel and databases spell an empty cell when they write text.
_NULLS = frozenset({"NaN", "nan", "NA", "#N/A", "null", "NULL"})


class Found(NamedTuple):
    """The row that looks most like a header.

    Args:
        rank: higher for a row that names more of the text, the title and an id.
        row: its index.
        is_doubtful: whether it may as well be an ordinary row under a header that is not known.
    """

    rank: int
    row: int
    is_doubtful: bool = False


def find_header(rows: Sequence[Sequence[Any]], options: ReadOptions) -> Found | None:
    """The first row that names a column to tag, unless a wider row below is a clearer header.

    Args:
        rows: a table's first rows.
        options: may choose the text column.
    """
    best, best_width = None, 0
    for index, row in enumerate(rows):
        names = tuple(map(_name, row))
        if max(map(len, names), default=0) > _LONGEST_NAME or not fields.has_text(names, options):
            continue
        title, text, ids = fields.match_columns(names, options.text_column)
        rank = 3 * (text is not None) + (title is not None) + bool(ids)
        width = sum(map(bool, names))
        if title is None and not ids and any(_is_full(above, len(row)) for above in rows[:index]):
            best = best or Found(0, index, is_doubtful=True)
        elif best is None or (rank > best.rank and width > best_width):
            best, best_width = Found(rank, index), width
    return best


def no_header(rows: Sequence[Sequence[Any]], name: str, options: ReadOptions) -> BionerError:
    """The error for a table without a known header. It lists the columns that there seem to be.

    Args:
        rows: the table's first rows.
        name: the file's name.
        options: may choose the text column.
    """
    widths = [sum(bool(_name(cell)) for cell in row) for row in rows]
    usual = Counter(filter(None, widths)).most_common(1)
    if not usual:
        return BionerError("the table is empty; export it again", name)
    header = next(row for row, width in zip(rows, widths, strict=True) if width >= usual[0][0])
    return fields.no_text(tuple(map(_name, header)), Origin(name), options)


def check_columns(names: Sequence[str], origin: Origin, options: ReadOptions) -> fields.Columns:
    """Refuse a table that cannot be tagged, and warn of one that has only titles.

    Args:
        names: its columns.
        origin: where its header stands.
        options: may choose the text column and the id column.
    """
    columns = fields.find_columns(tuple(names), origin, options)
    lowered = [name.lower() for name in names]
    if lowered[: len(COLUMNS)] == list(COLUMNS):
        raise origin.error("this lists entities without their documents; read those instead")
    if columns.text is None:
        origin.warn(
            "there is no column of abstracts, so only the titles are read; export the "
            "abstracts too (in PubMed, as the format PubMed), or give --text-column"
        )
    elif lowered.count(str(columns.text).lower()) > 1:
        raise origin.error(f'several columns are headed "{columns.text}"; rename all but one')
    return columns


class Header:
    """A table's header, which turns each row into a document.

    Args:
        row: the header's cells.
        origin: where it stands.
        options: may choose the text column and the id column.
        is_doubtful: as in `Found`. Such a header is refused.
    """

    def __init__(
        self, row: Sequence[Any], origin: Origin, options: ReadOptions, is_doubtful: bool = False
    ) -> None:
        self._given, self._options = list(map(_name, row)), options
        columns = check_columns(self._given, origin, options)
        if is_doubtful:
            raise origin.error(
                f'"{columns.text}" seems to be a value here, under another header; '
                "give --text-column, or remove the lines above this one"
            )
        self.width = len(row)
        self._names = _distinct(self._given)
        self._needed = self._given.index(str(columns.text or columns.title)) + 1
        # Words alone on a line might else be a text, or the rest of one that lacks its quotes.
        outer = (self._given[0], self._given[-1])
        self._may_have_subheadings = columns.title not in outer and columns.text not in outer
        # In a list of short texts, "NA" is more likely neuraminidase than an empty cell.
        self._nullable = {
            key: _NULLS - {"NA"} if fields.plain_name(key) == "text" else _NULLS
            for key in (columns.title, columns.text, *columns.ids)
        }

    def is_record(self, row: Sequence[Any], origin: Origin) -> bool:
        """Whether a row is not empty, not the header of a joined file, and not a subheading.

        Args:
            row: its cells.
            origin: where it stands, for the warning about a subheading.
        """
        if self._is_subheading(row):
            origin.warn(f"skipped {_name(row[0])!r:.80}, which seems to head the rows below it")
            return False
        names = (_name(cell).lower() for cell in row)
        is_header = len(row) == self.width and all(
            name == own.lower() for name, own in zip(names, self._given, strict=True)
        )
        return not is_header and any(map(_name, row))

    def _is_subheading(self, row: Sequence[Any]) -> bool:
        """Such as Abstrackr's "citations that are not yet labeled by anyone"."""
        if not row or not self._may_have_subheadings or any(map(_name, row[1:])):
            return False
        return len(_name(row[0]).split()) >= _WORDS_OF_SUBHEADING

    def document(self, row: Sequence[Any], origin: Origin) -> Document:
        """The document of one row, with an empty id if it has none.

        Args:
            row: its cells.
            origin: where it stands.
        """
        if len(row) < self._needed or any(map(_name, row[self.width :])):
            raise origin.error(
                f"the header and this row have {self.width} and {len(row)} cells; "
                "fill it up, or put quotes around a cell that holds the separator"
            )
        record: dict[Any, Any] = dict.fromkeys(self._names)
        for name, cell in zip(self._names, row, strict=False):
            if isinstance(cell, str):
                cell = cell.rstrip()
                cell = None if name in self._nullable and cell in self._nullable[name] else cell
            elif isinstance(cell, float) and cell.is_integer():
                cell = int(cell)  # A spreadsheet's year 2020 is stored as 2020.0.
            record[name] = cell
        return fields.to_document(record, origin, self._options)


def _name(cell: Any) -> str:
    return str(cell).strip().strip("\"'").strip()


def _is_full(row: Sequence[Any], width: int) -> bool:
    """Whether a row fills a table's width, as a header or a record does and a preamble does not.

    One cell may be empty, like the name that pandas gives its column of row numbers.
    """
    filled = sum(bool(_name(cell)) for cell in row)
    return len(row) == width and filled >= max(2, width - 1) and not _name(row[0]).startswith("#")


def _distinct(names: list[str]) -> list[str]:
    """A column without a name, or with an earlier column's, is told apart by its number."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while not name or name in distinct:
            name = f"{name} (column {number})" if name else f"column {number}"
        distinct[name] = None
    return list(distinct)
