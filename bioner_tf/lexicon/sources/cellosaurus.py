"""Cellosaurus's text file, in which each line opens with a code of two letters."""

import re
from collections.abc import Iterator

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.streams import NumberedLine
from bioner_tf.lexicon.concept import Concept

CODES = ("ID   ", "AC   ", "SY   ", "OX   ", "//")


def read(lines: Iterator[NumberedLine], name: str) -> Iterator[Concept]:
    """Yield the cell lines.

    Args:
        lines: those of the file that start with one of `CODES`.
        name: the file's name, for errors.
    """
    fields: dict[str, str] = {}
    for number, line in lines:
        if not line.startswith("//"):
            fields.setdefault(line[:2], line[5:].strip())
        elif fields:
            if not (fields.get("ID") and fields.get("AC", "").startswith("CVCL_")):
                message = "this record lacks its ID or AC line; fetch the file again"
                raise BionerError(message, name, number)
            taxon = re.search(r"TaxID=(\d+)", fields.get("OX", ""))
            yield Concept(
                f"cellosaurus:{fields['AC'].removeprefix('CVCL_')}",
                "CellLine",
                fields["ID"],
                fields.get("SY", "").split("; "),
                taxon=int(taxon[1]) if taxon else 0,
            )
            fields = {}
    if fields:
        raise BionerError("the last record is cut off; fetch the file again", name)
