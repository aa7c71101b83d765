"""Label Studio's JSON: a list of tasks, each with `data`, `annotations` and `predictions`."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.data.formats.common import fields
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_stream import array_items
from bioner_tf.data.formats.common.json_values import Json, as_text, dumps, field
from bioner_tf.data.formats.common.links import mention_pairs
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt, origin_of
from bioner_tf.data.formats.json_records.jsonl_reading import as_object
from bioner_tf.data.formats.json_records.jsonl_writing import with_fields
from bioner_tf.data.formats.json_records.tool_spans import Link, from_tool, in_one_piece

_FORMAT = "label-studio"
# Older versions called annotations completions.
_ANNOTATION_KEYS = ("annotations", "completions")
# An export has the data after the annotations, which may fill all that is looked at.
_TASK = re.compile(
    r'"(?:annotations|completions|predictions)"\s*:\s*\[\s*\{[^\[]{0,2000}"result"\s*:\s*\['
    r'|"annotation_id"\s*:|"from_name"\s*:|\A\s*\[\s*\{[^{]*"data"\s*:\s*\{'
)
# The names of the two tags in Label Studio's own template for named entities.
_TEMPLATE_NAMES = {"from_name": "label", "to_name": "text"}


def resembles(head: str) -> bool:
    """Whether the start of a JSON file looks like Label Studio's tasks."""
    return bool(_TASK.search(head))


def has_shape(record: Json) -> bool:
    """Whether an object is a task, in full or as the JSON-MIN export has it."""
    if isinstance(record.get("data"), dict):
        has_results = any(key in record for key in (*_ANNOTATION_KEYS, "predictions"))
        return not fields.has_text(tuple(record)) and (
            has_results or fields.has_text(tuple(record["data"]))
        )
    return any(map(_holds_regions, record.values()))


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each task of the file called `name`."""
    items = array_items(stream, name)
    records = (attempt(to_document, item, origin, options) for item, origin in items)
    return fields.with_ids(filter(None, records))


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield one list of tasks. Entities with a score are predictions, the others annotations."""
    separator = "["
    for document in documents:
        yield f"{separator}\n{dumps(_task(document))}"
        separator = ","
    yield "[]\n" if separator == "[" else "\n]\n"


def losses(document: Document) -> Iterator[str]:
    """Say what Label Studio cannot hold of a document."""
    return unheld(document, _FORMAT, "identifiers", "names", "details of relations")


def to_document(value: Any, origin: Origin, options: ReadOptions) -> Document | None:
    """Read a task's annotation or, if it has none, its prediction.

    The arguments and the result are those of `jsonl.from_json`.
    """
    task = as_object(value, origin)
    task = task if isinstance(task.get("data"), dict) else _full_task(task)
    data: Json = task["data"]
    if not fields.match_columns(tuple(data), None, options.id_column).ids and "id" in task:
        data = data | {"id": task["id"]}
    annotation, prediction = _annotation(task, origin), _prediction(task, origin)
    if annotation is None and any(map(task.get, _ANNOTATION_KEYS)):
        origin.warn("this task is passed over, since it was skipped in Label Studio")
        return None
    document = _with_result(data, annotation or prediction or {}, not annotation, origin, options)
    predictions = None
    if annotation and prediction:
        predictions = _with_result(data, prediction, True, origin, options).entities
    regions = (annotation or prediction or {}).get("result") or ()
    has_extras = any(each.get("type") not in ("labels", "relation") for each in regions)
    source = origin_of(document)._replace(
        format=_FORMAT,
        kept=task,
        has_extras=has_extras,
        relations=document.relations,
        predictions=predictions,
    )
    return dataclasses.replace(document, source=source)


def _holds_regions(value: Any) -> bool:
    match value:
        case [{"start": _, "end": _, "labels": list()}, *_]:
            return True
    return False


def _full_task(record: Json) -> Json:
    """JSON-MIN has each tag's regions under the tag's name, among the data."""
    tags = [key for key, value in record.items() if _holds_regions(value)]
    result = [
        {"from_name": tag, "to_name": "text", "type": "labels", "value": region}
        for tag in tags
        for region in record[tag]
    ]
    data = {key: value for key, value in record.items() if key not in tags}
    return {"data": data, "annotations": [{"result": result}] if tags else []}


