"""doccano's JSONL: spans under `label` or, in a project with relations, under `entities`."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_values import Json, as_text, dumps, field
from bioner_tf.data.formats.common.links import mention_pairs
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record
from bioner_tf.data.formats.json_records.jsonl_reading import read_lines
from bioner_tf.data.formats.json_records.jsonl_writing import with_fields
from bioner_tf.data.formats.json_records.tool_spans import Link, Utf16, from_tool, to_correct

# Older versions wrote `labels`.
_SPAN_KEYS = ("entities", "label", "labels")


def has_shape(record: Json) -> bool:
    """Whether a line is doccano's. Its exports have `Comments`, also where they have no spans."""
    has_no_spans = "Comments" in record and record.get("label") == []
    return has_no_spans or any(_holds_spans(record.get(key)) for key in _SPAN_KEYS)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each line of the file called `name`."""
    return read_lines(stream, name, options, to_document)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield each document's line. It has its spans twice, to suit either kind of project."""
    for document in documents:
        changes, units = Changes(document, "jsonl"), Utf16(document.text).to_units
        entities, mark = to_correct(document, changes)
        numbers = {entity: number for number, entity in enumerate(entities)}
        spans = [
            {
                "id": number,
                "label": entity.label,
                "start_offset": units(entity.start),
                "end_offset": units(entity.end),
                "score": entity.score,
            }
            for entity, number in numbers.items()
        ]
        relations = [
            {"from_id": numbers[first], "to_id": numbers[second], "type": relation.label}
            for relation, first, second in mention_pairs(
                document, changes.all_relations(), entities
            )
        ]
        annotations = {"label": spans, "entities": spans, "relations": relations}
        yield dumps(with_fields(document, annotations, mark)) + "\n"


def losses(document: Document) -> Iterator[str]:
    """Say what doccano cannot hold of a document."""
    return unheld(document, "doccano", "identifiers", "names", "details of relations")


def to_document(record: Json, origin: Origin, options: ReadOptions) -> Document:
    """Read one line's object. The arguments are those of `jsonl.from_json`."""
    record = dict(record)
    if "text" not in record and isinstance(record.get("data"), str):  # As older versions wrote it.
        record["text"] = record.pop("data")
    lists = {
        key: record.pop(key)
        for key in _SPAN_KEYS
        if record.get(key) == [] or _holds_spans(record.get(key))
    }
    key = max(lists, key=lambda key: _freshness(lists[key]), default="")
    items = lists.get(key, [])
    spans = [_span(item, origin) for item in items]
    links = []
    if "entities" in lists:
        relations = field(record, "relations", list, origin, [])
        record.pop("relations", None)
        if key == "entities":
            by_id = {as_text(span.pop("id")): span for span in spans}
            links = [_link(each, by_id, origin) for each in relations]
    for span in spans:
        span.pop("id", None)
    # doccano counts as JavaScript does, but the files that scripts make for it count code points.
    return from_tool(record, spans, links, origin, options, expects_utf16=True)


def _holds_spans(value: Any) -> bool:
    match value:
        case [[int() | float(), int() | float(), str()] | {"start_offset": _}, *_]:
            return True
    return False


def _freshness(items: list[Any]) -> int:
    """An export has one list as people left it, and may have our other one, passed through.

    Ours is known by its scores, which doccano does not keep.
    """
    if not items:
        return 1
    return 0 if isinstance(items[0], dict) and "score" in items[0] else 2


def _span(item: Any, origin: Origin) -> Json:
    if isinstance(item, list):
        item = dict(zip(("start_offset", "end_offset", "label"), item, strict=False))
    start, end = (field(item, key, int, origin) for key in ("start_offset", "end_offset"))
    label = field(item, "label", str, origin)
    return {
        "id": item.get("id"),
        "start": start,
        "end": end,
        "label": label,
        "score": item.get("score"),
    }


def _link(relation: Any, spans: dict[str, Json], origin: Origin) -> Link:
    label = field(relation, "type", str, origin)
    first, second = (spans.get(as_text(relation.get(key))) for key in ("from_id", "to_id"))
    if not (first and second):
        raise origin.error(
            f"a {label!r:.40} relation refers to no entity; mend its from_id and to_id"
        )
    return Link(first, second, label)
