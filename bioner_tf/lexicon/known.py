"""All that is known of one type's names: a model's lessons and a lexicon, behind one look-up."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bioner_tf.lexicon import spelling
from bioner_tf.lexicon.index import Lexicon
from bioner_tf.lexicon.learnt import Lessons

_BINOMIAL = re.compile(r"[A-Z][a-z]{2,} [a-z]+(?:a|ae|i|is|us|um|ns|er|o)")
_REMEMBERED_CONCEPTS = 1 << 15


class Facts(NamedTuple):
    """What is known of a concept, whatever it was called.

    Args:
        name: the lexicon's, or else its most usual mention.
        taxon: a gene's or a cell line's species, or 0.
        documents: how many training documents mention it.
        names: how many names the lexicon has for it, which grows with its fame. 0 if it has none.
    """

    name: str
    taxon: int
    documents: int
    names: int


class Known:
    """The names of one type of entity.

    Args:
        label: the type.
        lessons: what the model learnt about it.
        lexicon: it need not have this type.

    Attributes:
        squeezed: how often the corpora gave which identifiers to the mentions with this key.
        bagged: the same by the other key.
        facts: gives the `Facts` of an identifier.
        words_of: gives the stems of an identifier's name, and those with all its mentions' added.
    """

    def __init__(self, label: str, lessons: Lessons, lexicon: Lexicon | None) -> None:
        self.label, self.lessons = label, lessons
        self.lexicon = lexicon if lexicon and label in lexicon.labels else None
        self._prefix = self.lexicon.prefixes[label] if self.lexicon else ""
        self.squeezed: dict[str, dict[str, int]] = {}
        self.bagged: dict[str, dict[str, int]] = {}
        self.mentions: dict[str, Counter[str]] = defaultdict(Counter)
        self._stems: dict[str, list[str]] = {}
        for name, counts in lessons.names.items():
            parts = spelling.tokens(name)
            by_key = self.squeezed.setdefault(spelling.squeeze(parts), {})
            self._stems[name] = stems = spelling.words(parts, label)
            by_bag = self.bagged.setdefault(spelling.bag(stems), {})
            for ids, count in counts.items():
                by_key[ids] = by_key.get(ids, 0) + count
                by_bag[ids] = by_bag.get(ids, 0) + count
                for curie in ids.split():
                    self.mentions[curie][name] += count
        for table in (self.squeezed, self.bagged):
            table.pop("", None)
        self.facts = functools.lru_cache(_REMEMBERED_CONCEPTS)(self._facts)
        self.words_of = functools.lru_cache(_REMEMBERED_CONCEPTS)(self._words_of)
        self.identifier = functools.lru_cache(_REMEMBERED_CONCEPTS)(self._identifier)

    def postings(self, key: str) -> Sequence[int]:
        """What the lexicon lists under `key`. See `index.py`."""
        return self.lexicon.find(self._prefix + key) if self.lexicon else ()

    def stems(self, name: str) -> frozenset[str]:
        """The stems of the words that matter in `name`."""
        return frozenset(spelling.words(spelling.tokens(name), self.label))

    def _words_of(self, curie: str) -> tuple[frozenset[str], frozenset[str]]:
        own = self.stems(self.facts(curie).name)
        return own, own.union(*(self._stems[name] for name in self.mentions.get(curie, ())))

    def _identifier(self, number: int) -> str:
        assert self.lexicon
        return self.lexicon.concept(number)[0]

    def _facts(self, curie: str) -> Facts:
        mentions = self.mentions.get(curie)
        documents = mentions.total() if mentions else 0
        if self.lexicon and (number := self.lexicon.number_of(self.label, curie)) is not None:
            _, name, taxon, names = self.lexicon.concept(number)
            return Facts(name, taxon, documents, names)
        # A gene that the lexicon lacks is not of a species whose genes it has.
        covered = self.lexicon.taxa if self.lexicon else ()
        taxon = next((each for each in self.lessons.taxa.get(curie, ()) if each not in covered), 0)
        return Facts(self._usual(mentions) if mentions else "", taxon, documents, 0)

    def _usual(self, mentions: Counter[str]) -> str:
        """The most usual mention that is a name of this concept alone, and says most about it."""

        def merit(name: str) -> tuple[bool, bool, int, str]:
            is_alone = " " not in max(counts := self.lessons.names[name], key=counts.__getitem__)
            if self.label == "Species":  # "Homo sapiens" before "patients".
                return is_alone, bool(_BINOMIAL.fullmatch(name)), mentions[name], name
            is_spelled_out = self.label in ("Disease", "Chemical") and name[1:].islower()
            return is_alone, is_spelled_out, mentions[name], name

        return max(mentions, key=merit)