def _annotation(task: Json, origin: Origin) -> Json | None:
    given = [each for key in _ANNOTATION_KEYS for each in field(task, key, list, origin, [])]
    done = [each for each in given if not field(each, "was_cancelled", bool, origin, False)]
    chosen: list[Json] = [each for each in done if each.get("ground_truth")] or done
    if len(chosen) > 1:
        origin.warn(
            f"the last of this task's {len(chosen)} annotations is read; mark one as ground truth"
        )
    return chosen[-1] if chosen else None


def _prediction(task: Json, origin: Origin) -> Json | None:
    """The last one. An export may have only their numbers."""
    given = reversed(field(task, "predictions", list, origin, []))
    return next((each for each in given if isinstance(each, dict)), None)


def _with_result(
    data: Json, holder: Json, is_predicted: bool, origin: Origin, options: ReadOptions
) -> Document:
    result = field(holder, "result", list, origin, [])
    spans: list[Json] = []
    by_id: dict[str, Json] = {}
    for region in result:
        if field(region, "type", str, origin, "") == "labels":
            value = field(region, "value", dict, origin)
            span = {key: field(value, key, int, origin) for key in ("start", "end")}
            words = field(value, "text", str, origin, "")
            # A line break is spelled `\n` there, so such words cannot check the offsets.
            span["text"] = None if "\\n" in words else words
            if is_predicted:
                span["score"] = region.get("score", value.get("score", holder.get("score")))
            for label in field(value, "labels", list, origin, []) or [""]:
                spans.append(span | {"label": as_text(label)})
                by_id.setdefault(as_text(region.get("id")), spans[-1])
    links = [
        link
        for each in result
        if each.get("type") == "relation"
        for link in _links(each, by_id, origin)
    ]
    return from_tool(data, spans, links, origin, options)


def _links(relation: Json, spans: dict[str, Json], origin: Origin) -> Iterator[Link]:
    first, second = (spans.get(as_text(relation.get(key))) for key in ("from_id", "to_id"))
    if not (first and second):
        origin.warn("a relation does not join two labelled spans, and is not read")
        return
    if relation.get("direction") == "left":
        first, second = second, first
    for label in field(relation, "labels", list, origin, []) or ["relation"]:
        yield Link(first, second, as_text(label))


def _task(document: Document) -> Json:
    changes = Changes(document, _FORMAT)
    task: Json = dict(changes.kept or {"data": with_fields(document, {})})
    is_as_read = document.entities is origin_of(document).entities
    if changes.kept and is_as_read and not changes.relations:
        return task
    names = _tag_names(task)
    predicted = [each for each in document.entities if each.score is not None]
    is_annotated = any(each.score is None for each in changes.entities)
    relations = changes.all_relations() if is_annotated else changes.relations
    if is_annotated:
        people = [each for each in changes.all_entities() if each.score is None]
        own = [each for each in relations if each.score is None]
        task["annotations"] = [{"result": _result(document, people, own, names)}]
        relations = [each for each in relations if each.score is not None]
    task["predictions"] = []
    if predicted or relations or (changes.kept and not is_annotated):
        result = _result(document, predicted, relations, names)
        task["predictions"].append({"model_version": "bioner-tf", "result": result})
    return task


def _tag_names(task: Json) -> Json:
    """The names that the task's own regions use."""
    holders = (each for key in (*_ANNOTATION_KEYS, "predictions") for each in task.get(key) or ())
    results = (each.get("result") for each in holders if isinstance(each, dict))
    for region in (each for result in results if isinstance(result, list) for each in result):
        match region:
            case {"type": "labels", "from_name": source, "to_name": target}:
                return {"from_name": source, "to_name": target}
    return _TEMPLATE_NAMES


def _result(
    document: Document, entities: list[Entity], relations: list[Relation], names: Json
) -> list[Json]:
    ids = {
        entity: f"T{number}" for number, entity in enumerate(in_one_piece(document, entities), 1)
    }
    result: list[Json] = []
    for entity, region_id in ids.items():
        value = {
            "start": entity.start,
            "end": entity.end,
            "text": entity.text,
            "labels": [entity.label],
        }
        score = {} if entity.score is None else {"score": entity.score}
        result.append({"id": region_id, **names, "type": "labels", "value": value, **score})
    for relation, first, second in mention_pairs(document, relations, ids):
        ends = {"from_id": ids[first], "to_id": ids[second]}
        result.append(
            {**ends, "type": "relation", "direction": "right", "labels": [relation.label]}
        )
    return result
