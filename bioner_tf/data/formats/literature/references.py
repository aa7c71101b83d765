"""What the exports of databases and reference managers share: a title, an abstract, and fields."""

import dataclasses
import html
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document, Passage
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import (
    NO_ENTITIES,
    PARAGRAPH_BREAK,
    Origin,
    Record,
    attempt,
    join_paragraphs,
)

# Only known tags count as markup, so that "p<0.05 and n>3" stays whole.
_TAG = r"""</?(?:jats:)?(?:{})(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
_INLINE_TAG = re.compile(
    _TAG.format(r"i|b|u|a|em|strong|su[bp]|inf|italic|bold|underline|scp?|span|ext-link|mml:\w+"),
    re.I,
)
_BLOCK_TAG = re.compile(_TAG.format("p|br|div|sec|title|h[1-6]|[uo]l|li|list|list-item"), re.I)
_HEADING_END = re.compile(r"[:.]?</h4> ?(?:<p>)?", re.I)
_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,32};")
_YEAR = re.compile(r"\b(?:1[5-9]|2[01])\d\d")


class Reference(NamedTuple):
    """One record of an export.

    Args:
        id: empty if it has none.
        title: may hold HTML tags.
        abstract: likewise. A blank line separates its paragraphs.
        metadata: its other fields.
        origin: where it starts.
    """

    id: str
    title: str
    abstract: str
    metadata: Mapping[str, Any]
    origin: Origin


def to_records(
    references: Iterable[Reference | BionerError], name: str, options: ReadOptions
) -> Iterator[Record]:
    """Documents like those of a table with the columns id, title, abstract and the other fields.

    Args:
        references: all the records and faults of one file.
        name: the file's name.
        options: may choose another field as the text or the id. Some records may lack it.
    """
    return fields.with_ids(_records(references, name, options))


def sectioned(
    document_id: str, parts: Iterable[tuple[str, str]], metadata: Mapping[str, Any], origin: Origin
) -> Document:
    """A document of several passages, with a blank line between them.

    Args:
        document_id: its id.
        parts: each passage's kind and text. Empty ones are left out.
        metadata: its other fields. Empty ones are left out.
        origin: where it starts.
    """
    texts, passages, start = [], [], 0
    for kind, text in parts:
        if text:
            texts.append(text)
            passages.append(Passage(start, start + len(text), kind))
            start += len(text) + len(PARAGRAPH_BREAK)
    return Document(
        document_id,
        join_paragraphs(texts),
        NO_ENTITIES,
        passages=tuple(passages) if len(passages) > 1 else (),
        metadata={key: value for key, value in metadata.items() if value},
        source=origin,
    )


def year_in(date: object) -> int | None:
    """The year in a date of any layout, such as "2020/04/03/" or "1998 Dec-1999 Jan"."""
    return int(found[0]) if (found := _YEAR.search(str(date))) else None


def one_or_all(values: list[str]) -> str | list[str]:
    """A field's value, or all its values if it repeats."""
    return values[0] if len(values) == 1 else values


def without_markup(text: str) -> str:
    """The text of a title or abstract in which a publisher left HTML or JATS tags."""
    if "&" in text:
        text = _CHARACTER_REFERENCE.sub(lambda found: html.unescape(found[0]), text)
    if "<" not in text:
        return text
    # Europe PMC marks the label of a section as a heading.
    text = _INLINE_TAG.sub("", _HEADING_END.sub(": ", text))
    return join_paragraphs(part.strip() for part in _BLOCK_TAG.split(text))


def _records(
    references: Iterable[Reference | BionerError], name: str, options: ReadOptions
) -> Iterator[Record]:
    chosen = dataclasses.replace(
        options, text_column=options.text_column or "abstract", id_column=options.id_column or "id"
    )
    wanted = [column for column in (options.text_column, options.id_column) if column]
    seen: dict[str, None] = {}
    for each in references:
        if isinstance(each, BionerError):
            yield each
            continue
        own = {"id": each.id, "title": without_markup(each.title)}
        own["abstract"] = without_markup(each.abstract)
        record = own | {key: value for key, value in each.metadata.items() if key not in own}
        if wanted:
            seen |= dict.fromkeys(record)
            known = set(map(fields.plain_name, record))
            record |= dict.fromkeys(key for key in wanted if fields.plain_name(key) not in known)
        yield attempt(fields.to_document, record, each.origin, chosen)
    if seen:  # Raises if no record had a chosen field.
        fields.find_columns(tuple(seen), Origin(name), options)
