"""One entry of a vocabulary, as every reader gives it."""

from collections.abc import Sequence
from typing import NamedTuple


class Concept(NamedTuple):
    """A concept with its names. Entries with the same label and identifier are merged.

    Args:
        id: its identifier, such as "mesh:D003920".
        label: the type of the entities that can name it.
        name: its preferred name. An entry without one only lends names to another entry.
        synonyms: its other names.
        loose: names that are less certain, such as an ontology's related synonyms.
        taxon: a gene's or a cell line's species, by its number in NCBI Taxonomy. 0 is unknown.
        is_minor: whether texts seldom mean it: a pseudogene, a genus, a supplementary record.
        same_as: its identifiers in other vocabularies.
        lends: it is of a helping vocabulary. See `lending.py`.
    """

    id: str
    label: str
    name: str
    synonyms: Sequence[str] = ()
    loose: Sequence[str] = ()
    taxon: int = 0
    is_minor: bool = False
    same_as: Sequence[str] = ()
    lends: bool = False
