"""A row for each entity, with its document's metadata: what every kind of table is written from."""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.losses import unheld

COLUMNS = {"id": str, "start": int, "end": int, "label": str, "text": str, "score": float}
# These appear only if some entity has them, or if the caller knows that one could.
_LINK_COLUMNS = ("ids", "name")
_BYTES_IN_MEMORY = 1 << 22
_LARGEST_EXACT_INTEGER = 2**53  # Spreadsheets and float columns would round a larger one.


class EntityTable(NamedTuple):
    """A table that can be read once.

    Args:
        columns: each column's name, and the type of its cells: str, int, float or bool.
        rows: a list of cells for each entity. An empty cell is None.
        is_ascii: whether all its text is ASCII.
    """

    columns: dict[str, type]
    rows: Iterator[list[Any]]
    is_ascii: bool


def entity_table(documents: Iterable[Document], is_linked: bool = False) -> EntityTable:
    """Tabulate entities: `id`, `start`, `end`, `label`, `text`, `score`, then the metadata.

    The last document may bring a new column, so all are read first, and their rows wait in a
    temporary file. A fault in `documents` is raised after the rows that came before it.
    A list becomes one cell, as in "Humans; Mice". Metadata with the name of one of the table's
    own columns is headed like `metadata.label`.

    Args:
        documents: with their entities.
        is_linked: give the columns `ids` and `name` even if no entity has them.
    """
    spool = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (`_rows` closes it)
    types: dict[str, set[type]] = {name: {str} for name in _LINK_COLUMNS if is_linked}
    is_ascii, fault = True, None
    try:
        for document in documents:
            shared = {"id": document.id} | _metadata_cells(document.metadata)
            own = [_entity_cells(entity) for entity in document.entities]
            for cells in (shared, *own):
                for name, cell in cells.items():
                    types.setdefault(name, set()).add(type(cell))
                    is_ascii = is_ascii and (type(cell) is not str or cell.isascii())
            if own:
                pickle.dump((shared, own), spool)
    except BionerError as error:
        fault = error
    names = [*(name for name in _LINK_COLUMNS if name in types), *types]
    columns = COLUMNS | {name: _common_type(types[name]) for name in names if name not in COLUMNS}
    is_ascii = is_ascii and all(map(str.isascii, columns))
    return EntityTable(columns, _rows(spool, columns, fault), is_ascii)


def losses(document: Document) -> Iterator[str]:
    """Say what a table of entities cannot hold of a document."""
    yield from unheld(document, "a table", "relations", "abbreviations")
    if any(entity.fragments for entity in document.entities):
        yield "a discontinuous entity is written as one span with its gaps; jsonl keeps its parts"


def _entity_cells(entity: Entity) -> dict[str, Any]:
    cells = {name: getattr(entity, name) for name in ("start", "end", "label", "text", "score")}
    return cells | {
        name: _cell(value) for name in _LINK_COLUMNS if (value := getattr(entity, name))
    }


def _metadata_cells(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {
        f"metadata.{key}" if key.lower() in (*COLUMNS, *_LINK_COLUMNS) else key: _cell(value)
        for key, value in metadata.items()
        if value is not None
    }


def _cell(value: Any) -> str | int | float:
    if isinstance(value, str | float):
        return value
    if isinstance(value, int) and abs(value) <= _LARGEST_EXACT_INTEGER:
        return value
    if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _common_type(types: set[type]) -> type:
    if types in ({int}, {bool}):
        return next(iter(types))
    return float if types <= {int, float} else str


def _rows(
    spool: IO[bytes], columns: dict[str, type], fault: BionerError | None
) -> Iterator[list[Any]]:
    with spool:
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            shared, own = pickle.load(spool)
            for entity in own:
                cells = shared | entity
                yield [
                    None if (cell := cells.get(name)) is None else kind(cell)
                    for name, kind in columns.items()
                ]
    if fault:
        raise fault
