"""Mends entities that have half of a pair of brackets.

| the model's entity | becomes |
|---|---|
| `Ca(2+` | `Ca(2+)` |
| `R)-baclofen` | `(R)-baclofen` |
| `CNS) infection` | `central nervous system (CNS) infection`, where that defines `CNS` |
| `methoxsalen (8-methoxypsoralen` | `methoxsalen` and `8-methoxypsoralen` |
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from bioner_tf.core.documents import Entity, Offsets
from bioner_tf.stages.agreement.borders import Borders
from bioner_tf.text.brackets import CLOSERS, is_balanced, unmatched_brackets

# An entity grows by no more than this to reach a bracket's partner.
_REACH = 12
_NAME = re.compile(r"(?s)[\w(\[{](?:.*[^\s,;:.])?")
_LETTER = re.compile(r"[^\W\d_]")


def mended(
    entities: Sequence[Entity], borders: Borders, long_starts: Mapping[int, int]
) -> list[Entity]:
    """The entities, none of them with an unmatched bracket. A mended one keeps its score.

    Args:
        entities: in order and apart, with offsets in `borders.text`.
        borders: of their document.
        long_starts: where each definition's long form starts, by the start of its short form.
    """
    text = borders.text
    kept: list[Entity] = []
    for number, entity in enumerate(entities, 1):
        if is_balanced(entity.text):
            kept.append(entity)
            continue
        limit = entities[number].start if number < len(entities) else len(text)
        start = long_starts.get(entity.start, limit)
        if start < entity.start and _is_sound(borders, start, entity.end):
            while kept and kept[-1].end > start:
                kept.pop()
            spans = [(start, entity.end)]
        elif whole := _completed(entity, borders, kept[-1].end if kept else 0, limit):
            spans = [whole]
        else:
            spans = [span for span in _pieces(entity) if _is_sound(borders, *span)]
        kept += (Entity(a, b, entity.label, text[a:b], entity.score) for a, b in spans)
    return kept


def _is_sound(borders: Borders, start: int, end: int) -> bool:
    return borders.allow(start, end) and is_balanced(borders.text[start:end])


def _completed(entity: Entity, borders: Borders, first: int, last: int) -> Offsets | None:
    """The entity with the partners of its brackets, if they are near and part of the name."""
    text, start, end = borders.text, entity.start, entity.end
    for at in unmatched_brackets(entity.text):
        bracket = entity.text[at]
        if bracket in CLOSERS:
            # After a space, it opens an aside.
            if at == 0 or entity.text[at - 1].isspace():
                return None
            end = text.find(CLOSERS[bracket], end, min(end + _REACH, last)) + 1
            if not end:
                return None
        else:
            opener = next(opener for opener, closer in CLOSERS.items() if closer == bracket)
            start = text.rfind(opener, max(start - _REACH, first), start)
            if start < 0 or at == len(entity.text) - 1:
                return None
    # As in "benzo[c]phenanthrene", the name goes on before the bracket.
    while (
        first < start < entity.start and start > entity.start - _REACH and text[start - 1].isalnum()
    ):
        start -= 1
    return (start, end) if _is_sound(borders, start, end) else None


def _pieces(entity: Entity) -> Iterator[Offsets]:
    """The stretches between its unmatched brackets that could be names."""
    start = 0
    for end in (*unmatched_brackets(entity.text), len(entity.text)):
        name = _NAME.search(entity.text, start, end)
        if name and _LETTER.search(name[0]) and len(name[0]) > 1:
            yield entity.start + name.start(), entity.start + name.end()
        start = end + 1
