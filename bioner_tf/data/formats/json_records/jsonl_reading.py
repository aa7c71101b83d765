"""From JSON objects in our own shape to documents."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from bioner_tf.core.documents import Abbreviation, Document, Offsets, Passage, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.json_values import Json, as_text, field, loads, probability
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import (
    MARKS,
    Mention,
    Origin,
    Record,
    annotated,
    fitting,
)
from bioner_tf.data.formats.common.streams import numbered_lines

# Makes a document of a parsed record, or None of one that is passed over with a warning.
type Parse = Callable[[Json, Origin, ReadOptions], Document | None]

_OWN_KEYS = {"entities", "relations", "abbreviations", "passages", "metadata", *MARKS}
_ENTITY_KEYS = {"start", "end", "label", "text", "score", "fragments", "ids", "name"}
_RELATION_KEYS = {"first", "second", "label", "score", "evidence", "metadata"}
_WORD_BORDER = re.compile(r"\b")


class Kept(NamedTuple):
    """What the JSONL writer puts back.

    Args:
        fields: the record's other fields, as they stood.
        metadata_keys: those of them that are the document's metadata.
        entities: each object in `entities`, with what it was read as.
        relations: the same for `relations`.
        has_tags: whether the record had a tag for each token.
    """

    fields: Json
    metadata_keys: frozenset[str]
    entities: list[tuple[Json, Mention]]
    relations: list[tuple[Json, Relation]]
    has_tags: bool = False


def read_lines(
    stream: IO[bytes], name: str, options: ReadOptions, parse: Parse
) -> Iterator[Record]:
    """Yield a document or a fault for each line that is not blank.

    Args:
        stream: the file's content.
        name: its name.
        options: may choose the text field and the id field.
        parse: reads one line's object.
    """
    lines = (each for each in numbered_lines(stream, name) if each[1] and not each[1].isspace())
    records = (_line_record(line, Origin(name, number), options, parse) for number, line in lines)
    return fields.with_ids(filter(None, records))


def _line_record(line: str, origin: Origin, options: ReadOptions, parse: Parse) -> Record | None:
    try:
        return parse(as_object(loads(line, origin), origin), origin, options)
    except BionerError as error:
        return error


def as_object(value: Any, origin: Origin) -> Json:
    """The value, which has to be a JSON object."""
    if not isinstance(value, dict):
        raise origin.error(f'expected an object with "text", found {value!r:.40}')
    return value


def to_document(record: Json, origin: Origin, options: ReadOptions) -> Document:
    """Read an object in the shape that `jsonl.to_json` gives. Its id is empty if it has none.

    A field with one of our names but another shape is metadata, like any other.

    Args:
        record: the object.
        origin: where it stands.
        options: may choose the text field and the id field.
    """
    if _OWN_KEYS.isdisjoint(record):  # Most input is only text, and is worth this short cut.
        plain = fields.to_document(record, origin, options)
        others = _other_fields(record, plain, origin, options)
        kept = Kept(others, frozenset(plain.metadata), [], [])
        source = Origin(origin.name, origin.line, "jsonl", kept, text=plain.text)
        return dataclasses.replace(plain, source=source)
    others = dict(record)
    for mark in MARKS:
        if others.get(mark) is True:
            origin = origin._replace(mark=mark)
            del others[mark]
    entities = field(others, "entities", list, origin, [])
    others.pop("entities", None)
    nested = {}
    if others.get("metadata") and isinstance(others["metadata"], dict):
        nested = others.pop("metadata")
    relations = _take(others, "relations", _relation)
    abbreviations = [each for _, each in _take(others, "abbreviations", _abbreviation)]
    passages = [each for _, each in _take(others, "passages", _passage)]
    plain = fields.to_document(others, origin, options)
    if not _are_inside(plain.text, passages, abbreviations):
        origin.warn("the passages or abbreviations do not match the text, and are not read")
        passages, abbreviations = [], []
    title_size = plain.passages[1].start if plain.passages else 0
    pairs = _mentions(entities, plain.text, title_size, origin)
    document = Document(
        plain.id,
        plain.text,
        passages=plain.passages or tuple(passages),
        abbreviations=tuple(abbreviations),
        relations=tuple(each for _, each in relations),
        metadata={**plain.metadata, **nested},
    )
    others = _other_fields(others, plain, origin, options)
    kept = Kept(others, frozenset(plain.metadata.keys() - nested.keys()), pairs, relations)
    has_extras = any(each.keys() - _ENTITY_KEYS for each in entities)
    has_extras |= any(each.keys() - _RELATION_KEYS for each, _ in relations)
    origin = origin._replace(format="jsonl", kept=kept, has_extras=has_extras)
    return annotated(document, [mention for _, mention in pairs], origin)


def _other_fields(record: Json, document: Document, origin: Origin, options: ReadOptions) -> Json:
    """The record without what became the text or the id, which is written from there."""
    title, text, _ = fields.find_columns(tuple(record), origin, options)
    used = (title, text, None if "id" in document.metadata else "id")
    return {key: value for key, value in record.items() if key not in used}


def _are_inside(text: str, passages: list[Passage], abbreviations: list[Abbreviation]) -> bool:
    """Whether they lie in the text, and the passages in order. Someone may have edited it."""
    borders = [0, *(border for each in passages for border in (each.start, each.end)), len(text)]
    forms = (place for each in abbreviations for place in (each.short, each.long))
    return borders == sorted(borders) and all(0 <= a < b <= len(text) for a, b in forms)


def _take[T](record: Json, key: str, read: Callable[[Any], T | None]) -> list[tuple[Json, T]]:
    """Remove a list from the record if `read` understands all of its items, and return both."""
    items = record.get(key)
    if not items or not isinstance(items, list):
        return []
    pairs = [(item, value) for item in items if (value := read(item))]
    if len(pairs) < len(items):
        return []
    del record[key]
    return pairs


def _offsets(value: Any) -> Offsets | None:
    """pandas may write whole numbers with a point."""
    match value:
        case [int() | float() as start, int() | float() as end] if start % 1 == end % 1 == 0:
            return int(start), int(end)
    return None


def _passage(item: Any) -> Passage | None:
    match item:
        case {"start": start, "end": end, **rest} if rest.keys() <= {"kind"}:
            if place := _offsets([start, end]):
                return Passage(*place, as_text(rest.get("kind")))
    return None


def _abbreviation(item: Any) -> Abbreviation | None:
    match item:
        case {"short": short, "long": long, **rest} if not rest:
            if (short := _offsets(short)) and (long := _offsets(long)):
                return Abbreviation(short, long)
    return None


def _relation(item: Any) -> Relation | None:
    match item:
        case {"first": str(first), "second": str(second), "label": str(label)}:
            score, evidence = probability(item.get("score")), _offsets(item.get("evidence"))
            metadata = item["metadata"] if isinstance(item.get("metadata"), dict) else {}
            return Relation(first, second, label, score, evidence, metadata)
    return None


def _mentions(
    entities: list[Any], text: str, title_size: int, origin: Origin
) -> list[tuple[Json, Mention]]:
    """Offsets may count from the title, as PubTator's do, or from the `text` field."""
    pairs = [(each, read_mention(each, text, origin)) for each in entities]
    if not (pairs and title_size):
        return pairs
    moved = (_moved(each, title_size) for each in entities)
    in_body = [(each, read_mention(each, text, origin)) for each in moved]
    return max(pairs, in_body, key=lambda own: evidence([each for _, each in own], text, origin))


