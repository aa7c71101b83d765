"""PubMed's "Abstract (text)": numbered records of paragraphs, wrapped at 80 characters.

The paragraphs have no tags, but a fixed order: citation, title, authors, notes such as "Author
information:", the abstract, its copyright and translations, and last the identifiers.
"""

import itertools
import re
from collections.abc import Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt
from bioner_tf.data.formats.common.streams import NumberedLine, line_groups
from bioner_tf.data.formats.literature.references import sectioned, year_in

_NUMBER = re.compile(r"(\d{1,9})\. ")
_CITATION = re.compile(r"(?:\d+\. )?(?P<journal>[^\n]{2,200}?)\. (?P<year>[12]\d{3})\b[ ;.:]")
_NUMBERED_CITATION = re.compile(r"\d+\. [^.]{1,200}\. [12]\d{3}(?: [A-Z][\w -]{2,12})?[;:]")
_IDENTIFIER = re.compile(r"(DOI|PMCID|PMID): *(\S+)")
_PMID_LINE = re.compile(r"PMID: *\d+ *(\[.*\] *)?$")
_RETRACTED = re.compile(r"(\d+\. )?RETRACTED ARTICLE$")
_LANGUAGE = re.compile(r"\[Article in ")
_NOTE = re.compile(
    r"Author information:|Collaborators:|In: |Publisher:|Conflict of interest statement:"
    # Links to other papers: "Comment in", "Erratum for", and each paper indented on its own line.
    r"|[A-Z][a-z]+[A-Za-z ]{0,40} (?:in|on|of|for|from) *\n {2,}"
)
_COPYRIGHT = re.compile(r"©|\(c\) |Copyright|Published by |This article is protected by copyright")
_LONGEST_COPYRIGHT = 300
_LABEL = re.compile(r"[A-Z][A-Z &/,()-]{2,60}: ")


def resembles(text: str) -> bool:
    """Whether text opens with a citation in a paragraph of its own, and has a line for a PMID."""
    first, _, rest = text.partition("\n\n")
    is_cited = _NUMBER.match(first) or _CITATION.match(first)
    return bool(is_cited and len(first) < 500 and any(map(_PMID_LINE.match, rest.splitlines())))


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each record's title and abstract, or a fault.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: none applies to this format.
    """
    borders = _Borders()
    for lines in line_groups(stream, name, borders.opens_record, lambda _: borders.has_pmid):
        yield attempt(_document, lines, Origin(name, lines[0][0]))


class _Borders:
    """Tells the number of a record from that of a paragraph in an abstract."""

    def __init__(self) -> None:
        self.has_pmid = False
        self._next_record: int | None = 2

    def opens_record(self, previous: str, line: str) -> bool:
        found = _NUMBER.match(line)
        self.has_pmid |= bool(_PMID_LINE.match(line))
        if not found:
            return False
        number, opens_paragraph = int(found[1]), not previous.strip()
        # A record that was cut off has no PMID line, and must not swallow the next.
        if _NUMBERED_CITATION.match(line) and (opens_paragraph or number == self._next_record):
            opens = True
        else:
            opens = opens_paragraph and (self.has_pmid or number == self._next_record)
        if opens:
            self.has_pmid, self._next_record = False, number + 1
        elif number == 1:  # The abstract counts its own paragraphs.
            self._next_record = None
        return opens


def _document(lines: list[NumberedLine], origin: Origin) -> Document:
    paragraphs = [each for each in _paragraphs(lines) if not _RETRACTED.match(each)]
    ends = [i for i, each in enumerate(paragraphs) if any(map(_PMID_LINE.match, each.split("\n")))]
    # Where a record breaks off within a line, only its repeated parts show that it is two.
    affiliations = sum(each.startswith("Author information:") for each in paragraphs)
    if len(ends) != 1 or ends[0] < 2 or affiliations > 1:
        raise origin.error(
            "this record needs a citation, a title and one PMID line, with blank lines between "
            "them; save it from PubMed again, best in the format PubMed"
        )
    citation, title, *rest = paragraphs[: ends[0]]
    identifiers = dict(_IDENTIFIER.findall(paragraphs[ends[0]]))
    rest = [each for each in rest if not _LANGUAGE.match(each)]
    source = _CITATION.match(_unwrapped(citation))
    if not year_in(citation) or any(each.startswith("In: ") for each in rest):
        title, rest = _NUMBER.sub("", citation, count=1), [title, *rest]  # A book has no citation.
    texts = [each for each in rest[1:] if not _NOTE.match(each)]  # The first lists the authors.
    abstracts = dict.fromkeys(each for at, each in enumerate(texts) if _is_abstract(each, at))
    parts = [("title", _unwrapped(title))]
    parts += [("abstract", section) for text in abstracts for section in _sections(text)]
    metadata = {
        "year": source and int(source["year"]),
        "journal": source and source["journal"],
        "doi": identifiers.get("DOI"),
        "copyright": " ".join(_unwrapped(each) for each in texts if each not in abstracts),
    }
    return sectioned(identifiers["PMID"], parts, metadata, origin)


def _is_abstract(paragraph: str, index: int) -> bool:
    """After the first, a short paragraph is the copyright, which may be just a publisher's name."""
    if not index:
        return not _COPYRIGHT.match(paragraph)
    is_long = len(paragraph) > _LONGEST_COPYRIGHT or bool(_LABEL.match(paragraph))
    return is_long and not _COPYRIGHT.search(paragraph[:_LONGEST_COPYRIGHT])


def _paragraphs(lines: list[NumberedLine]) -> Iterator[str]:
    # Blank lines are gone, so line number minus position is the same throughout a paragraph.
    for _, own in itertools.groupby(enumerate(lines), lambda each: each[1][0] - each[0]):
        yield "\n".join(line.rstrip() for _, (_, line) in own)


def _sections(abstract: str) -> list[str]:
    starts = re.split(rf"(?<=[.?!)])\n(?={_LABEL.pattern})", abstract)
    return list(map(_unwrapped, starts))


def _unwrapped(paragraph: str) -> str:
    return " ".join(paragraph.split("\n"))
