"""Where an entity that the model did not propose may start and end."""

import functools
import unicodedata

from bioner_tf.core.documents import Document
from bioner_tf.text.visible import VisibleText


class Borders:
    """A document's visible text, with its passages and tokens.

    Args:
        document: without `sentences`, a token is a run of letters and digits or one other sign.
    """

    def __init__(self, document: Document) -> None:
        self.visible = VisibleText(document)
        self.text = self.visible.text
        self._sentences = document.sentences

    def allow(self, start: int, end: int) -> bool:
        """Whether a stretch of `text` is whole tokens of one passage, and of one given sentence.

        Args:
            start: the offset of its first character.
            end: the offset after its last.
        """
        if self._sentences is None:
            if self._is_inside_token(start) or self._is_inside_token(end):
                return False
        elif self._sentence_by_start.get(start, -1) != self._sentence_by_end.get(end):
            return False
        return start < end <= self.visible.passage(start)[1]

    def _is_inside_token(self, at: int) -> bool:
        if not 0 < at < len(self.text):
            return False
        before, after = self.text[at - 1], self.text[at]
        if before.isascii() and after.isascii():
            return before.isalnum() and after.isalnum()
        return _clings(after) or (after.isalnum() and (before.isalnum() or _clings(before)))

    @functools.cached_property
    def _sentence_by_start(self) -> dict[int, int]:
        return {start: n for n, tokens in enumerate(self._sentences or ()) for start, _ in tokens}

    @functools.cached_property
    def _sentence_by_end(self) -> dict[int, int]:
        return {end: n for n, tokens in enumerate(self._sentences or ()) for _, end in tokens}


def _clings(character: str) -> bool:
    """Whether it belongs to the character before it, as an accent or a soft hyphen does."""
    category = unicodedata.category(character)
    return category[0] == "M" or (category == "Cf" and character != "\N{ZERO WIDTH SPACE}")
