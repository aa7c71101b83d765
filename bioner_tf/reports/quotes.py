"""The sentences that serve as evidence. They wait in a file, and the database holds their places.

So the database sorts and groups short rows, and only the sentences that are shown are read again.
"""

import bisect
import marshal
import os
from typing import IO, NamedTuple

from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.documents import Document, Offsets
from bioner_tf.reports.sentences import LONGEST_SENTENCE

# A relation's evidence may run over several sentences.
_LONGEST_QUOTE = 2 * LONGEST_SENTENCE
# Scores are kept in thousandths, since sums of whole numbers do not depend on their order.
CERTAIN = 1_000
_PLACE_BITS, _DOUBT_BITS = 48, 10
_LENGTH_BYTES = 4


class Source(NamedTuple):
    """The document that a sentence is from.

    Args:
        id: its id.
        pmid: its PMID, if it has one.
        year: the year of its publication, if it is known.
        doi: its DOI, if it has one.
    """

    id: str
    pmid: str | None
    year: int | None
    doi: str | None


class Quote(NamedTuple):
    """A sentence as evidence for one finding.

    Args:
        place: where it is kept, which tells it from other sentences.
        source: its document.
        text: empty for a relation that its document states in no one place.
        marks: the start, the end and the concept of each mention in it.
        score: the finding's in this sentence, in thousandths. A person's annotation has none.
    """

    place: int
    source: Source
    text: str
    marks: list[tuple[int, int, str]]
    score: int | None


def rank(place: int, score: int | None, is_blank: bool, leads: bool) -> int:
    """One number that leads back to a quote, and is smaller for better evidence.

    Each document's best sentence comes before any document's second. Then sentences come before
    blanks, higher scores before lower ones, and earlier sentences before later ones.

    Args:
        place: from `Quotes.add`.
        score: in thousandths, if there is one.
        is_blank: whether there is no sentence to show.
        leads: whether it is the best in its document.
    """
    doubt = 0 if score is None else CERTAIN + 1 - score
    return ((2 * (not leads) + is_blank) << _DOUBT_BITS | doubt) << _PLACE_BITS | place


class Quotes:
    """A store of sentences. Add all of them, and flush the file, before reading any.

    Args:
        file: an empty temporary file of this process's own.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0

    def add(self, document: Document, source: Source, offsets: Offsets) -> int:
        """Keep a stretch of a document with its mentions, and return its place.

        Args:
            document: with its entities in order of their start.
            source: what to say of the document.
            offsets: the stretch. A very long one is cut short, and ends in "…".
        """
        start, end = offsets
        is_cut = end - start > _LONGEST_QUOTE
        end = min(end, start + _LONGEST_QUOTE)
        text = document.text[start:end].rstrip() + "…" * is_cut
        first, last = (
            bisect.bisect_left(document.entities, at, key=lambda entity: entity.start)
            for at in (start, end)
        )
        marks = [
            (entity.start - start, min(entity.end, end) - start, key)
            for entity in document.entities[first:last]
            for key in concept_keys(entity)
        ]
        place = self._size
        record = marshal.dumps((tuple(source), text, marks))
        self._size += self._file.write(len(record).to_bytes(_LENGTH_BYTES) + record)
        return place

    def read(self, rank: int) -> Quote:
        """The quote that a rank leads to.

        Args:
            rank: from the function of that name.
        """
        rest, place = divmod(rank, 1 << _PLACE_BITS)
        doubt = rest % (1 << _DOUBT_BITS)
        # The file's own `read` would fill a whole buffer for each sentence.
        descriptor = self._file.fileno()
        length = int.from_bytes(os.pread(descriptor, _LENGTH_BYTES, place))
        source, text, marks = marshal.loads(os.pread(descriptor, length, place + _LENGTH_BYTES))
        return Quote(place, Source(*source), text, marks, CERTAIN + 1 - doubt if doubt else None)
