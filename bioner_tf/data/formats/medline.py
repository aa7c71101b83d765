"""MEDLINE text, as PubMed and PMC export it: fields such as `PMID- `, `TI  - ` and `AB  - `."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.records import Origin, Record, attempt, join_paragraphs
from bioner_tf.data.formats.streams import NumberedLine, line_groups

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3})[ \t]*-(?:\s(.*)|$)")
_CONTINUATION = " " * 6
_ID_FIELDS = ("PMID", "PMC")


def resembles(lines: list[str]) -> bool:
    fields = [found[1] for line in lines[:3] if (found := _FIELD.match(line))]
    return len(fields) > 1 and not set(fields).isdisjoint(_ID_FIELDS)


def read(stream: IO[bytes], name: str) -> Iterator[Record]:
    for lines in line_groups(stream, name, _opens_record):
        yield attempt(_document, lines, name)


def _opens_record(previous: str, line: str) -> bool:
    if previous.strip() or not _FIELD.match(line):
        return False
    return not previous.startswith(_CONTINUATION) or line.startswith("PMID")


def _document(lines: list[NumberedLine], name: str) -> Document:
    fields: defaultdict[str, list[str]] = defaultdict(list)
    tag = None
    for number, line in lines:
        if found := _FIELD.match(line):
            tag, line = found[1], found[2] or ""
            if tag == ("PMID" if "PMID" in fields else "PMC") and tag in fields:
                raise Origin(name, number).error(f"a second {tag}; put an empty line before it")
        elif tag is None or not line[0].isspace():
            raise Origin(name, number).error(
                'not a MEDLINE field, such as "TI  - title"; indent a line that continues one'
            )
        fields[tag].append(line.strip())
    values = {tag: " ".join(filter(None, parts)) for tag, parts in fields.items()}
    origin = Origin(name, lines[0][0])
    if not (document_id := values.get("PMID") or values.get("PMC")):
        raise origin.error("this record has no PMID or PMC field; export it in PubMed format")
    text = join_paragraphs([values.get("TI") or values.get("BTI", ""), values.get("AB", "")])
    return Document(document_id, text, source=origin)
