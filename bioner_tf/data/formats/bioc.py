"""BioC's data model, in the shape of its JSON form, to and from documents."""

import bisect
import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats.json_values import as_text, field, probability
from bioner_tf.data.formats.records import (
    PARAGRAPH_BREAK,
    Mention,
    Origin,
    annotated,
    fitting,
    kept_and_new,
)

# A collection, document, passage, sentence, annotation or relation.
Node = dict[str, Any]

COLLECTION_FIELDS = ("source", "date", "key")
# The `bioc` package adds the last two to say what it wrote.
_DOCUMENT_KEYS = ("id", "infons", "passages", "annotations", "relations", "bioctype", "version")
# Gaps become white space, so a wrong offset must not turn a small file into a huge text.
_MAX_GAPS = 1_000_000
_OPENS_CHARACTER = bytes(not 0x80 <= byte < 0xC0 for byte in range(256))


class _Piece(NamedTuple):
    """A passage or sentence with text, and its place in the document's text."""

    start: int
    end: int
    node: Node
    # How far it lies past its stated offset, which happens when pieces claim the same place.
    shift: int


class _Layout(NamedTuple):
    text: str
    pieces: list[_Piece]
    # The offset of each character and of the end, in the file's unit.
    offsets: Sequence[int]
    # Overlaps, and gaps of more than one position.
    oddities: tuple[int, int]


class _Kept(NamedTuple):
    collection: Node
    record: Node
    layout: _Layout


class Reader:
    """Makes the documents of one file, whose offsets count either characters or UTF-8 bytes."""

    def __init__(self) -> None:
        self._in_bytes = self._has_chosen = False

    def to_document(self, record: Node, collection: Node, origin: Origin) -> Document:
        nodes = list(_nodes(record, origin))
        # No file says which. Where both fit alike, the unit of the document before wins.
        readings = {}
        for in_bytes in (self._in_bytes, not self._in_bytes):
            layout = _layout(record, origin, in_bytes)
            readings[in_bytes] = layout, list(_mentions(nodes, layout, origin))
            if layout.text.isascii():
                break
        in_bytes = min(readings, key=lambda unit: _misfit(readings[unit], origin))
        if self._has_chosen and in_bytes != self._in_bytes:
            units = ("characters", "UTF-8 bytes")
            origin.warn(
                f"offsets count {units[in_bytes]} here, and so do new ones; "
                f"in earlier documents they were taken for {units[not in_bytes]}"
            )
        self._in_bytes, self._has_chosen = in_bytes, self._has_chosen or len(readings) > 1
        layout, mentions = readings[self._in_bytes]
        has_extras = _has_extras(nodes, origin) or has_own_keys(record)
        kept = _Kept(collection, record, layout)
        origin = origin._replace(format="bioc", kept=kept, has_extras=has_extras)
        return annotated(as_text(record.get("id")).strip(), layout.text, mentions, origin)


def has_own_keys(record: Node) -> bool:
    """Whether a JSON document holds more than BioC defines, as PubTator3's do."""
    return any(value for key, value in record.items() if key not in _DOCUMENT_KEYS)


def to_record(document: Document) -> tuple[Node, Node]:
    """The collection's own fields, and the document with all that it held and its new entities."""
    kept, new = kept_and_new(document, "bioc")
    if not kept:
        passage = {"offset": 0, "text": document.text}
        size = len(document.text)
        layout = _Layout(document.text, [_Piece(0, size, passage, 0)], range(size + 1), (0, 0))
        kept = _Kept({}, {"id": document.id, "passages": [passage]}, layout)
    collection, record, layout = kept
    nodes = _nodes(record, Origin(document.id))
    taken = {str(each.get("id")) for node in nodes for each in _notes(node)}
    free_ids = (f"T{number}" for number in itertools.count(1) if f"T{number}" not in taken)
    starts = [piece.start for piece in layout.pieces]
    added: defaultdict[int, list[Node]] = defaultdict(list)
    for entity, entity_id in zip(new, free_ids, strict=False):
        holder, shift = record, 0
        index = bisect.bisect_right(starts, entity.start) - 1
        if index >= 0 and entity.end <= layout.pieces[index].end:
            _, _, holder, shift = layout.pieces[index]
        added[id(holder)].append(_annotation(entity, entity_id, layout, shift))
    return collection, _completed(record, added, ("passages", "sentences")) | {"id": document.id}


def _notes(node: Node) -> list[Node]:
    return (node.get("annotations") or []) + (node.get("relations") or [])


def _nodes(record: Node, origin: Origin) -> Iterator[Node]:
    """The document, and its passages and sentences in order."""
    passages = field(record, "passages", list, origin)
    yield record
    for passage in passages:
        sentences = field(passage, "sentences", list, origin, [])
        for node in (passage, *sentences):
            misplaced = ("documents", "passages", *(() if node is passage else ("sentences",)))
            if key := next((key for key in misplaced if field(node, key, list, origin, [])), ""):
                raise origin.error(f'a passage or sentence holds "{key}"; mend the brackets')
            yield node


