"""NCBI Gene's gene_info files."""

from collections.abc import Iterator

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.streams import NumberedLine
from bioner_tf.lexicon.concept import Concept

PROTEIN_CODING = "protein-coding"
_TAXON, _NUMBER, _SYMBOL, _TYPE = 0, 1, 2, 9
# Synonyms, description, the nomenclature authority's symbol and full name, other designations.
_NAMES = (4, 8, 10, 11, 13)


def read(lines: Iterator[NumberedLine], name: str) -> Iterator[Concept]:
    """Yield the genes, without the regulatory regions that the files also list.

    Args:
        lines: the file's.
        name: the file's name, for errors.
    """
    for number, line in lines:
        if line.startswith("#") or not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) <= max(_NAMES) or not (cells[_TAXON] + cells[_NUMBER]).isdecimal():
            raise BionerError("this is no row of gene_info; fetch the file again", name, number)
        if cells[_TYPE] != "biological-region" and cells[_SYMBOL] != "NEWENTRY":
            yield Concept(
                f"ncbigene:{cells[_NUMBER]}",
                "Gene",
                cells[_SYMBOL],
                [each for column in _NAMES for each in cells[column].split("|") if each != "-"],
                taxon=int(cells[_TAXON] or 0),
                is_minor=cells[_TYPE] != PROTEIN_CODING,
            )
