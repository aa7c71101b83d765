"""MEDLINE text, as PubMed and PMC export it: fields such as `PMID- `, `TI  - ` and `AB  - `."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt
from bioner_tf.data.formats.common.streams import NumberedLine, line_groups
from bioner_tf.data.formats.literature.references import sectioned, year_in

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3})[ \t]*-(?:\s(.*)|$)")
_CONTINUATION = " " * 6
_ID_FIELDS = ("PMID", "PMC")
_DOI_MARK = " [doi]"
# What PubMed puts in the place of another abstract that it may not show.
NO_ABSTRACT = "Abstract available from the publisher."


def resembles(lines: list[str]) -> bool:
    """Whether a file's first lines that are not blank open a MEDLINE record."""
    fields = [found[1] for line in lines[:3] if (found := _FIELD.match(line))]
    return len(fields) > 1 and not set(fields).isdisjoint(_ID_FIELDS)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each record's title and abstracts in English, or a fault.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: none applies to this format.
    """
    for lines in line_groups(stream, name, _opens_record, closes_record=lambda last: not last):
        yield attempt(_document, lines, name)


def _opens_record(previous: str, line: str) -> bool:
    if previous.strip() or not _FIELD.match(line):
        return False
    return not previous.startswith(_CONTINUATION) or line.startswith("PMID")


def _document(lines: list[NumberedLine], name: str) -> Document:
    fields, origin = _fields(lines, name), Origin(name, lines[0][0])
    if not (ids := fields["PMID"] or fields["PMC"] or fields["OID"]):  # OID is ERIC's.
        raise origin.error("this record has no PMID or PMC field; export it in PubMed format")
    others = zip(
        fields["OAB"], itertools.chain(fields["OABL"], itertools.repeat("eng")), strict=False
    )
    abstracts = [" ".join(fields["AB"])]
    abstracts += [
        text for text, language in others if language == "eng" and NO_ABSTRACT not in text
    ]
    parts = [("title", " ".join(fields["TI"] or fields["BTI"]))]
    parts += [("abstract", text) for text in abstracts]
    dois = (each for each in fields["AID"] + fields["LID"] if each.endswith(_DOI_MARK))
    metadata = {
        "year": year_in(fields["DP"]),
        "journal": " ".join(fields["JT"] or fields["TA"]),
        "doi": next(dois, "").removesuffix(_DOI_MARK),
        # In "*Neoplasms/genetics" the star marks a major topic, and qualifiers follow the heading.
        "mesh": [heading.lstrip("*").partition("/")[0] for heading in fields["MH"]],
    }
    return sectioned(ids[0], parts, metadata, origin)


def _fields(lines: list[NumberedLine], name: str) -> defaultdict[str, list[str]]:
    """Each tag's values, with their continuation lines joined."""
    parts: defaultdict[str, list[list[str]]] = defaultdict(list)
    tag = None
    for number, line in lines:
        if found := _FIELD.match(line):
            tag, line = found[1], found[2] or ""
            if tag == ("PMID" if "PMID" in parts else "PMC") and tag in parts:
                raise Origin(name, number).error(f"a second {tag}; put an empty line before it")
            parts[tag].append([])
        elif tag is None or not line[0].isspace():
            raise Origin(name, number).error(
                'not a MEDLINE field, such as "TI  - title"; indent a line that continues one'
            )
        if line := line.strip():
            parts[tag][-1].append(line)
    values = {tag: [" ".join(each) for each in own if each] for tag, own in parts.items()}
    return defaultdict(list, values)
