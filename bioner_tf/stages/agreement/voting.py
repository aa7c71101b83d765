"""Gives all the places of a string one label, or none, unless a place clearly differs.

Strings are settled from the longest down, so "cancer" has no say inside "breast cancer". One on
which the model agrees with itself, and with the other form of its abbreviation, stays as it is.
"""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bioner_tf.core.documents import Entity, Offsets
from bioner_tf.stages.abbreviations import other_number
from bioner_tf.stages.agreement.borders import Borders
from bioner_tf.stages.agreement.odds import Evidence, Judge, log_odds
from bioner_tf.stages.agreement.repeats import LONGEST_STRING, find_all

# A string is tagged if its places average this probability: about half of the F1, as is best.
_ENOUGH = 0.45
# A place goes against its string's decision only if it is this sure.
_SURE = 0.6
# From this length on, letter case does not tell strings apart. `AIDS` is not `aids`.
_CASELESS = 6


class _Place(NamedTuple):
    """An occurrence, the model's entity if it is just that, and the best vote that overlaps it."""

    start: int
    end: int
    entity: Entity | None
    rival: float


class Vote:
    """The settling of one document.

    Args:
        entities: the model's, in order and apart, with offsets in `borders.text`.
        borders: of their document.
        definitions: the offsets there of each short form and its long form.
        judge: such as `learnt_judge()`.
    """

    def __init__(
        self,
        entities: Sequence[Entity],
        borders: Borders,
        definitions: Sequence[tuple[Offsets, Offsets]],
        judge: Judge,
    ) -> None:
        self._entities, self._borders, self._judge = entities, borders, judge
        self._text = text = borders.text
        self._ends = [entity.end for entity in entities]
        self._settled: dict[int, Entity] = {}  # by their ends
        self._taken = bytearray(len(text))
        # "İ" alone is longer in lower case.
        self._lower = text.replace("İ", "i").lower()
        self._names: dict[str, str] = {}  # for the plural of a short form, its singular
        self._long_ends: dict[str, int] = {}
        self._shorts: dict[str, str] = {}
        for short, long in reversed(definitions):
            forms = self._key(*short), self._key_of(other_number(text[slice(*short)]))
            name = min(forms, key=len)
            self._names |= dict.fromkeys(forms, name)
            self._long_ends[name] = long[1]
            self._shorts[self._key(*long)] = name
        self._short_shares: dict[str, dict[str, float]] = {}
        self._tagged: dict[str, list[Entity]] = {}
        for entity in entities:
            key = self._key(entity.start, entity.end)
            self._tagged.setdefault(self._names.get(key, key), []).append(entity)
        self._missed = self._find({*self._tagged, *self._names, *self._shorts})

    def entities(self) -> list[Entity]:
        """The document's entities afterwards, in order."""
        taken, settled = self._taken, self._settled
        doubted = {*self._missed, *self._long_ends, *self._shorts}
        for name in sorted(sorted(doubted.union(self._tagged)), key=len, reverse=True):
            tagged = self._tagged.get(name, [])
            if name in doubted or (len(tagged) > 1 and len({e.label for e in tagged}) > 1):
                tagged = self._choose(name, tagged)
            for entity in tagged:
                start, end = entity.start, entity.end
                if taken.find(1, start, end) < 0:
                    taken[start:end] = b"\1" * (end - start)
                    settled[end] = entity
        return [settled[end] for end in sorted(settled)]

    def _key(self, start: int, end: int) -> str:
        return (self._text if end - start < _CASELESS else self._lower)[start:end]

    def _key_of(self, string: str) -> str:
        return string if len(string) < _CASELESS else string.lower()

    def _is_free(self, start: int, end: int) -> bool:
        return self._taken.find(1, start, end) < 0

    def _find(self, keys: set[str]) -> dict[str, list[Offsets]]:
        """The places that the model has not tagged, for the strings that have some."""
        cased = [key for key in keys if 0 < len(key) < _CASELESS]
        caseless = [key for key in keys if _CASELESS <= len(key) <= LONGEST_STRING]
        ends = {entity.start: entity.end for entity in self._entities}
        missed: dict[str, list[Offsets]] = {}
        for start, key in find_all(self._text, cased) + find_all(self._lower, caseless):
            if ends.get(start) != (end := start + len(key)):
                missed.setdefault(self._names.get(key, key), []).append((start, end))
        return missed

    def _choose(self, name: str, tagged: list[Entity]) -> list[Entity]:
        """What becomes of a string's places, given the model's entities among them."""
        tagged = [entity for entity in tagged if self._is_free(entity.start, entity.end)]
        missed = self._missed.get(name, ())
        untagged = sorted([s for s in missed if self._is_free(*s) and self._borders.allow(*s)])
        long, short = self._long_votes(name), self._short_votes(name)
        labels = {entity.label for entity in tagged}.union(long or (), short)
        if not labels or (len(labels) == 1 and not untagged and long != {}):
            return tagged
        places = [_Place(entity.start, entity.end, entity, 0.0) for entity in tagged]
        places += (_Place(*span, None, self._rival(*span)) for span in untagged)
        if not places:
            return []
        odds = {label: self._weigh(places, label, long, short) for label in sorted(labels)}
        return list(self._decide(places, odds))

    def _rival(self, start: int, end: int) -> float:
        """The highest vote on this stretch, among the entities that are not yet settled."""
        highest = 0.0
        for number in range(bisect.bisect(self._ends, start), len(self._ends)):
            entity = self._entities[number]
            if entity.start >= end:
                break
            if len(entity.text) <= end - start:
                highest = max(highest, entity.score or 0.0)
        return highest

    def _long_votes(self, name: str) -> dict[str, float] | None:
        """The vote at the end of a short form's long form. None if this is no short form."""
        if (end := self._long_ends.get(name)) is None:
            return None
        entity = self._settled.get(end)
        return {entity.label: entity.score or 0.0} if entity else {}

    def _short_votes(self, name: str) -> dict[str, float]:
        """Each label's share of the votes for a long form's short form."""
        short = self._shorts.get(name)
        if short not in self._tagged:
            return {}
        if short not in self._short_shares:
            tagged = self._tagged[short]
            self._short_shares[short] = _shares(tagged, len(tagged) + 1)
        return self._short_shares[short]

    def _weigh(
        self,
        places: Sequence[_Place],
        label: str,
        long: dict[str, float] | None,
        short: dict[str, float],
    ) -> list[float]:
        """The probability of a label at each of a string's places."""
        tagged = [place.entity for place in places if place.entity]
        votes = [entity.score or 0.0 for entity in tagged if entity.label == label]
        share, best = sum(votes) / len(places), log_odds(max(votes)) if votes else 0.0
        missed = 1 - len(tagged) / len(places)
        string = self._text[places[0].start : places[0].end]
        missed_word = missed * (string[1:].islower() and string.isalpha())
        long_agrees, long_differs = _for_and_against(long or {}, label)
        forms = (long_agrees, long_differs, long == {}, *_for_and_against(short, label))
        found = []
        for start, end, entity, rival in places:
            score = (entity and entity.score) or 0.0
            is_tagged = entity is not None and entity.label == label
            own, other = (log_odds(score), 0.0) if is_tagged else (0.0, rival + score)
            tiny = not entity and end - start == 1
            evidence = Evidence(
                1, is_tagged, own, other, share, best, missed, missed_word, tiny, *forms
            )
            found.append(self._judge(evidence, start, end, label))
        return found

    def _decide(self, places: Sequence[_Place], odds: dict[str, list[float]]) -> Iterable[Entity]:
        winner = max(odds, key=lambda label: sum(odds[label]))
        is_entity = sum(odds[winner]) >= _ENOUGH * len(places)
        for number, (start, end, entity, _) in enumerate(places):
            label = entity.label if entity and odds[entity.label][number] > _SURE else winner
            score = odds[label][number]
            if score > (1 - _SURE if is_entity else _SURE):
                yield Entity(start, end, label, self._text[start:end], round(score, 4))


def _shares(entities: Iterable[Entity], count: int) -> dict[str, float]:
    shares: defaultdict[str, float] = defaultdict(float)
    for entity in entities:
        shares[entity.label] += (entity.score or 0.0) / count
    return shares


def _for_and_against(votes: dict[str, float], label: str) -> tuple[float, float]:
    own = votes.get(label, 0.0)
    return own, sum(votes.values()) - own
