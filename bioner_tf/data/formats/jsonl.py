"""JSON Lines: an object on each line, with `text` and perhaps `id`, `title` and `entities`."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats.json_values import dumps, fault, field, probability, shallow
from bioner_tf.data.formats.records import (
    ID_KEYS,
    Mention,
    Origin,
    Record,
    annotated,
    attempt,
    fitting,
    kept_and_new,
    require_utf8,
    with_title,
)
from bioner_tf.data.formats.streams import numbered_lines

_ENTITY_KEYS = {"start", "end", "label", "text", "score", "fragments"}
_WORD_BORDER = re.compile(r"\b")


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
    body = field(record, "text", str, origin)
    text = with_title(field(record, "title", str, origin, ""), body)
    document_id = str(record.get("pmid") or count if record.get("id") is None else record["id"])
    kept = {key: value for key, value in record.items() if key not in ("id", "title", "text")}
    entities = field(kept, "entities", list, origin, [])
    mentions = [_mention(each, text, origin) for each in entities]
    if entities and body and (title_size := len(text) - len(body)):
        # Offsets may count from the title, as PubTator's do, or from the `text` field.
        moved = [_moved(each, title_size) for each in entities]
        in_body = [_mention(each, text, origin) for each in moved]
        if _evidence(in_body, text, origin) > _evidence(mentions, text, origin):
            kept["entities"], mentions = moved, in_body
    carried = {"entities"} if "id" in record else {"entities", *ID_KEYS}
    has_extras = bool(kept.keys() - carried) or any(e.keys() - _ENTITY_KEYS for e in entities)
    origin = Origin(origin.name, origin.line, "jsonl", kept, has_extras=has_extras)
    return annotated(document_id, text, mentions, origin)


def _moved(record: dict[str, Any], distance: int) -> dict[str, Any]:
    moved = record | {key: int(record[key]) + distance for key in ("start", "end")}
    if pairs := record.get("fragments"):
        moved["fragments"] = [[start + distance, end + distance] for start, end in pairs]
    return moved


def _evidence(mentions: list[Mention], text: str, origin: Origin) -> tuple[int, int]:
    """How many mentions match the text, and how many of those are whole words."""
    fits = list(itertools.compress(mentions, fitting(mentions, text, origin)))
    spans = (mention.fragments[0] for mention in fits)
    return len(fits), sum(all(_WORD_BORDER.match(text, at) for at in span) for span in spans)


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
