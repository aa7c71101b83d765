"""Entities as a pandas DataFrame. Only those who ask for one need pandas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.tables.entity_table import COLUMNS, entity_table

if TYPE_CHECKING:
    import pandas

# An alias is not evaluated, so `help` and `inspect.signature` work without the import.
type DataFrame = pandas.DataFrame

# These types can hold an empty cell, so a year stays a whole number.
_METADATA_TYPES = {str: "str", int: "Int64", float: "float64", bool: "boolean"}


def to_frame(documents: Iterable[Document], is_linked: bool = False) -> DataFrame:
    """A row for each entity, with the columns that `bioner tag --to csv` writes.

    Args:
        documents: with their entities.
        is_linked: give the columns `ids` and `name` even if no entity has them.
    """
    import pandas

    table = entity_table(documents, is_linked)
    # As objects, or a column with gaps would pass through floats.
    frame = pandas.DataFrame(list(table.rows), columns=list(table.columns), dtype=object)
    types = {name: _METADATA_TYPES[kind] for name, kind in table.columns.items()}
    return frame.astype(types | {name: "int64" for name, kind in COLUMNS.items() if kind is int})
