"""Which publication a document is: its PMID, its year, and what tells a second copy of it."""

import hashlib
import re
from typing import Any

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.literature.references import year_in
from bioner_tf.reports.quotes import Source

_YEAR_FIELDS = ("year", "publicationyear", "pubyear", "py")
_PMID = re.compile(r"[1-9][0-9]{0,8}")
# Smaller ids are more often the numbers of rows.
_SMALLEST_ID_AS_PMID = 10_000
_NO_LETTERS = re.compile(r"[\W_]+")
_OPENING_LETTERS = 40
# Different papers share a short text, such as "Editorial.", but not an abstract.
_SHORTEST_OWN_TEXT = 200


def source_of(document: Document, position: int) -> Source:
    """What a summary says of a document beside its sentences.

    Args:
        document: its metadata may have `pmid` and `year`, in any case.
        position: how many documents have been read, with this one. Documents without ids are
            numbered from 1, so a number up to this is not taken for a PMID.
    """
    fields: dict[str, Any] = {_letters(name): value for name, value in document.metadata.items()}
    year = next(filter(None, (year_in(fields[n]) for n in _YEAR_FIELDS if n in fields)), None)
    if _PMID.fullmatch(stated := str(fields.get("pmid"))):
        return Source(document.id, stated, year)
    is_pmid = _PMID.fullmatch(document.id) and int(document.id) > max(
        position, _SMALLEST_ID_AS_PMID
    )
    return Source(document.id, document.id if is_pmid else None, year)


def fingerprints(document: Document) -> tuple[int, int]:
    """Two numbers. Documents that share either one are the same document.

    The first stands for the id with the opening words, since a citation may be revised, and two
    files may each number their documents from 1. The second stands for the text.

    Args:
        document: any.
    """
    opening = _letters(document.text[: 5 * _OPENING_LETTERS])[:_OPENING_LETTERS]
    named = _digest(f"{document.id}\0{opening}")
    text = "".join(document.text.split())
    return named, _digest(text) if len(text) >= _SHORTEST_OWN_TEXT else named


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text).lower()


def _digest(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
