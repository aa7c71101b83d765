"""Prodigy's JSONL: a task on each line, with `spans` and perhaps `relations` and an `answer`."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_values import Json, dumps, field
from bioner_tf.data.formats.common.links import mention_pairs
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, warn_unwritten
from bioner_tf.data.formats.json_records.jsonl_reading import read_lines
from bioner_tf.data.formats.json_records.jsonl_writing import with_fields
from bioner_tf.data.formats.json_records.tool_spans import Link, from_tool, to_correct

_TOKEN = re.compile(r"\w+|\S")
_UNUSABLE_ANSWERS = ("reject", "ignore")
# These describe a task as it was answered, and would be wrong for one that is asked again.
_ANSWER_KEYS = ("answer", "_task_hash")


def has_shape(record: Json) -> bool:
    """Whether a line is Prodigy's. Its exports have hashes, also where they have no spans."""
    match record.get("spans"):
        case [{"start": _, "end": _, "label": _}, *_]:
            return True
        case spans:
            is_task = "_input_hash" in record or (spans == [] and "tokens" in record)
            return is_task and (spans == [] or "entities" not in record)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each line of the file called `name`."""
    return read_lines(stream, name, options, to_document)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield each document's task. It has tokens, since Prodigy refuses a span inside its own."""
    for document in documents:
        changes = Changes(document, "jsonl")
        entities, mark = to_correct(document, changes)
        tokens = _tokens(document.text, entities)
        starts, ends = ({token[key]: token["id"] for token in tokens} for key in ("start", "end"))
        spans = {each: _span_json(each, starts, ends) for each in entities if each.text.strip()}
        blank = [each for each in entities if each not in spans]
        warn_unwritten(document, blank, "Prodigy has no tokens of white space")
        annotations: Json = {"tokens": tokens, "spans": list(spans.values())}
        if relations := changes.all_relations():
            annotations["relations"] = [
                {
                    "head": spans[head]["token_end"],
                    "child": spans[child]["token_end"],
                    "head_span": spans[head],
                    "child_span": spans[child],
                    "label": relation.label,
                }
                for relation, head, child in mention_pairs(document, relations, spans)
            ]
        task = with_fields(document, annotations, mark)
        yield dumps({key: task[key] for key in task if key not in _ANSWER_KEYS}) + "\n"


def losses(document: Document) -> Iterator[str]:
    """Say what Prodigy cannot hold of a document."""
    return unheld(document, "prodigy", "identifiers", "names", "details of relations")


def to_document(record: Json, origin: Origin, options: ReadOptions) -> Document | None:
    """Read one task. The arguments and the result are those of `jsonl.from_json`."""
    if (answer := record.get("answer")) in _UNUSABLE_ANSWERS:
        origin.warn(f"this task is passed over, since its answer is {answer!r}")
        return None
    spans = [
        # What a person has accepted is no longer a prediction.
        _span(each, origin) | ({} if answer else {"score": each.get("score")})
        for each in field(record, "spans", list, origin, [])
        if not isinstance(each, dict) or each.get("answer") not in _UNUSABLE_ANSWERS
    ]
    converted, links = ["spans", "tokens"], []
    match record.get("relations"):
        case [{"head_span": _}, *_] as relations:
            links = [_link(each, origin) for each in relations]
            converted.append("relations")
    rest = {key: value for key, value in record.items() if key not in converted}
    return from_tool(rest, spans, links, origin, options)


def _span(item: Any, origin: Origin) -> Json:
    span = {key: field(item, key, int, origin) for key in ("start", "end")}
    stated = {"text": item["text"]} if item.get("text") else {}
    return span | {"label": field(item, "label", str, origin, "")} | stated


def _link(relation: Any, origin: Origin) -> Link:
    head, child = (
        _span(field(relation, key, dict, origin), origin) for key in ("head_span", "child_span")
    )
    return Link(head, child, field(relation, "label", str, origin))


def _tokens(text: str, entities: list[Entity]) -> list[Json]:
    borders = sorted({0, len(text), *(at for each in entities for at in (each.start, each.end))})
    found = (each for part in itertools.pairwise(borders) for each in _TOKEN.finditer(text, *part))
    return [
        {
            "text": token[0],
            "start": token.start(),
            "end": token.end(),
            "id": number,
            "ws": text[token.end() : token.end() + 1].isspace(),
        }
        for number, token in enumerate(found)
    ]


def _span_json(entity: Entity, starts: dict[int, int], ends: dict[int, int]) -> Json:
    return {
        "start": entity.start,
        "end": entity.end,
        "token_start": starts[entity.start],
        "token_end": ends[entity.end],  # Prodigy's last token is inclusive.
        "label": entity.label,
    } | ({} if entity.score is None else {"score": entity.score})