def _layout(record: Node, origin: Origin, in_bytes: bool) -> _Layout:
    """Put each text at its stated offset, and fill the gaps with white space."""
    measure = _byte_length if in_bytes else len
    placed = [(field(node, "offset", int, origin), node) for node in _text_holders(record, origin)]
    parts, pieces = [], []
    position = offset = overlaps = wide_gaps = blanks = 0
    for stated, node in sorted(placed, key=lambda each: each[0]):
        gap = stated - offset
        overlaps += gap < 0
        wide_gaps += gap > 1
        gap = gap if gap >= 0 else 1
        # Byte offsets that are read as characters leave up to three blanks a character.
        if (blanks := blanks + gap) > _MAX_GAPS + 3 * (position - blanks + gap):
            raise origin.error(
                f"the offsets leave gaps of over {_MAX_GAPS:,} characters in all; correct them"
            )
        parts += [PARAGRAPH_BREAK.ljust(gap) if gap > 1 else " " * gap, node["text"]]
        start, position = position + gap, position + gap + len(node["text"])
        pieces.append(_Piece(start, position, node, offset + gap - stated))
        offset += gap + measure(node["text"])
    text = "".join(parts)
    offsets: Sequence[int] = range(len(text) + 1)
    if in_bytes:
        # A character starts at each byte that does not continue one.
        opens = (text + " ").encode(errors="replace").translate(_OPENS_CHARACTER)
        offsets = array("q", itertools.compress(itertools.count(), opens))
    return _Layout(text, pieces, offsets, (overlaps, wide_gaps))


def _byte_length(text: str) -> int:
    return len(text.encode(errors="replace"))


def _text_holders(record: Node, origin: Origin) -> Iterator[Node]:
    """Each passage that has its own text, and the sentences of the others."""
    for passage in record["passages"]:
        has_text = field(passage, "text", str, origin, "").strip()
        nodes = [passage] if has_text else passage.get("sentences") or [passage]
        yield from (node for node in nodes if field(node, "text", str, origin, ""))


def _mentions(nodes: list[Node], layout: _Layout, origin: Origin) -> Iterator[Mention]:
    shifts = {id(piece.node): piece.shift for piece in layout.pieces}
    for node in nodes:
        for annotation in field(node, "annotations", list, origin, []):
            fragments = []
            for location in field(annotation, "locations", list, origin, []):
                start = field(location, "offset", int, origin) + shifts.get(id(node), 0)
                end = start + field(location, "length", int, origin)
                fragments.append((_position(layout, start), _position(layout, end)))
            infons = field(annotation, "infons", dict, origin, {})
            label = as_text(infons.get("type")).strip()
            text = field(annotation, "text", str, origin, "") or None
            yield Mention(fragments, label, text, origin.line, probability(infons.get("score")))


def _position(layout: _Layout, offset: int) -> int:
    inside = 0 <= offset <= layout.offsets[-1]
    return bisect.bisect_left(layout.offsets, offset) if inside else offset


def _misfit(reading: tuple[_Layout, list[Mention]], origin: Origin) -> tuple[int, ...]:
    layout, mentions = reading
    return fitting(mentions, layout.text, origin).count(False), *layout.oddities


def _has_extras(nodes: list[Node], origin: Origin) -> bool:
    """Also checks the parts that only the writers use."""
    found = False
    for node in nodes:
        field(node, "offset", int, origin, 0)
        found |= bool(field(node, "infons", dict, origin, {}).keys() - {"type"})
        for relation in field(node, "relations", list, origin, []):
            for member in field(relation, "nodes", list, origin, []):
                field(member, "role", str, origin, "")
            found = True
        for note in _notes(node):
            found |= bool(field(note, "infons", dict, origin, {}).keys() - {"type", "score"})
    return found


def _annotation(entity: Entity, entity_id: str, layout: _Layout, shift: int) -> Node:
    offsets = layout.offsets
    score = {} if entity.score is None else {"score": str(entity.score)}
    return {
        "id": entity_id,
        "infons": {"type": entity.label} | score,
        "text": " ".join(layout.text[start:end] for start, end in entity.pieces),
        "locations": [
            {"offset": offsets[start] - shift, "length": offsets[end] - offsets[start]}
            for start, end in entity.pieces
        ],
    }


def _completed(node: Node, added: dict[int, list[Node]], levels: tuple[str, ...]) -> Node:
    """A copy with the new annotations, and with every key that strict readers expect."""
    copy = node | {
        "infons": node.get("infons") or {},
        "annotations": (node.get("annotations") or []) + added.get(id(node), []),
        "relations": node.get("relations") or [],
    }
    if levels:
        children = node.get(levels[0]) or []
        copy[levels[0]] = [_completed(child, added, levels[1:]) for child in children]
    return copy
