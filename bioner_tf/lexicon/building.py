"""Turn vocabularies into a lexicon. `index.py` describes the layout."""

import functools
import logging
from array import array
from collections import Counter
from collections.abc import Buffer, Iterable
from pathlib import Path

import marisa_trie
import numpy as np

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.core.progress import progress_bars
from bioner_tf.files.drafts import DRAFT_NAME
from bioner_tf.files.output import locked_folder, refuse_read_only
from bioner_tf.lexicon import index, lending, spelling
from bioner_tf.lexicon.concept import Concept
from bioner_tf.lexicon.folder import FILE, labels_in, write_sections
from bioner_tf.lexicon.sources.reading import Source, read_source

_log = logging.getLogger(__name__)

# Longer ones are systematic names of chemicals, which no abstract spells out.
_LONGEST_NAME = 150
# Texts do not reorder the parts of a longer name, and those of a formula tell isomers apart.
_MOST_WORDS = {"Chemical": 4}
_MOST_WORDS_OTHERWISE = 12
# Organisms' names have one order, and are half of all names.
_WITHOUT_BAGS = ("Species",)
# A few stray genes, such as those of Neanderthals in the human file, do not cover a species.
_GENES_OF_A_COVERED_TAXON = 1000


def build_lexicon(sources: Iterable[Source], folder: Path) -> dict[str, int]:
    """Build a lexicon, and return the number of its concepts of each type.

    Args:
        sources: its files. They are asked for only once the folder is known to be free.
        folder: where it goes. A lexicon that is there stays until the new one is whole.
    """
    with locked_folder(folder):
        refuse_read_only(folder / FILE)
        for draft in folder.glob(f".{FILE}.*"):  # What a killed build left.
            if DRAFT_NAME.fullmatch(draft.name):
                draft.unlink()
        files, builder = list(sources), _Builder()
        with progress_bars() as bars:
            for source in files:
                size = source.path.stat().st_size
                task = bars.add_task(f"reading {source.path.name}", total=size)
                concepts = read_source(source, functools.partial(bars.wrap_file, task_id=task))
                if not builder.add_all(concepts, source.is_own):
                    raise BionerError("holds no concepts; check it, or leave it out", source.path)
            bars.add_task("indexing", total=None)
            builder.lend()
            if not any((counts := builder.counts()).values()):
                raise BionerError(
                    "this only adds names to MeSH's concepts; name MeSH's files too, or give "
                    "it as LABEL=FILE to link to its own identifiers",
                    files[0].path,
                )
            about = {
                "labels": counts,
                "taxa": builder.covered_taxa(),
                "sources": [source.path.name for source in files],
            }
            lost = [label for label in labels_in(folder) if label not in counts]
            write_sections(folder, about, builder.sections())
    if lost:
        _log.warning(
            "the lexicon that this replaces also had %s; name all files in one run, or add "
            "--standard",
            printable(", ".join(lost)),
        )
    return counts


