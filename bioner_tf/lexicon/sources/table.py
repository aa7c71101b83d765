"""A table of identifiers, names and synonyms: a user's own, or HGNC's."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common.streams import NumberedLine, look_ahead
from bioner_tf.data.formats.corpora.identifiers import read_id
from bioner_tf.data.formats.tables.header import HEADER_ROWS
from bioner_tf.lexicon.concept import Concept
from bioner_tf.lexicon.sources.genes import PROTEIN_CODING

_DELIMITERS = "\t,;|"
# What a column may be called, in lower case and with letters only. The first that is there counts.
_ID = ("identifier", "id", "curie", "conceptid", "code", "accession")
_NAME = ("name", "preferredname", "preferredlabel", "term", "label", "symbol")
_SYNONYMS = ("synonyms", "synonym", "aliases", "alias")
_HGNC_ID = ("entrezid", "ncbigeneid", "ncbigeneidsuppliedbyncbi")
_HGNC_NAME = ("symbol", "approvedsymbol")
_HGNC_SYNONYMS = (
    *("name", "aliassymbol", "aliasname", "prevsymbol", "prevname"),
    *("approvedname", "aliassymbols", "previoussymbols"),
)
_HUMAN = 9606
_NULLS = ("", "-", "NaN", "nan", "#N/A", "N/A", "null", "NULL")

type _Row = tuple[int, list[str]]


class _Columns(NamedTuple):
    """Where a table has what, by position."""

    id: int
    name: int
    synonyms: list[int]
    others: dict[str, int]
    is_hgnc: bool


def is_hgnc(head: str) -> bool:
    """Whether a table that starts with `head` is one of HGNC's."""
    return head.lower().startswith(("hgnc_id\t", "hgnc id\t"))


def read(lines: Iterator[NumberedLine], name: str, label: str) -> Iterator[Concept]:
    """Yield a concept for each row of CSV or TSV.

    Args:
        lines: the file's.
        name: the file's name, for errors.
        label: the type of the entities that name these concepts.
    """
    first, lines = look_ahead(lines, HEADER_ROWS)
    for (_, line), delimiter in itertools.product(first, _DELIMITERS):
        if _columns(_cells(line, delimiter)):
            return read_rows(_rows(lines, delimiter, name), name, label)
    raise _no_header(name)


def read_rows(rows: Iterable[_Row], name: str, label: str) -> Iterator[Concept]:
    """Yield a concept for each row below the header.

    Args:
        rows: each row's number and cells.
        name: the file's name, for errors.
        label: the type of the entities that name these concepts.
    """
    rows = iter(rows)
    header = next((row for _, row in itertools.islice(rows, HEADER_ROWS) if _columns(row)), [])
    if not (columns := _columns(header)):
        raise _no_header(name)
    width = len(header)
    for number, row in rows:
        if row == header or not "".join(row).strip():
            continue
        if len(row) > width and "".join(row[width:]).strip():
            message = "this row has more cells than the header; put quotes around a cell that "
            raise BionerError(message + "holds the separator", name, number)
        row += [""] * (width - len(row))
        if columns.is_hgnc and not row[columns.id]:  # NCBI has not numbered this gene.
            continue
        concept = _concept(row, columns, label)
        if not (concept.id and concept.name):
            message = "this row lacks its identifier or its name; fill it in, or delete the row"
            raise BionerError(message, name, number)
        yield concept


def _concept(row: list[str], columns: _Columns, label: str) -> Concept:
    def other(column: str) -> str:
        return row[columns.others[column]].strip() if column in columns.others else ""

    curie = _curie(row[columns.id], label)
    taxon = other("taxon").rpartition(":")[2]
    return Concept(
        curie,
        label,
        row[columns.name].strip(),
        [each for column in columns.synonyms for each in _names(row[column], columns.is_hgnc)],
        _names(other("inexactsynonyms")),
        _HUMAN if columns.is_hgnc else int(taxon) if taxon.isdecimal() and len(taxon) < 10 else 0,
        other("genetype") not in ("", PROTEIN_CODING)
        or (other("rank") not in ("", "species") and " " not in row[columns.name].strip())
        or curie.startswith("mesh:C"),
        [read_id(each) for each in _names(other("xrefs"))],
    )


def _curie(cell: str, label: str) -> str:
    """An identifier always has a prefix. One that the table omits is the label."""
    curie = read_id(cell, label)
    return curie if ":" in curie or not curie else f"{label.lower()}:{curie}"


def _names(cell: str, is_hgnc: bool = False) -> list[str]:
    if cell.strip() in _NULLS:
        return []
    if "|" in cell:
        return cell.split("|")
    # A comma is part of many names. HGNC's custom downloads have it between symbols too.
    return re.split(r", (?=[^ ]+(?:,|$))" if is_hgnc and cell.isupper() else r"; |\n", cell)


def _columns(header: list[str]) -> _Columns | None:
    keys = [re.sub("[^a-z]", "", cell.lower()) for cell in header]
    is_hgnc = keys[:1] == ["hgncid"]
    ids, names, synonyms = (
        (_HGNC_ID, _HGNC_NAME, _HGNC_SYNONYMS) if is_hgnc else (_ID, _NAME, _SYNONYMS)
    )
    found = [next((keys.index(key) for key in each if key in keys), None) for each in (ids, names)]
    if found[0] is None or found[1] is None:
        return None
    listed = [index for index, key in enumerate(keys) if key in synonyms]
    return _Columns(found[0], found[1], listed, {key: at for at, key in enumerate(keys)}, is_hgnc)


def _cells(line: str, delimiter: str) -> list[str]:
    limit = csv.field_size_limit()
    return next(csv.reader([line[:limit]], delimiter=delimiter, skipinitialspace=True), [])


def _rows(lines: Iterator[NumberedLine], delimiter: str, name: str) -> Iterator[_Row]:
    if delimiter == "\t":  # Scripts write TSV without quoting, so a " may be part of a name.
        for number, line in lines:
            cells = line.split("\t")
            yield number, list(map(_unquoted, cells)) if '"' in line else cells
        return
    ended = (f"{line}\n" for _, line in lines)
    rows = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            yield rows.line_num, row
    except csv.Error as error:
        message = f'{printable(str(error))}; put the cell in quotes, and double each " inside it'
        raise BionerError(message, name, rows.line_num) from None


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _no_header(name: str) -> BionerError:
    return BionerError(
        "this is no vocabulary in a known format; a table of your own needs a header with the "
        "columns identifier and name, and may have synonyms, joined by |",
        name,
    )
