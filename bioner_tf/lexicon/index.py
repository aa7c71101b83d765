"""A lexicon that is open for look-ups. `building.py` writes what this reads.

A trie gives each key a number. That number's stretch of `postings` lists the concepts that have
a name with this key, each packed with the marks below and a digest of the exact spelling.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import marisa_trie

from bioner_tf.core.errors import BionerError
from bioner_tf.lexicon.folder import FILE, FORMAT_VERSION, read_sections
from bioner_tf.lexicon.spelling import spelled_out

# Which key this is, and what the name is to its concept.
SQUEEZED, BAGGED, PREFERRED, LOOSE, OWN, MINOR = (1 << bit for bit in range(6))
MARK_BITS, SPELLING_BITS = 8, 24
CONCEPT_SHIFT = MARK_BITS + SPELLING_BITS
SPELLING_MASK = (1 << CONCEPT_SHIFT) - (1 << MARK_BITS)


def spelling_of(name: str) -> int:
    """The part of a posting that tells "Shh" from "SHH".

    Args:
        name: as it is written.
    """
    return zlib.crc32(spelled_out(name).encode(errors="replace")) & SPELLING_MASK


def key_prefix(number: int) -> str:
    """What the keys of a label start with.

    Args:
        number: the label's position among the lexicon's.
    """
    return f"{number}:"


class Lexicon:
    """Concepts by the keys of their names. Any number of threads may read it.

    Args:
        folder: where `bioner lexicon` built it.

    Attributes:
        version: a digest of its content.
        labels: the number of its concepts of each type.
        taxa: the species that it has genes of.
        prefixes: what each label's keys start with.
    """

    def __init__(self, folder: Path) -> None:
        header, sections = read_sections(folder)
        if header["format_version"] < FORMAT_VERSION:
            raise BionerError(
                "an older release built it; run `bioner lexicon` again", folder / FILE
            )
        self.version: str = header["version"]
        self.labels: dict[str, int] = header["labels"]
        self.taxa = frozenset(header["taxa"])
        self.prefixes = {label: key_prefix(number) for number, label in enumerate(self.labels)}
        self._sections = sections  # The trie does not keep its memory alive.
        self._trie = marisa_trie.Trie().map(sections["trie"])
        self._starts, self._postings = sections["starts"].cast("I"), sections["postings"].cast("Q")
        self._records, self._ends = sections["records"], sections["record_ends"].cast("Q")
        self._taxa, self._name_counts = sections["taxa"].cast("I"), sections["name_counts"]

    def find(self, key: str) -> Sequence[int]:
        """The postings of a key.

        Args:
            key: one of `prefixes`, then a key from `spelling.py` or a concept's identifier.
        """
        if (number := self._trie.get(key)) is None:
            return ()
        return self._postings[self._starts[number] : self._starts[number + 1]]

    def number_of(self, label: str, curie: str) -> int | None:
        """A concept's number, if the lexicon has it.

        Args:
            label: one of `labels`.
            curie: its identifier.
        """
        postings = self.find(self.prefixes[label] + curie)
        return postings[0] >> CONCEPT_SHIFT if postings else None

    def concept(self, number: int) -> tuple[str, str, int, int]:
        """A concept's identifier, name, taxon and number of names.

        Args:
            number: from a posting.
        """
        record = self._records[self._ends[number] : self._ends[number + 1]]
        curie, _, name = str(record, "utf-8").partition("\t")
        return curie, name, self._taxa[number], self._name_counts[number]