class _Builder:
    """Gathers concepts, and the keys of their names."""

    def __init__(self) -> None:
        self._numbers: dict[str, dict[str, int]] = {}  # By label, then by identifier.
        self._prefixes: dict[str, str] = {}
        self._records: list[bytes] = []
        self._taxa, self._name_counts, self._is_minor = array("I"), bytearray(), bytearray()
        self._keys: list[str] = []
        self._postings = array("Q")
        self._lenders: list[Concept] = []

    def add_all(self, concepts: Iterable[Concept], is_own: bool) -> int:
        count = 0
        for concept in concepts:
            count += 1
            if concept.lends:
                self._lenders.append(concept)
            else:
                self._add(concept, is_own)
        return count

    def lend(self) -> None:
        """This comes last, so that the order of the files does not matter."""
        # A lender that has nothing but its name would add nothing to a namesake.
        lenders = [each for each in self._lenders if each.same_as or each.synonyms or each.loose]
        keys = [
            self._prefixes.get(each.label, "") + spelling.squeeze(spelling.tokens(each.name))
            for each in lenders
        ]
        namesakes: dict[str, set[int]] = {key: set() for key in keys}
        for key, posting in zip(self._keys, self._postings, strict=True):
            if key in namesakes and posting & index.SQUEEZED and not posting & index.OWN:
                namesakes[key].add(posting >> index.CONCEPT_SHIFT)
        for lender, key in zip(lenders, keys, strict=True):
            ids = [self._records[each].decode().partition("\t")[0] for each in namesakes[key]]
            for concept in lending.lent(lender, ids):
                self._add(concept, is_own=False)
        self._lenders.clear()

    def _add(self, concept: Concept, is_own: bool) -> None:
        label = concept.label
        if label not in self._numbers:
            self._numbers[label], self._prefixes[label] = {}, index.key_prefix(len(self._numbers))
        number = self._numbers[label].setdefault(concept.id, len(self._records))
        if number == len(self._records):
            self._records.append(b"")
            for column in (self._taxa, self._name_counts, self._is_minor):
                column.append(0)
        if concept.name and not self._records[number]:
            self._records[number] = f"{_one_line(concept.id)}\t{_one_line(concept.name)}".encode()
            self._taxa[number], self._is_minor[number] = concept.taxon, concept.is_minor
            self._keys.append(self._prefixes[label] + concept.id)
            self._postings.append(number << index.CONCEPT_SHIFT)
        marks = dict.fromkeys(concept.loose, index.LOOSE) | dict.fromkeys(concept.synonyms, 0)
        marks[concept.name] = index.PREFERRED
        base = number << index.CONCEPT_SHIFT | (index.OWN if is_own else 0)
        for name, mark in marks.items():
            if 0 < len(name) <= _LONGEST_NAME or is_own:
                self._add_name(name.strip(), label, base | mark)
        self._name_counts[number] = min(255, self._name_counts[number] + len(marks))

    def _add_name(self, name: str, label: str, posting: int) -> None:
        if not (parts := spelling.tokens(name)):
            return
        key = bag = spelling.squeeze(parts)
        most = _MOST_WORDS.get(label, _MOST_WORDS_OTHERWISE)
        if label not in _WITHOUT_BAGS and len(parts) <= most:
            bag = spelling.bag(spelling.words(parts, label)) or key
        if bag == key:
            posting |= index.BAGGED
        else:
            self._keys.append(self._prefixes[label] + bag)
            self._postings.append(posting | index.BAGGED)
        self._keys.append(self._prefixes[label] + key)
        self._postings.append(posting | index.SQUEEZED | index.spelling_of(name))

    def counts(self) -> dict[str, int]:
        return {
            label: sum(bool(self._records[number]) for number in numbers.values())
            for label, numbers in self._numbers.items()
        }

    def covered_taxa(self) -> list[int]:
        genes = Counter(self._taxa[number] for number in self._numbers.get("Gene", {}).values())
        return sorted(key for key, count in genes.items() if count >= _GENES_OF_A_COVERED_TAXON)

    def sections(self) -> dict[str, Buffer]:
        # One trie, where the default nests three, is a little larger and twice as fast.
        trie = marisa_trie.Trie(self._keys, num_tries=1)
        keys = np.fromiter(map(trie.key_id, self._keys), np.uint32, len(self._keys))
        postings = np.frombuffer(self._postings, np.uint64)
        concepts = postings >> index.CONCEPT_SHIFT
        postings = postings | np.array(self._is_minor, np.uint64)[concepts] * index.MINOR
        sizes = np.fromiter(map(len, self._records), np.uint64, len(self._records))
        order = np.lexsort((postings, keys))
        # Names may have been lent to a concept that none of the files defines.
        order = order[sizes[concepts[order]] > 0]
        keys, postings = keys[order], postings[order]
        is_new = np.ones(len(keys), bool)
        is_new[1:] = (keys[1:] != keys[:-1]) | (postings[1:] != postings[:-1])
        return {
            "trie": trie.tobytes(),
            "starts": np.searchsorted(keys[is_new], np.arange(len(trie) + 1)).astype(np.uint32),
            "postings": postings[is_new],
            "records": b"".join(self._records),
            "record_ends": np.concatenate([np.zeros(1, np.uint64), np.cumsum(sizes)]),
            "taxa": self._taxa,
            "name_counts": self._name_counts,
        }


def _one_line(text: str) -> str:
    return " ".join(text.split())
