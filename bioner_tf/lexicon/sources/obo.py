"""Ontologies in the OBO format, such as Mondo, ChEBI and the Cell Ontology."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.streams import NumberedLine
from bioner_tf.data.formats.corpora.identifiers import read_id
from bioner_tf.lexicon.concept import Concept

_TAGS = ("id", "name", "synonym", "xref", "is_obsolete")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*+)"([^\[]*)')
# A value may be followed by {modifiers} and by a comment. Chemical names have braces too.
_TRAILER = re.compile(r' (?:\{\w+=".*|!(?: .*)?)$')
_ESCAPE = re.compile(r"\\(.)")
_STRUCTURES = re.compile("FORMULA|SMILES|InChI")


def read(lines: Iterator[NumberedLine], name: str, label: str) -> Iterator[Concept]:
    """Yield the terms that are not obsolete.

    Args:
        lines: the file's.
        name: the file's name, for errors.
        label: the type of the entities that name these terms.
    """
    for number, tags in _terms(lines):
        if not tags["id"]:
            raise BionerError("this term has no id; give it one", name, number)
        if not tags["name"] or "true" in map(_value, tags["is_obsolete"]):
            continue
        exact: list[str] = []
        loose: list[str] = []
        for synonym in tags["synonym"]:
            if not (found := _SYNONYM.match(synonym)):
                raise BionerError("a synonym of this term is not in quotes; mend it", name, number)
            if not _STRUCTURES.search(found[2]):
                (exact if "EXACT" in found[2] else loose).append(_unescaped(found[1]))
        # Mondo also refers to wider and to related concepts, and says which are the same.
        same = (each for each in tags["xref"] if "MONDO:" not in each or ":equivalentTo" in each)
        yield Concept(
            read_id(_value(tags["id"][0])),
            label,
            _value(tags["name"][0]),
            exact,
            loose,
            same_as=[read_id(each.partition(" ")[0]) for each in same],
        )


def _terms(lines: Iterator[NumberedLine]) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Each [Term] stanza's first line, and its values by tag."""
    term: tuple[int, dict[str, list[str]]] | None = None
    for number, line in lines:
        tag, _, value = line.strip().partition(":")
        if tag.startswith("["):
            if term:
                yield term
            term = (number, defaultdict(list)) if tag.startswith("[Term]") else None
        elif term and tag in _TAGS:
            term[1][tag].append(value.strip())
    if term:
        yield term


def _value(text: str) -> str:
    return _unescaped(_TRAILER.sub("", text))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], text)
