"""Which publication a document is: its PMID, DOI and year, and what tells a second copy."""

import hashlib
import re
from typing import Any
from urllib.parse import unquote

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.fields import PMID_NAMES, WRITTEN_PMID, plain_name
from bioner_tf.data.formats.literature.references import year_in
from bioner_tf.reports.quotes import Source

_YEAR_FIELDS = ("year", "publicationyear", "pubyear", "py")
_PMID = re.compile(r"[1-9][0-9]{0,8}")
_DOI_FIELDS = ("doi", "di")
_DOI = re.compile(r"\b10\.[0-9]{4,9}/\S{1,200}")
# An id nearer to its document's position is more often a row's number. It runs ahead of the
# position where earlier rows were refused or filtered out.
_LEAD_OF_A_PMID = 10_000
_OPENING_LETTERS = 40
# Different papers share a short text, such as "Editorial.", but not an abstract.
_SHORTEST_OWN_TEXT = 200


def source_of(document: Document, position: int) -> Source:
    """What a summary says of a document beside its sentences.

    Args:
        document: its metadata may have a PMID, a DOI and a year, under a database's usual names.
        position: how many documents have been read, with this one. Documents without ids are
            numbered from 1, so a number near this is not taken for a PMID.
    """
    fields = {plain_name(name): value for name, value in document.metadata.items()}
    year = next(filter(None, (year_in(fields[n]) for n in _YEAR_FIELDS if n in fields)), None)
    return Source(document.id, _pmid(document.id, fields, position), year, _doi(fields))


def fingerprints(document: Document, source: Source) -> tuple[int, int, int]:
    """Three numbers. Documents that share any one are the same document.

    They stand for the PMID or id, for the DOI, and for the text. The first two include the opening
    words, since two files may use one id, and a meeting's abstracts may share a DOI.

    Args:
        document: any.
        source: its `source_of`.
    """
    opening = plain_name(document.text[: 5 * _OPENING_LETTERS])[:_OPENING_LETTERS]
    text = "".join(document.text.split())
    # Each file without ids has a row 7, and many titles open with "A randomised, double-blind".
    is_row_number = document.id.isdecimal() and not source.pmid
    by_id = _digest(f"{source.pmid or document.id}\0{text if is_row_number else opening}")
    by_doi = _digest(f"{source.doi.lower()}\0{opening}") if source.doi else by_id
    return by_id, by_doi, _digest(text) if len(text) >= _SHORTEST_OWN_TEXT else by_id


def _pmid(id: str, fields: dict[str, Any], position: int) -> str | None:
    for name in PMID_NAMES:
        stated = WRITTEN_PMID.fullmatch(str(fields.get(name)).strip())
        if stated and _PMID.fullmatch(stated[1]):
            return stated[1]
    return id if _PMID.fullmatch(id) and int(id) > position + _LEAD_OF_A_PMID else None


def _doi(fields: dict[str, Any]) -> str | None:
    values = (value for name in _DOI_FIELDS if isinstance(value := fields.get(name), str))
    written = (_DOI.search(unquote(value)) for value in values)
    return next((found[0] for found in written if found), None)


def _digest(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
