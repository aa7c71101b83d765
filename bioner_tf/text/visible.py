"""A document's text as the model reads it, for the stages that run without TensorFlow."""

import bisect
import re
import sys

from bioner_tf.core.documents import Document, Offsets
from bioner_tf.text.markup_syntax import BLOCK_TAG, LONGEST_MARKUP, MARKUP, NAMED, SIGN_OF_MARKUP

_SIGN = re.compile(SIGN_OF_MARKUP)
_MARKUP = re.compile(MARKUP, re.ASCII)
_BLOCK_TAG = re.compile(BLOCK_TAG, re.ASCII)


class VisibleText:
    """The text without its HTML, as `markup.py` gives it in the graph, and the ways between them.

    Args:
        document: one that has its own tokens is taken as it is, as the model takes it.
    """

    __slots__ = ("_borders", "_originals", "_places", "has_markup", "text")

    def __init__(self, document: Document) -> None:
        self.text = text = document.text
        # Both texts in pieces, which are in turn the same in both, and markup: where each starts.
        self._originals, self._places = [0], [0]
        if document.sentences is None and ("<" in text or "&" in text):
            self._remove_markup()
        self.has_markup = len(self._places) > 1
        borders = [at for passage in document.passages for at in (passage.start, passage.end)]
        self._borders = sorted(map(self._place, borders) if self.has_markup else borders)

    def span(self, start: int, end: int) -> Offsets:
        """Where a stretch of the document lies in `text`.

        Args:
            start: the offset of its first character.
            end: the offset after its last.
        """
        return self._place(start), self._place(end)

    def _place(self, offset: int) -> int:
        piece = bisect.bisect(self._originals, offset) - 1
        return self._places[piece] + (0 if piece % 2 else offset - self._originals[piece])

    def original(self, start: int, end: int) -> Offsets:
        """Where a stretch of `text` lies in the document, without the tags at its two ends.

        Args:
            start: the offset of its first character.
            end: the offset after its last.
        """
        if not self.has_markup:
            return start, end
        places, originals = self._places, self._originals
        first, last = bisect.bisect(places, start) - 1, bisect.bisect(places, end - 1) - 1
        return (
            originals[first] + start - places[first],
            originals[last + 1] if last % 2 else originals[last] + end - places[last],
        )

    def passage(self, place: int) -> Offsets:
        """The passage around a character of `text`, or the stretch between two passages.

        Args:
            place: the character's offset.
        """
        borders = self._borders
        after = bisect.bisect(borders, place)
        start = borders[after - 1] if after else 0
        return start, borders[after] if after < len(borders) else len(self.text)

    def _remove_markup(self) -> None:
        text, done = self.text, 0
        pieces: list[str] = []
        for sign in _SIGN.finditer(text):
            start = sign.start()
            if markup := _MARKUP.match(text, start, start + LONGEST_MARKUP):
                meant = _meant(markup[0])
                place = self._places[-1] + start - done
                pieces += text[done:start], meant
                done = markup.end()
                self._originals += start, done
                self._places += place, place + len(meant)
        if pieces:
            self.text = "".join(pieces) + text[done:]


def _meant(markup: str) -> str:
    if markup[0] == "<":
        return "\n\n" if _BLOCK_TAG.match(markup) else ""
    if markup in NAMED:
        return chr(NAMED[markup])
    point = int(markup[3:-1], 16) if markup[2] in "xX" else int(markup[2:-1])
    return chr(point) if point <= sys.maxunicode else "\N{REPLACEMENT CHARACTER}"
