"""JSON Lines: an object on each line, with `text` and perhaps `id`, `title` and `entities`."""

import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.data.formats.json_values import dumps, fault, field, probability, shallow
from bioner_tf.data.formats.records import (
    Mention,
    Origin,
    Record,
    annotated,
    attempt,
    kept_and_new,
    require_utf8,
    with_title,
)
from bioner_tf.data.formats.streams import numbered_lines
from bioner_tf.documents import Document, Entity

_ENTITY_KEYS = {"start", "end", "label", "text", "score", "fragments"}


def read(stream: IO[bytes], name: str) -> Iterator[Record]:
    lines = (each for each in numbered_lines(stream, name) if each[1] and not each[1].isspace())
    for count, (number, line) in enumerate(lines, 1):
        yield attempt(_document, line, count, Origin(name, number))


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        yield dumps(to_json(document)) + "\n"


def to_json(document: Document) -> dict[str, Any]:
    """A document as one JSONL line holds it."""
    kept, new = kept_and_new(document, "jsonl")
    entities = [_entity_json(entity) for entity in new]
    record = {"id": document.id, "text": document.text, "entities": entities}
    if kept:
        record |= kept
        if earlier := kept.get("entities"):
            entities = sorted(earlier + entities, key=lambda each: (each["start"], each["end"]))
        record["entities"] = entities
    return record


def _entity_json(entity: Entity) -> dict[str, Any]:
    record: dict[str, Any] = {
        "start": entity.start,
        "end": entity.end,
        "label": entity.label,
        "text": entity.text,
        "score": entity.score,
    }
    if entity.fragments:
        record["fragments"] = [list(fragment) for fragment in entity.fragments]
    return record


def _document(line: str, count: int, origin: Origin) -> Document:
    require_utf8(line, origin.name, origin.line)
    try:
        record = shallow(json.loads(line))
    except (ValueError, RecursionError) as error:
        raise origin.error(f"{fault(error)}; write one whole object on each line") from None
    text = field(record, "text", str, origin)
    text = with_title(field(record, "title", str, origin, ""), text)
    document_id = str(count if record.get("id") is None else record["id"])
    kept = {key: value for key, value in record.items() if key not in ("id", "title", "text")}
    entities = field(kept, "entities", list, origin, [])
    mentions = [_mention(each, text, origin) for each in entities]
    has_extras = bool(kept.keys() - {"entities"}) or any(e.keys() - _ENTITY_KEYS for e in entities)
    origin = Origin(origin.name, origin.line, "jsonl", kept, has_extras=has_extras)
    return annotated(document_id, text, mentions, origin)


def _mention(record: Any, text: str, origin: Origin) -> Mention:
    start, end = (field(record, key, int, origin) for key in ("start", "end"))
    stated = field(record, "text", str, origin, "") or None
    fragments = [(start, end)]
    if pairs := field(record, "fragments", list, origin, []):
        if not all(type(pair) is list and list(map(type, pair)) == [int, int] for pair in pairs):
            raise origin.error('"fragments" must be a list of [start, end] pairs')
        if stated in (None, text[start:end]):  # The text of the whole stretch, gaps included.
            fragments, stated = [tuple(pair) for pair in pairs], None
    label = field(record, "label", str, origin)
    return Mention(fragments, label, stated, origin.line, probability(record.get("score")))
