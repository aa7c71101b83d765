"""PubTator: `ID|t|title`, `ID|a|abstract`, then a line for each mention and relation."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.records import (
    Mention,
    Origin,
    Record,
    annotated,
    attempt,
    best_reading,
    kept_and_new,
    one_line,
    require_utf8,
    warn_unwritten,
)
from bioner_tf.data.formats.streams import NumberedLine, line_groups

_TITLE = re.compile(r"([^|\t]+)\|t\|(.*)", re.I)
_ABSTRACT = re.compile(r"([^|\t]+)\|a\|(.*)", re.I)
_MENTION = re.compile(r"[^\t]*\t *(\d{1,12}) *\t *(\d{1,12}) *\t([^\t]*)\t([^\t]*)(.*)")
_RELATION = re.compile(r"[^\t]+\t[^\t\d][^\t]*\t[^\t]")
_PLAIN_ID = re.compile(r"[\w.:/-]+")
_NO_CONCEPT = "-"


def resembles(lines: list[str]) -> bool:
    """Prose can hold `|t|` too, so the id must be a plain one, or open another line as well."""
    ids = [found[1].strip() for line in lines[:3] if (found := _TITLE.match(line))]
    others = {re.split(r"\|[aA]\||\t", line)[0].strip() for line in lines[:4]}
    return any(_PLAIN_ID.fullmatch(each) or each in others for each in ids)


def read(stream: IO[bytes], name: str) -> Iterator[Record]:
    for lines in line_groups(stream, name, lambda _, line: _TITLE.match(line)):
        yield attempt(_document, lines, name)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        kept, new = kept_and_new(document, "pubtator")
        document_id = re.sub("[|\ufeff]", "_", one_line(document.id)).strip() or "_"
        head, tail = kept or (_text_lines(document_id, document.text), [])
        broken = [entity for entity in new if entity.fragments]
        warn_unwritten(document, broken, "PubTator has no discontinuous spans")
        # With no abstract after it, the title's line break is not read back.
        size = len(document.text) - (document.text.find("\n") == len(document.text) - 1)
        cut_off = [entity for entity in new if not entity.fragments and entity.end > size]
        warn_unwritten(document, cut_off, "PubTator has no line break after a lone title")
        mentions = [
            f"{document_id}\t{entity.start}\t{entity.end}\t{one_line(entity.text)}\t"
            f"{one_line(entity.label)}\t{_NO_CONCEPT}"
            for entity in new
            if not entity.fragments and entity.end <= size
        ]
        yield "\n".join([*head, *mentions, *tail]) + "\n\n"


def _text_lines(document_id: str, text: str) -> list[str]:
    # The line break gives way to the space that readers put back, so no offset moves.
    title, _, abstract = text.partition("\n")
    return [f"{document_id}|t|{one_line(title)}", f"{document_id}|a|{one_line(abstract)}"]


def _document(lines: list[NumberedLine], name: str) -> Document:
    origin = Origin(name, lines[0][0])
    if not (title := _TITLE.match(lines[0][1])):
        raise origin.error("a PubTator record starts with ID|t|title; mend or remove this line")
    document_id, rest = title[1].strip(), ""
    # New mentions go between the head and the tail, which holds the relations.
    head = [lines[0][1]]
    tail: list[str] = []
    mentions, has_concepts = [], False
    for number, line in lines[1:]:
        require_utf8(line, name, number)
        if abstract := _ABSTRACT.match(line):
            if number != lines[1][0] or abstract[1].strip() != document_id:
                raise Origin(name, number).error("this abstract lacks its ID|t|title line; add it")
            rest = f" {abstract[2]}" if abstract[2] else ""
        elif mention := _MENTION.match(line):
            offsets = int(mention[1]), int(mention[2])
            mentions.append(Mention([offsets], mention[4].strip(), mention[3], number))
            has_concepts = has_concepts or mention[5].strip() not in ("", _NO_CONCEPT)
        elif not _RELATION.match(line):
            Origin(name, number).warn("not a mention or a relation with tabs between its columns")
        (head if abstract or mention else tail).append(line)
    # An editor may have left spaces after the title, which the offsets do not count.
    text = best_reading([title[2] + rest, title[2].rstrip() + rest], mentions, origin)
    origin = Origin(name, origin.line, "pubtator", (head, tail), (), has_concepts or bool(tail))
    return annotated(document_id, text, mentions, origin)
