"""Which species a document's genes belong to, as far as its text tells."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity

HUMAN, MOUSE, RAT = 9606, 10090, 10116
CELL_LINE = "species: that of a cell line"
_YEAST = 559292
_WORDS = {
    HUMAN: "human humans patient patients women men",
    MOUSE: "mouse mice murine",
    RAT: "rat rats",
    7955: "zebrafish",
    7227: "drosophila",
    6239: "elegans",
    _YEAST: "yeast cerevisiae",
    3702: "arabidopsis",
    8355: "xenopus",
    9031: "chicken chick",
    9823: "porcine pig pigs",
    9913: "bovine cattle",
}
_TAXA = {word: taxon for taxon, words in _WORDS.items() for word in words.split()}
_WORD = re.compile(rf"\b(?:{'|'.join(_TAXA)})\b")
# Texts name the species or the genus, while NCBI Gene files the genes under these.
_FILED_UNDER = {4932: _YEAST, 7215: 7227, 4896: 284812, 10114: RAT, 10088: MOUSE}
_PEOPLE = (
    "patient",
    "wom",
    "men",
    "man",
    "inp",
    "outp",
    "child",
    "people",
    "person",
    "boy",
    "girl",
)
# Words that tell whether the animals' own genes are studied, or human ones in them.
_CUES = (
    "-/-",
    "knockout",
    "deficient",
    "wild-type",
    "transgenic",
    "xenograft",
    "nude",
    "cell line",
    "mutation",
    "cancer",
    "embryo",
    "model",
    "C57",
    "mutant",
    "progenitor",
    "in vivo",
    "polymorphism",
)

type _Nearby = dict[int, tuple[str, ...]]


class Mention(NamedTuple):
    """A species in a text.

    Args:
        start: its offset.
        end: the offset after it.
        taxon: its number in NCBI Taxonomy.
    """

    start: int
    end: int
    taxon: int


def usual_species(text: str) -> list[Mention]:
    """The common laboratory species in a text whose species are not marked.

    Args:
        text: a document's.
    """
    return [Mention(*each.span(), _TAXA[each[0]]) for each in _WORD.finditer(text.lower())]


class SpeciesContext:
    """The clues that one document gives about each species.

    Args:
        document: its text is read.
        mentions: of species, in order.
        names: the document's names of genes. Their case hints at the species: Shh or SHH.
        cell_lines: the species of each mention of a cell line, or 0 where that is unknown.
        spelled: for each name of a gene, the species that have a symbol spelled just so.

    Attributes:
        focus: the species that it mentions most, or else the human.
    """

    def __init__(
        self,
        document: Document,
        mentions: list[Mention],
        names: Iterable[str],
        cell_lines: Collection[int],
        spelled: Iterable[int],
    ) -> None:
        text = document.text
        self._mentions = [
            m._replace(taxon=_FILED_UNDER[m.taxon]) if m.taxon in _FILED_UNDER else m
            for m in mentions or usual_species(text)
        ]
        self._starts = [each.start for each in self._mentions]
        self._counts = Counter(each.taxon for each in self._mentions)
        # "Patients" often only says why a study of animals matters.
        self._named = Counter(
            each.taxon
            for each in self._mentions
            if not text[each.start : each.end].lower().startswith(_PEOPLE)
        )
        title_end = document.passages[0].end if len(document.passages) > 1 else text.find(". ")
        self._in_title = {each.taxon for each in self._mentions if each.start < title_end}
        self.focus = max(
            self._counts, key=lambda each: self._counts[each] + self._named[each], default=HUMAN
        )
        symbols = [name for name in names if len(name) < 8 and name[:3].isalpha()]
        titled = sum(name.istitle() for name in symbols)
        self._case = "none" if not titled else "most" if 2 * titled >= len(symbols) else "some"
        self._cell_lines = cell_lines
        self._spelled = Counter(spelled)
        self._cues = [cue for cue in _CUES if cue in text]
        self._clues: dict[int, tuple[str, ...]] = {}

    def clues(self, taxon: int) -> tuple[str, ...]:
        """What the whole document says of a species."""
        if (clues := self._clues.get(taxon)) is None:
            clues = self._clues[taxon] = self._find_clues(taxon)
        return clues

    def _find_clues(self, taxon: int) -> tuple[str, ...]:
        kind = {HUMAN: "human", MOUSE: "rodent", RAT: "rodent", 0: "unknown"}.get(taxon, "other")
        return (*self._by_other_names(taxon, kind), *self._by_mentions(taxon, kind))

    def _by_other_names(self, taxon: int, kind: str) -> list[str]:
        clues = [f"{kind}, genes in title case: {self._case}"]
        if self._cell_lines:
            clues.append(f"{kind}, with cell lines")
            clues.append(f"{kind}, with cell lines {min(len(self._cell_lines) // 2, 3)}")
            clues += [CELL_LINE] * (taxon != 0 and taxon in self._cell_lines)
        if votes := self._spelled[taxon]:
            clues.append(f"{kind}, {min(votes, 4)} symbols spelled so")
            clues.append(f"species: {3 * votes // self._spelled.total()}/3 of the symbols")
        return clues

    def _by_mentions(self, taxon: int, kind: str) -> list[str]:
        clues: list[str] = []
        if not self._counts[taxon] and taxon in (HUMAN, MOUSE):
            clues += (f"{kind} not named, with {cue!r}" for cue in self._cues)
        if not self._counts:
            return [*clues, f"{'mouse' if taxon == MOUSE else kind}, no species named"]
        if not (count := self._counts[taxon]):
            focus = {HUMAN: "human", MOUSE: "mouse", RAT: "rat"}.get(self.focus, "other")
            return [*clues, f"{kind} not named", f"{kind} not named, focus {focus}"]
        share = 4 * count // len(self._mentions)
        clues += (f"species: {share}/4 of mentions", f"{kind} named {min(self._named[taxon], 4)}")
        if len(self._counts) > 1:
            clues += (f"{kind} among others, with {cue!r}" for cue in self._cues)
            if taxon == self._mentions[0].taxon:
                clues.append("species: first")
            if taxon == self._mentions[-1].taxon:
                clues.append("species: last")
        elif kind == "rodent":
            clues += (f"{kind} alone, with {cue!r}" for cue in self._cues)
        if taxon == self.focus:
            clues.append("species: focus")
        if taxon in self._in_title:
            clues.append("species: in the title")
        return clues

    def groups(self, entities: list[Entity]) -> Iterator[tuple[list[Entity], _Nearby]]:
        """A gene's mentions, with what their surroundings say of each species.

        They are decided together, except that "mouse p53" is apart from "human p53".

        Args:
            entities: the mentions of one name.
        """
        if len(self._counts) < 2:
            yield entities, {}
            return
        nearest: dict[int, int] = {}
        by_prefix: dict[int, list[Entity]] = {}
        for entity in entities:
            at = bisect(self._starts, entity.start)
            before, after = (
                self._mentions[max(at - 1, 0)],
                self._mentions[min(at, len(self._starts) - 1)],
            )
            gap = entity.start - before.end
            taxon = before.taxon if gap <= abs(after.start - entity.start) else after.taxon
            nearest[taxon] = nearest.get(taxon, 0) + 1
            by_prefix.setdefault(before.taxon if 0 <= gap <= 1 else 0, []).append(entity)
        shared: _Nearby = {
            taxon: (f"species: nearest to {3 * count // len(entities)}/3",)
            + ("species: just before a mention",) * (taxon in by_prefix)
            for taxon, count in nearest.items()
        }
        for taxon, own in by_prefix.items():
            yield (
                own,
                shared | {taxon: (*shared.get(taxon, ()), "species: just before")}
                if taxon
                else shared,
            )
