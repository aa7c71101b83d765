"""Sort what a tagger got wrong into kinds, so that each entity is in one mistake."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from bioner_tf.core.documents import Entity

KINDS = {
    "wrong type": "The right span with another label.",
    "wrong type and boundary": "Another label on a span that overlaps the gold one.",
    "missed": "A gold entity that no prediction accounts for.",
    "spurious": "A prediction that no gold entity accounts for.",
    "wrong boundary": "The right label on a span that only overlaps the gold one.",
}

# Pairs of a gold entity and a prediction, and what is left of each side.
type _Paired = tuple[list[tuple[Entity, Entity]], list[Entity], list[Entity]]


class Mistake(NamedTuple):
    """A gold entity, a prediction, or one of each, that have no exact match.

    Args:
        kind: one of `KINDS`.
        gold: the gold entity, unless the prediction is spurious.
        predicted: the prediction, unless the entity was missed.
    """

    kind: str
    gold: Entity | None
    predicted: Entity | None

    @property
    def entities(self) -> list[Entity]:
        """The one or two entities that it is about."""
        return [entity for entity in (self.gold, self.predicted) if entity]


def find_mistakes(gold: Sequence[Entity], predicted: Sequence[Entity]) -> list[Mistake]:
    """The mistakes in one text, in order. Every entity without an exact match is in just one.

    Args:
        gold: the right entities.
        predicted: a tagger's.
    """
    _, gold, predicted = _pair_equal(gold, predicted, lambda entity: entity.identity)
    retyped, gold, predicted = _pair_equal(gold, predicted, lambda entity: entity.pieces)
    moved, gold, predicted = _pair_overlapping(gold, predicted, lambda entity: entity.label)
    both, gold, predicted = _pair_overlapping(gold, predicted, lambda _: "")
    mistakes = [
        *(Mistake("wrong type", *pair) for pair in retyped),
        *(Mistake("wrong boundary", *pair) for pair in moved),
        *(Mistake("wrong type and boundary", *pair) for pair in both),
        *(Mistake("missed", entity, None) for entity in gold),
        *(Mistake("spurious", None, entity) for entity in predicted),
    ]
    return sorted(mistakes, key=lambda mistake: mistake.entities[0].start)


def _pair_equal(
    gold: Sequence[Entity], predicted: Sequence[Entity], key: Callable[[Entity], Hashable]
) -> _Paired:
    """The pairs with equal keys, and what is left of each side."""
    waiting = defaultdict(list)
    for entity in predicted:
        waiting[key(entity)].append(entity)
    pairs, unpaired = [], []
    for entity in gold:
        if partners := waiting.get(key(entity)):
            pairs.append((entity, partners.pop()))
        else:
            unpaired.append(entity)
    return pairs, unpaired, [entity for partners in waiting.values() for entity in partners]


def _pair_overlapping(
    gold: Sequence[Entity], predicted: Sequence[Entity], group: Callable[[Entity], str]
) -> _Paired:
    """The pairs that overlap within a group, and what is left of each side."""

    def precedes(first: Entity, second: Entity) -> bool:
        return (group(first), first.end) <= (group(second), second.start)

    # Both sides in one order, so that a single pass meets every overlap.
    expected, found = (
        sorted(side, key=lambda entity: (group(entity), entity.start), reverse=True)
        for side in (gold, predicted)
    )
    pairs, missed, spurious = [], [], []
    while expected and found:
        if precedes(expected[-1], found[-1]):
            missed.append(expected.pop())
        elif precedes(found[-1], expected[-1]):
            spurious.append(found.pop())
        else:
            pairs.append((expected.pop(), found.pop()))
    return pairs, missed + expected, spurious + found
