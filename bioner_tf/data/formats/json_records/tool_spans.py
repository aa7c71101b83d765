"""What the annotation tools share: spans in one piece, and offsets as JavaScript counts them."""

import bisect
import dataclasses
import re
from collections.abc import Iterable
from typing import NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.examples import trimmed_entity
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_values import Json, as_text, field
from bioner_tf.data.formats.common.links import relation_between
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import (
    HIDDEN_PREDICTIONS,
    Mention,
    Origin,
    warn_unwritten,
)
from bioner_tf.data.formats.json_records.jsonl_reading import evidence, read_mention, to_document

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """Converts offsets. In UTF-16 a character beyond U+FFFF, such as an emoji, counts as two.

    Args:
        text: the text that the offsets refer to.
    """

    def __init__(self, text: str) -> None:
        self._wide = [found.start() for found in _TWO_UNITS.finditer(text)]
        self._wide_in_units = [place + count for count, place in enumerate(self._wide)]

    def to_units(self, offset: int) -> int:
        """From code points to UTF-16 units."""
        return offset + bisect.bisect_left(self._wide, offset)

    def to_code_points(self, offset: int) -> int:
        """From UTF-16 units to code points."""
        return offset - bisect.bisect_left(self._wide_in_units, offset)


class Link(NamedTuple):
    """A tool's relation between two spans, which have the shape of our `entities`."""

    first: Json
    second: Json
    label: str


def from_tool(
    record: Json,
    spans: list[Json],
    links: list[Link],
    origin: Origin,
    options: ReadOptions,
    *,
    expects_utf16: bool = False,
) -> Document:
    """Read a tool's record. People saw only its text, so a title becomes metadata.

    Args:
        record: the object, without the fields that the next two come from.
        spans: its annotations, in the shape of our `entities`.
        links: its relations.
        origin: where it stands.
        options: may choose the text field and the id field.
        expects_utf16: how offsets count where both ways match the text equally well.
    """
    if record.get("entities"):
        origin.warn('"entities" is not read, since this record has an annotation tool\'s spans')
    record = record | {"entities": spans}
    columns = fields.find_columns(tuple(record), origin, options)
    if columns.text is not None:
        titles = [
            key
            for key in record
            if key != columns.text and fields.plain_name(key) in fields.TITLE_NAMES
        ]
        if titles:
            record["metadata"] = {key: record.pop(key) for key in titles} | field(
                record, "metadata", dict, origin, {}
            )
        _count_code_points(spans, as_text(record[str(columns.text)]), origin, expects_utf16)
    document = to_document(record, origin, options)
    relations = list(document.relations)
    for link in links:
        ends = [read_mention(span, document.text, origin) for span in (link.first, link.second)]
        if all(end.fits(document.text) for end in ends):
            first, second = (end.entity(document.text) for end in ends)
            relations.append(relation_between(first, second, link.label))
    return dataclasses.replace(document, relations=tuple(relations))


def _count_code_points(spans: list[Json], text: str, origin: Origin, expects_utf16: bool) -> None:
    """Convert the spans' offsets in place, if they match the text better as UTF-16 units."""
    if not _TWO_UNITS.search(text):
        return
    convert = Utf16(text).to_code_points
    stated = [
        (field(each, "start", int, origin), field(each, "end", int, origin)) for each in spans
    ]
    converted = [(convert(start), convert(end)) for start, end in stated]

    def fit(reading: list[tuple[int, int]]) -> tuple[int, int]:
        words = (field(each, "text", str, origin, "") or None for each in spans)
        return evidence(
            [Mention([pair], "", own, None) for pair, own in zip(reading, words, strict=True)],
            text,
            origin,
        )

    readings = (converted, stated) if expects_utf16 else (stated, converted)
    for span, (start, end) in zip(spans, max(readings, key=fit), strict=True):
        span.update(start=start, end=end)


def in_one_piece(document: Document, entities: Iterable[Entity]) -> list[Entity]:
    """The entities without gaps. The others are left out, with a warning.

    Args:
        document: the one that they belong to.
        entities: those to write.
    """
    tidy = [trimmed_entity(entity, document.text) for entity in entities]
    broken = [entity for entity in tidy if entity.fragments]
    warn_unwritten(document, broken, "annotation tools have no discontinuous spans")
    return [entity for entity in tidy if not entity.fragments]


def to_correct(document: Document, changes: Changes) -> tuple[list[Entity], str]:
    """The entities to show in doccano or Prodigy, and the record's mark.

    These tools have one layer and by default no overlaps, so a prediction on a place that a person
    has annotated is left out.

    Args:
        document: the one to write.
        changes: its changes.
    """
    entities = in_one_piece(document, changes.all_entities())
    taken = bytearray(len(document.text))
    for each in entities:
        if each.score is None:
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
    shown = [
        each for each in entities if each.score is None or taken.find(1, each.start, each.end) < 0
    ]
    return shown, HIDDEN_PREDICTIONS if len(shown) < len(entities) else changes.mark
