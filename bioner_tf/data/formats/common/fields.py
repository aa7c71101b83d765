"""Turn a record, such as a table's row or a JSON object, into a document.

Call `to_document` on each record, and pass the results through `with_ids`.
"""

import dataclasses
import datetime
import functools
import itertools
import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.formats.common.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.common.records import (
    NO_ENTITIES,
    Origin,
    Record,
    origin_of,
    title_passages,
    with_title,
)

# What databases and reference managers call these columns, as `plain_name` spells them.
# Where a record has several of a kind, the one listed first counts.
TEXT_NAMES = ("text", "abstract", "abstractnote", "abstracttext", "ab")
TITLE_NAMES = (
    "title",
    "articletitle",
    "documenttitle",
    "itemtitle",
    "titleprimary",
    "primarytitle",
    "ti",
)
PMID_NAMES = ("pmid", "pubmedid", "medlinepmid", "pm")
ID_NAMES = ("id", *PMID_NAMES, "eid", "ut", "utuniquewosid", "utuniqueid", "centralid", "lensid")
_TAGS = ("ti", "ab", "pm", "ut")
_AUTHOR_NAMES = frozenset({"author", "authors", "authorstring", "authornames", "au"})
_NOT_TEXT_NAMES = frozenset({*TITLE_NAMES, *ID_NAMES, "year", "journal", "doi", "metadata"})

_PLACEHOLDER = re.compile(r"\s*\[No (abstract|title) available\.?\]\s*", re.I)
# Cochrane writes "PUBMED 123", and pandas writes "123.0" in a column with gaps.
WRITTEN_PMID = re.compile(r"(?:PUBMED |PMID:? ?)?(\d+)(?:\.0)?", re.I)
# How far `with_ids` looks for a given id before it takes the file to have none.
_LOOK_AHEAD_RECORDS, _LOOK_AHEAD_CHARACTERS = 1000, 2_000_000


class Columns(NamedTuple):
    """The keys under which a record has its title, its text and its ids. None where it has not."""

    title: Hashable | None
    text: Hashable | None
    ids: tuple[Hashable, ...]


def to_document(
    record: Mapping[Any, Any], origin: Origin, options: ReadOptions = DEFAULT_OPTIONS
) -> Document:
    """A document of the record's title, one space, and its text. Other cells become metadata.

    Its id is empty if the record has none; `with_ids` then makes one up.

    Args:
        record: cells by their column's name. None, NaN and "" are empty cells.
        origin: where the record stands, for errors and as the document's `source`.
        options: may choose the text column and the id column.
    """
    columns = find_columns(tuple(record), origin, options)
    title, text = _prose(record, columns.title, origin), _prose(record, columns.text, origin)
    id_key, document_id = _id(record, columns.ids)
    metadata = {
        str(key): value
        for key, cell in record.items()
        if key not in (columns.title, columns.text, id_key)
        and (value := json_value(cell)) not in (None, "", [])
    }
    return Document(
        document_id,
        with_title(title, text),
        NO_ENTITIES,
        passages=title_passages(title, text),
        metadata=metadata,
        source=origin,
    )


def with_ids(records: Iterable[Record]) -> Iterator[Record]:
    """Give an id to each document whose id is empty.

    In a file without ids that is the record's number: 1, 2, ... Beside given ids a number might
    be another record's id, so there the file's name goes before it: "refs.csv#2".

    Args:
        records: all the documents and faults of one file, in order.
    """
    has_ids, records = _look_for_ids(iter(records))
    numbered = 0  # The records up to this one have their numbers as ids.
    for number, record in enumerate(records, 1):
        if isinstance(record, BionerError):
            yield record
        elif record.id:
            has_ids = True
            yield _collision(record) if _is_number_up_to(record.id, numbered) else record
        elif has_ids:
            file_name = PurePath(origin_of(record).name).name
            yield dataclasses.replace(record, id=f"{file_name}#{number}")
        else:
            numbered = number
            yield dataclasses.replace(record, id=str(number))


def find_columns(
    names: tuple[Hashable, ...], origin: Origin, options: ReadOptions = DEFAULT_OPTIONS
) -> Columns:
    """Pick out the title, the text and the ids, or raise an error that lists the columns.

    Args:
        names: the names of a record's columns.
        origin: where they stand, for the error.
        options: may choose the text column and the id column.
    """
    columns = match_columns(names, options.text_column, options.id_column)
    if columns.text is None and not has_text(names, options):
        raise no_text(names, origin, options)
    if options.id_column and not columns.ids:
        fault = f"no column is named {options.id_column!r}"
        raise origin.error(f"{fault}; give --id-column one of these: {listed(names)}")
    return columns


def no_text(names: Iterable[Hashable], origin: Origin, options: ReadOptions) -> BionerError:
    """The error for a record that has nothing to tag. The arguments are `find_columns`'s."""
    wanted = repr(options.text_column) if options.text_column else '"text" or "abstract"'
    return origin.error(
        f"no column is named {wanted}; give --text-column one of these: {listed(names)}"
    )


