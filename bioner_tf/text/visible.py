"""A document's text as the model reads it, for the stages that run without TensorFlow."""

import bisect
import re

from bioner_tf.core.documents import Document, Offsets
from bioner_tf.core.markup_syntax import find_markup, plain_text

# No-break and thin spaces, which journals put inside names such as "type 2 diabetes".
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")


class VisibleText:
    """The text without its HTML, as `markup.py` gives it in the graph, and offsets between the two.

    Each no-break or thin space is an ordinary one here.

    Args:
        document: one that has its own tokens keeps its HTML, as it does for the model.
    """

    __slots__ = ("_borders", "_has_markup", "_originals", "_places", "text")

    def __init__(self, document: Document) -> None:
        text = document.text
        # Where each piece starts in either text. Even pieces are plain text, odd ones are markup.
        self._originals, self._places = [0], [0]
        for start, end, meant in find_markup(text) if document.sentences is None else ():
            place = self._place(start)
            self._originals += start, end
            self._places += place, place + len(meant)
        self._has_markup = len(self._places) > 1
        text = plain_text(text) if self._has_markup else text
        self.text = text if text.isascii() else _ODD_SPACE.sub(" ", text)
        borders = [at for passage in document.passages for at in (passage.start, passage.end)]
        self._borders = sorted(map(self._place, borders) if self._has_markup else borders)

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
        if not self._has_markup:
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
