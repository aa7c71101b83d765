"""MeSH's XML files: descriptors (desc2026.gz) and supplementary records (supp2026.gz)."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.xml_elements import Element, elements
from bioner_tf.lexicon.concept import Concept

_BRANCHES = {"Disease": ("C", "F03"), "Chemical": ("D",)}
# The other classes are treatment protocols, organisms, groups of people and anatomy.
_CLASSES = {"1": "Chemical", "3": "Disease"}


def read(stream: IO[bytes], name: str) -> Iterator[Concept]:
    """Yield the diseases and the chemicals.

    Args:
        stream: the file's bytes.
        name: the file's name, for errors.
    """
    for record in elements(stream, name, "DescriptorRecord", "SupplementalRecord"):
        kind = "Descriptor" if record.tag == "DescriptorRecord" else "SupplementalRecord"
        number, heading = record.findtext(f"{kind}UI"), record.findtext(f"{kind}Name/String")
        if not (number and heading):
            message = "a record lacks its identifier or its name; fetch the file again"
            raise BionerError(message, name, record.sourceline)
        terms = record.iterfind("ConceptList/Concept/TermList/Term/String")
        synonyms = [term.text or "" for term in terms]
        for label in _labels(record):
            yield Concept(
                f"mesh:{number.strip()}", label, heading, synonyms, is_minor=kind != "Descriptor"
            )


def _labels(record: Element) -> list[str]:
    if record.tag == "SupplementalRecord":
        label = _CLASSES.get(record.get("SCRClass", "1"))
        return [label] if label else []
    places = [each.text or "" for each in record.iterfind("TreeNumberList/TreeNumber")]
    return [
        label
        for label, branches in _BRANCHES.items()
        if any(place.startswith(branches) for place in places)
    ]