def has_text(names: tuple[Hashable, ...], options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Whether there is something to tag under these names.

    A title alone will do in a list of references, or where no other column can be the text.

    Args:
        names: the names of a record's columns.
        options: may choose the text column.
    """
    columns = match_columns(names, options.text_column)
    if columns.text is not None or options.text_column:
        return columns.text is not None
    plain = set(map(plain_name, names)) - {""}
    is_reference = not plain.isdisjoint(_AUTHOR_NAMES) or plain <= _NOT_TEXT_NAMES
    return columns.title is not None and is_reference


def listed(names: Iterable[Hashable]) -> str:
    """Column names for a one-line message."""
    text = printable(" ".join(", ".join(f"{name!s:.40}" for name in names if name != "").split()))
    return text if len(text) <= 600 else f"{text:.600}..."


def plain_name(name: Hashable) -> str:
    """A column's name without its case, spaces and punctuation: "PubMed ID" is "pubmedid"."""
    return re.sub(r"[\W_]+", "", str(name).lower())


def json_value(cell: Any) -> Any:
    """A cell from a spreadsheet, Parquet or pandas as a value that JSON can hold."""
    match cell:
        case None | str() | int():
            return cell
        case float():
            return float(cell) if math.isfinite(cell) else None
        case list() | tuple():
            return list(map(json_value, cell))
        case Mapping():
            return {str(key): json_value(value) for key, value in cell.items()}
        case bytes():
            return cell.decode(errors="backslashreplace")
        case _ if type(cell).__name__ in ("NAType", "NaTType"):  # pandas's empty cells
            return None
        case datetime.date() | datetime.time():
            return cell.isoformat()
        case _ if hasattr(cell, "tolist"):  # NumPy's numbers and arrays
            return json_value(cell.tolist())
    return str(cell)


@functools.lru_cache(maxsize=256)
def match_columns(
    names: tuple[Hashable, ...], text_column: str | None, id_column: str | None = None
) -> Columns:
    """`find_columns` without its errors.

    Args:
        names: the names of a record's columns.
        text_column: the chosen one, if any.
        id_column: the chosen one, if any.
    """
    by_plain_name = {plain_name(name): name for name in reversed(names)}
    known_names = _known_names(by_plain_name)

    def among(known: tuple[str, ...], chosen: str | None = None) -> list[Hashable]:
        if not chosen:
            return [known_names[name] for name in known if name in known_names]
        if chosen in names:
            return [chosen]
        return [name for plain, name in by_plain_name.items() if plain == plain_name(chosen) != ""]

    text = next(iter(among(TEXT_NAMES, text_column)), None)
    title = next(iter(among(TITLE_NAMES)), None)
    return Columns(None if title == text else title, text, tuple(among(ID_NAMES, id_column)))


def _known_names(names: dict[str, Hashable]) -> dict[str, Hashable]:
    """Columns by their plain names, allowing for those that one database uses in its own way."""
    known = dict(names)
    if "ti" not in names or names.keys().isdisjoint(("ab", "pt", "ty")):
        for tag in _TAGS:  # They count only together: "Ti" alone may be titanium.
            known.pop(tag, None)
    elif "pt" in names:  # Web of Science keeps keywords under "ID".
        known.pop("id", None)
    if "displayname" in names and "citedbycount" in names:  # OpenAlex
        known.setdefault("title", names["displayname"])
    return known


def _prose(record: Mapping[Any, Any], key: Hashable | None, origin: Origin) -> str:
    text = "" if key is None else record[key]
    if type(text) is not str:
        if isinstance(value := json_value(text), list | dict):
            raise origin.error(f'"{key}" must be a string, not {value!r:.40}')
        text = _as_text(value)
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _id(record: Mapping[Any, Any], keys: tuple[Hashable, ...]) -> tuple[Hashable | None, str]:
    """The first id that the record fills in, and its key."""
    for key in keys:
        value = _as_text(json_value(record[key])).strip()
        if (
            key != "id"
            and plain_name(key) in PMID_NAMES
            and (pmid := WRITTEN_PMID.fullmatch(value))
        ):
            value = pmid[1] if pmid[1] != "0" else ""  # Abstrackr writes 0 for no PMID.
        if value:
            return key, value
    return None, ""


def _as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # Spreadsheets have no other numbers.
        value = int(value)
    return "" if value is None else str(value)


def _look_for_ids(records: Iterator[Record]) -> tuple[bool, Iterator[Record]]:
    """Whether one of the first records has an id, and all the records again."""
    held: list[Record] = []
    size, found = 0, False
    try:
        for record in itertools.islice(records, _LOOK_AHEAD_RECORDS):
            held.append(record)
            if isinstance(record, Document):
                size, found = size + len(record.text), bool(record.id)
            if found or size > _LOOK_AHEAD_CHARACTERS:
                break
    except BionerError as fault:  # The file breaks off, but the records so far are sound.
        held.append(fault)
    return found, itertools.chain(held, records)


def _is_number_up_to(text: str, limit: int) -> bool:
    return limit > 0 and bool(re.fullmatch("[1-9][0-9]{0,17}", text)) and int(text) <= limit


def _collision(document: Document) -> BionerError:
    return origin_of(document).error(
        f"the id {document.id} is also the number of an earlier record, which has no id; "
        "give every record one"
    )
