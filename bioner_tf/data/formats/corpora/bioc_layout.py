"""Where the passages of a BioC document lie in its text. Offsets count characters or bytes."""

import bisect
import itertools
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document, Passage
from bioner_tf.data.formats.common.json_values import as_text, field
from bioner_tf.data.formats.common.records import PARAGRAPH_BREAK, Origin

# A collection, document, passage, sentence, annotation or relation, as BioC JSON has it.
type Node = dict[str, Any]

# Gaps become white space, so a wrong offset must not turn a small file into a huge text.
_MAX_GAPS = 1_000_000
_OPENS_CHARACTER = bytes(not 0x80 <= byte < 0xC0 for byte in range(256))


class Piece(NamedTuple):
    """A passage or sentence with text.

    Args:
        place: where it lies in the document's text.
        node: the passage or sentence.
        shift: how far it lies past its stated offset, as when two pieces claim the same place.
    """

    place: Passage
    node: Node
    shift: int = 0


class Layout(NamedTuple):
    """One reading of a document's offsets.

    Args:
        text: the pieces' texts, with white space in the gaps.
        pieces: in order.
        offsets: the offset of each character and of the end, in the file's unit.
        oddities: how many overlaps there are, and how many gaps of more than one position.
    """

    text: str
    pieces: list[Piece]
    offsets: Sequence[int]
    oddities: tuple[int, int] = (0, 0)

    def position(self, offset: int) -> int:
        """The character at one of the file's offsets."""
        inside = 0 <= offset <= self.offsets[-1]
        return bisect.bisect_left(self.offsets, offset) if inside else offset

    def piece_around(self, start: int, end: int) -> Piece | None:
        """The piece that holds the whole of a stretch of the text, if one does."""
        index = bisect.bisect_right(self.pieces, start, key=lambda piece: piece.place.start) - 1
        return self.pieces[index] if index >= 0 and end <= self.pieces[index].place.end else None


def read_layout(record: Node, origin: Origin, in_bytes: bool) -> Layout:
    """Put each text at its stated offset, and fill the gaps with white space.

    Args:
        record: the document.
        origin: where it stands, for errors.
        in_bytes: whether to take offsets for UTF-8 bytes.
    """
    measure = _byte_length if in_bytes else len
    holders = _text_holders(record, origin)
    placed = [(field(node, "offset", int, origin), node, kind) for node, kind in holders]
    parts, pieces = [], []
    position = offset = overlaps = wide_gaps = blanks = 0
    for stated, node, kind in sorted(placed, key=lambda each: each[0]):
        gap = stated - offset
        overlaps += gap < 0
        wide_gaps += gap > 1
        gap = gap if gap >= 0 else 1
        # Byte offsets that are read as characters leave up to three blanks a character.
        if (blanks := blanks + gap) > _MAX_GAPS + 3 * (position - blanks + gap):
            raise origin.error(
                f"the offsets leave gaps of over {_MAX_GAPS:,} characters in all; correct them"
            )
        parts += [_filling(gap), node["text"]]
        start, position = position + gap, position + gap + len(node["text"])
        pieces.append(Piece(Passage(start, position, kind), node, offset + gap - stated))
        offset += gap + measure(node["text"])
    text = "".join(parts)
    offsets: Sequence[int] = range(len(text) + 1)
    if in_bytes:
        # A character starts at each byte that does not continue one.
        opens = (text + " ").encode(errors="replace").translate(_OPENS_CHARACTER)
        offsets = array("q", itertools.compress(itertools.count(), opens))
    return Layout(text, pieces, offsets, (overlaps, wide_gaps))


def new_layout(document: Document) -> Layout:
    """Passages for a document from another format, which read back as exactly its text."""
    text = document.text
    places = list(document.passages) or [Passage(0, len(text))]
    starts = [0, *(place.start for place in places[1:])]
    pieces = []
    for place, start, limit in zip(places, starts, [*starts[1:], len(text)], strict=True):
        # Readers fill a gap in their own way, and may take a wide one for a sign of byte offsets.
        # Any gap that would not read back goes into the passage before it.
        gap = text[place.end : limit]
        is_safe = limit < len(text) and gap == _filling(len(gap)) and (gap == " " or text.isascii())
        end = place.end if is_safe else limit
        infons = {"type": place.kind} if place.kind else {}
        node = {"offset": start, "infons": infons, "text": text[start:end]}
        pieces.append(Piece(Passage(start, end, place.kind), node))
    return Layout(text, pieces, range(len(text) + 1))


def _filling(gap: int) -> str:
    return PARAGRAPH_BREAK.ljust(gap) if gap > 1 else " " * gap


def _byte_length(text: str) -> int:
    return len(text.encode(errors="replace"))


def _text_holders(record: Node, origin: Origin) -> Iterator[tuple[Node, str]]:
    """Each passage that has its own text, and the others' sentences, with the passage's type."""
    for passage in record["passages"]:
        kind = as_text(field(passage, "infons", dict, origin, {}).get("type"))
        has_text = field(passage, "text", str, origin, "").strip()
        nodes = [passage] if has_text else passage.get("sentences") or [passage]
        yield from ((node, kind) for node in nodes if field(node, "text", str, origin, ""))