def _moved(record: Json, distance: int) -> Json:
    moved = record | {key: int(record[key]) + distance for key in ("start", "end")}
    if pairs := record.get("fragments"):
        moved["fragments"] = [[start + distance, end + distance] for start, end in pairs]
    return moved


def evidence(mentions: list[Mention], text: str, origin: Origin) -> tuple[int, int]:
    """How many mentions match the text, and how many of those are whole words."""
    fits = list(itertools.compress(mentions, fitting(mentions, text, origin)))
    spans = (mention.fragments[0] for mention in fits)
    return len(fits), sum(all(_WORD_BORDER.match(text, at) for at in span) for span in spans)


def read_mention(record: Any, text: str, origin: Origin) -> Mention:
    """An item of `entities` as a mention in `text`."""
    start, end = (field(record, key, int, origin) for key in ("start", "end"))
    stated = field(record, "text", str, origin, "") or None
    fragments = [(start, end)]
    if pairs := field(record, "fragments", list, origin, []):
        if not all(type(pair) is list and list(map(type, pair)) == [int, int] for pair in pairs):
            raise origin.error('"fragments" must be a list of [start, end] pairs')
        if stated in (None, text[start:end]):  # The text of the whole stretch, gaps included.
            fragments, stated = [tuple(pair) for pair in pairs], None
    label, score = field(record, "label", str, origin), probability(record.get("score"))
    ids, name = record.get("ids") or [], record.get("name")
    ids = tuple(as_text(each) for each in (ids if isinstance(ids, list) else [ids]) if each)
    return Mention(fragments, label, stated, origin.line, score, ids, as_text(name) or None)
