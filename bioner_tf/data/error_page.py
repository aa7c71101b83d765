"""A web page of a tagger's mistakes: missed, spurious, wrong type and wrong boundary."""

import bisect
import html
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.highlight import html_text
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.data.page import html_page

KINDS = {
    "missed": "A gold entity that no prediction accounts for.",
    "spurious": "A prediction that no gold entity accounts for.",
    "wrong type": "The right span with another label.",
    "wrong boundary": "The right label on a span that only overlaps the gold one.",
}
_CONTEXT_CHARACTERS = 50


class Mistake(NamedTuple):
    """One row of the page.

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
    mistakes = [Mistake("wrong type", *pair) for pair in retyped]
    # Both sides in one order, so that a single pass meets every overlap within a label.
    expected, found = (
        sorted(side, key=lambda entity: (entity.label, entity.start), reverse=True)
        for side in (gold, predicted)
    )
    while expected or found:
        if not found or (expected and _precedes(expected[-1], found[-1])):
            mistakes.append(Mistake("missed", expected.pop(), None))
        elif not expected or _precedes(found[-1], expected[-1]):
            mistakes.append(Mistake("spurious", None, found.pop()))
        else:
            mistakes.append(Mistake("wrong boundary", expected.pop(), found.pop()))
    return sorted(mistakes, key=lambda mistake: mistake.entities[0].start)


def error_page(pairs: Iterable[tuple[Document, Document]]) -> str:
    """A self-contained page that shows each mistake in its context.

    Args:
        pairs: each gold document, and the same text with predictions.
    """
    rows: dict[str, list[str]] = {kind: [] for kind in KINDS}
    for gold, predicted in pairs:
        for mistake in find_mistakes(gold.entities, predicted.entities):
            rows[mistake.kind].append(_row(gold, predicted, mistake))
        rows["missed"] += (_unmatched_row(gold, entity) for entity in unmatched([gold]))
    return "".join(html_page("Tagging errors", _body(rows)))


def _precedes(first: Entity, second: Entity) -> bool:
    return (first.label, first.end) <= (second.label, second.start)


def _pair_equal(
    gold: Sequence[Entity], predicted: Sequence[Entity], key: Callable[[Entity], Hashable]
) -> tuple[list[tuple[Entity, Entity]], list[Entity], list[Entity]]:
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


def _row(gold: Document, predicted: Document, mistake: Mistake) -> str:
    first = min(entity.start for entity in mistake.entities)
    last = max(entity.end for entity in mistake.entities)
    start, end = max(0, first - _CONTEXT_CHARACTERS), last + _CONTEXT_CHARACTERS
    excerpt = gold.text[start:end].replace("\n", " ")
    before, after = "…" * (start > 0), "…" * (end < len(gold.text))
    cells = []
    for document, own in ((gold, mistake.gold), (predicted, mistake.predicted)):
        # The side that lacks the entity shows what it has there instead.
        shown = [own] if own else _overlapping(document.entities, first, last)
        marks = tuple(_moved(e, -start) for e in shown if start <= e.start and e.end <= end)
        cells.append(before + html_text(excerpt, marks) + after)
    return _table_row(gold, mistake.entities[0], cells)


def _unmatched_row(gold: Document, entity: Entity) -> str:
    note = html.escape(f"{entity.text:.80} ({entity.label}) does not match the text at its offsets")
    return _table_row(gold, entity, [note, ""])


def _table_row(document: Document, entity: Entity, cells: list[str]) -> str:
    place = html.escape(f"{document.id} at {entity.start}").replace(" ", "&nbsp;")
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in (place, *cells))}</tr>\n"


def _overlapping(entities: Sequence[Entity], start: int, end: int) -> list[Entity]:
    low, high = (
        bisect.bisect_left(entities, place, key=lambda entity: entity.start)
        for place in (start - _CONTEXT_CHARACTERS, end)
    )
    return [entity for entity in entities[low:high] if entity.end > start]


def _moved(entity: Entity, step: int) -> Entity:
    fragments = tuple((start + step, end + step) for start, end in entity.fragments)
    return replace(entity, start=entity.start + step, end=entity.end + step, fragments=fragments)


def _body(rows: dict[str, list[str]]) -> Iterator[str]:
    anchors = {kind: kind.replace(" ", "-") for kind in KINDS}
    yield "<h1>Tagging errors</h1>\n<table>\n"
    for kind, meaning in KINDS.items():
        link = f'<a href="#{anchors[kind]}">{kind}</a>'
        yield f"<tr><th>{link}</th><td>{len(rows[kind]):,}</td><td>{meaning}</td></tr>\n"
    yield "</table>\n"
    for kind in KINDS:
        yield f'<h2 id="{anchors[kind]}">{kind.capitalize()} ({len(rows[kind]):,})</h2>\n'
        if rows[kind]:
            yield "<table>\n<tr><th>document</th><th>gold</th><th>predicted</th></tr>\n"
            yield from rows[kind]
            yield "</table>\n"
