"""NCBI Taxonomy's names.dmp."""

import itertools
import re
from collections.abc import Iterator

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.streams import NumberedLine
from bioner_tf.lexicon.concept import Concept

_SCIENTIFIC = "scientific name"
# The others are citations and specimens, or name only a part of the taxon.
_KINDS = ("synonym", "equivalent name", "common name", "acronym")
# Most of the taxa are unnamed samples, such as "Bacillus sp. 3-12", which no text mentions.
_SAMPLE = re.compile(r"\b(?:sp|cf|aff|nr|gen)\. |uncultured|unclassified|environmental| virus \(A/")


def read(lines: Iterator[NumberedLine], name: str) -> Iterator[Concept]:
    """Yield the named taxa.

    Args:
        lines: the file's.
        name: the file's name, for errors.
    """
    rows = (_row(line, name, number) for number, line in lines if line.strip())
    for taxon, group in itertools.groupby(rows, key=lambda row: row[0]):
        names = [(text, kind) for _, text, kind in group]
        scientific = next((text for text, kind in names if kind == _SCIENTIFIC), "")
        if not _SAMPLE.search(scientific):
            yield Concept(
                f"ncbitaxon:{taxon}",
                "Species",
                scientific,
                [text for text, kind in names if kind.endswith(_KINDS)],
                is_minor=" " not in scientific,  # A genus, or a higher rank.
            )


def _row(line: str, name: str, number: int) -> tuple[str, str, str]:
    cells = line.rstrip().removesuffix("\t|").split("\t|\t")
    if len(cells) != 4 or not cells[0].isdecimal():
        message = "this is no row of names.dmp; give that file, or the whole taxdump.tar.gz"
        raise BionerError(message, name, number)
    return cells[0], cells[1], cells[3]
