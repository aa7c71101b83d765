"""One entry of a vocabulary, as every reader gives it."""

from collections.abc import Iterable, Iterator, Sequence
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
    """

    id: str
    label: str
    name: str
    synonyms: Sequence[str] = ()
    loose: Sequence[str] = ()
    taxon: int = 0
    is_minor: bool = False
    same_as: Sequence[str] = ()


def lent(concepts: Iterable[Concept]) -> Iterator[Concept]:
    """A helping vocabulary's names, under the identifiers that linking gives.

    Mondo's "breast carcinoma" becomes a name of MeSH's Breast Neoplasms. A disease that MeSH lacks
    becomes a concept under its OMIM number, and one that both lack is of no use.

    Args:
        concepts: of Mondo, ChEBI or HGNC, or MeSH's organisms.
    """
    for concept in concepts:
        prefix = {"Gene": "ncbigene:", "Species": "ncbitaxon:"}.get(concept.label, "mesh:")
        if targets := [each for each in concept.same_as if each.startswith(prefix)]:
            names = (concept.name, *concept.synonyms, *concept.loose)
            yield from (Concept(each, concept.label, "", loose=names) for each in targets)
        elif concept.label == "Disease":
            omim = [each for each in concept.same_as if each.startswith("omim:")]
            yield from (concept._replace(id=each, is_minor=True) for each in omim[:1])
