"""Let what speaks for a gene speak for the genes with its symbol in other species.

The corpora teach that "p53" is the human TP53 and "NF-kappaB" the human NFKB1. In a text about
zebrafish, those names then lead to its tp53 and nfkb1.
"""

import functools
from collections import defaultdict

from bioner_tf.lexicon import index, spelling
from bioner_tf.lexicon.candidates import Candidates, step
from bioner_tf.lexicon.known import Known
from bioner_tf.lexicon.learnt import Ids

_REMEMBERED_SYMBOLS = 1 << 14
# The same string each time, whose hash is then known when its weight is looked up.
_as_kin = functools.lru_cache(1 << 12)("kin: ".__add__)


class Orthologues:
    """Genes by their symbol.

    Args:
        known: the names of genes.
    """

    def __init__(self, known: Known) -> None:
        self._known = known
        self._with_symbol = functools.lru_cache(_REMEMBERED_SYMBOLS)(self._find)
        # Learnt genes of species that the lexicon lacks, and the symbols that their names have.
        self._symbols: dict[str, str] = {}
        self._strays: dict[str, dict[int, str]] = defaultdict(dict)
        for curie in sorted(known.mentions, key=lambda each: known.mentions[each].total()):
            if known.lexicon and not known.postings(curie):
                facts = known.facts(curie)
                if facts.taxon and (symbol := self._likeliest_symbol(curie)):
                    self._symbols[curie], self._strays[symbol][facts.taxon] = symbol, curie

    def extend(self, found: Candidates) -> Candidates:
        """The candidates, each of one species, and their orthologues.

        Args:
            found: for one name.
        """
        facts = self._known.facts
        extended: Candidates = {}
        families: dict[tuple[str, ...], dict[str, None]] = {}
        for mixed, clues in found.items():
            by_taxon: dict[int, Ids] = {}
            for curie in mixed:
                taxon = facts(curie).taxon
                by_taxon[taxon] = (*by_taxon.get(taxon, ()), curie)
            for ids in by_taxon.values() or [()]:
                extended[ids] = (
                    list(dict.fromkeys(extended[ids] + clues)) if ids in extended else clues[:]
                )
                if ids:
                    families.setdefault(tuple(map(self._symbol, ids)), {}).update(
                        dict.fromkeys(clues)
                    )
        for symbols, shared in families.items():
            genes = [self._with_symbol(symbol) for symbol in symbols]
            fame = max((facts(curie).names for curie in genes[0].values()), default=0)
            documents = sum(facts(curie).documents for curie in genes[0].values())
            kin = list(map(_as_kin, shared))
            kin += (f"kin: names step {step(fame)}", f"kin: documents step {step(documents)}")
            for taxon in genes[0]:
                ids = tuple(sorted({each[taxon] for each in genes if taxon in each}))
                clues = extended.setdefault(ids, ["only an orthologue"])
                if not clues[-1].startswith("kin: "):
                    clues += kin
        return extended

    def _symbol(self, curie: str) -> str:
        return self._symbols.get(curie) or self._known.facts(curie).name.lower()

    def _find(self, symbol: str) -> dict[int, str]:
        known = self._known
        genes: dict[int, str] = {}
        by_synonym: dict[int, str] = {}
        for posting in known.postings(spelling.squeeze(spelling.tokens(symbol))):
            facts = known.facts(curie := known.identifier(posting >> index.CONCEPT_SHIFT))
            own = facts.name.lower()
            if own == symbol:
                genes[facts.taxon] = curie
            elif own[0] == symbol[0] and (own.startswith(symbol) or own[-2:] == symbol[-2:]):
                by_synonym.setdefault(facts.taxon, curie)  # The mouse's Trp53, or its Cd24a.
        return by_synonym | self._strays.get(symbol, {}) | genes

    def _likeliest_symbol(self, curie: str) -> str:
        known = self._known
        votes: dict[str, float] = defaultdict(float)
        for name, count in known.mentions[curie].items():
            # A family's name says little about each of its genes.
            weight = count if curie in known.lessons.names[name] else count / 10
            for posting in known.postings(spelling.squeeze(spelling.tokens(name)))[:20]:
                facts = known.facts(known.identifier(posting >> index.CONCEPT_SHIFT))
                merit = 1 + bool(posting & index.PREFERRED) + step(facts.documents)
                votes[facts.name.lower()] += weight * merit
        return max(votes, key=votes.__getitem__, default="")
