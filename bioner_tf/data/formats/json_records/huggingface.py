"""Hugging Face's token classification data as JSONL: `tokens` and `ner_tags`, a sentence a line."""

import dataclasses
import functools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from bioner_tf.core.documents import Document, Entity, Offsets
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_values import Json, dumps, field
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, ReadEntities, Record, origin_of
from bioner_tf.data.formats.common.token_tags import entities_of, tags_of, token_offsets
from bioner_tf.data.formats.json_records.jsonl_reading import read_lines
from bioner_tf.data.formats.json_records.jsonl_writing import kept_of, with_fields
from bioner_tf.data.formats.json_records.tool_spans import from_tool

_TAG_KEYS = ("ner_tags", "tags", "labels")
_PREDICTED = "predicted_tags"
# Where the `datasets` library stores the names that integer tags stand for.
_INFO_FILE = "dataset_info.json"


def has_shape(record: Json) -> bool:
    """Whether a line has tokens, and either their tags or no `text`."""
    match record.get("tokens"):
        case [] | [str(), *_]:
            return "ner_tags" in record or "text" not in record
    return False


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each line of the file called `name`."""
    return read_lines(stream, name, options, to_document)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield a line for each sentence, in IOB2. Predictions go beside the tags that were read."""
    for document in documents:
        people, sentences = document.entities, document.sentences or ()
        predictions = origin_of(document).predictions
        if kept_of(document).has_tags and not isinstance(document.entities, ReadEntities):
            people = tuple(
                each for each in Changes(document, "jsonl").all_entities() if each.score is None
            )
            predictions = tuple(each for each in document.entities if each.score is not None)
        columns = {
            key: tags_of(dataclasses.replace(document, entities=entities))
            for key, entities in (("ner_tags", people), (_PREDICTED, predictions))
            if entities is not None
        }
        # Offsets would mean nothing without the text.
        others = with_fields(dataclasses.replace(document, passages=(), abbreviations=()), {})
        del others["text"], others["id"]
        for index, offsets in enumerate(sentences):
            line_id = f"{document.id}-{index + 1}" if len(sentences) > 1 else document.id
            tokens = [document.text[start:end] for start, end in offsets]
            tags = {key: rows[index] for key, rows in columns.items()}
            yield dumps({"id": line_id} | others | {"tokens": tokens} | tags) + "\n"


def losses(document: Document) -> Iterator[str]:
    """Say what tokens and tags cannot hold of a document."""
    return unheld(document, "huggingface", "identifiers", "names", "relations", "abbreviations")


def to_document(record: Json, origin: Origin, options: ReadOptions) -> Document:
    """Read one line's object. The arguments are those of `jsonl.from_json`."""
    tokens = field(record, "tokens", list, origin)
    if not all(isinstance(token, str) for token in tokens):
        raise origin.error('"tokens" must be a list of strings')
    text, offsets = _placed(
        [token or " " for token in tokens], field(record, "text", str, origin, "")
    )
    key = next((key for key in _TAG_KEYS if record.get(key) is not None), None)
    given, predicted = (
        tuple(_entities(record, own, text, offsets, origin)) if own in record else None
        for own in (key, _PREDICTED)
    )
    rest = {own: value for own, value in record.items() if own not in ("tokens", key, _PREDICTED)}
    spans = [
        {"start": e.start, "end": e.end, "label": e.label, "text": e.text} for e in given or ()
    ]
    options = dataclasses.replace(options, text_column="text")
    document = from_tool(rest | {"text": text}, spans, [], origin, options)
    source = origin_of(document)
    source = source._replace(
        kept=source.kept._replace(has_tags=key is not None), predictions=predicted
    )
    return dataclasses.replace(document, sentences=(offsets,) if offsets else (), source=source)


def _placed(tokens: list[str], given: str) -> tuple[str, tuple[Offsets, ...]]:
    """The text and the tokens' places in it: the given text if it has them all, else their own."""
    offsets, end = [], 0
    for token in tokens:
        if (start := given.find(token, end)) < 0:
            return " ".join(tokens), token_offsets(tokens)
        offsets.append((start, end := start + len(token)))
    return given, tuple(offsets)


def _entities(
    record: Json, key: Any, text: str, offsets: tuple[Offsets, ...], origin: Origin
) -> list[Entity]:
    tags = field(record, key, list, origin)
    if len(tags) != len(offsets):
        raise origin.error(f'{len(offsets)} tokens have {len(tags)} "{key}"; give each token one')
    if not all(isinstance(tag, str) for tag in tags):
        names = _tag_names(Path(origin.name).parent / _INFO_FILE, key)
        if not all(type(tag) is int and 0 <= tag < len(names) for tag in tags):
            # Datasets number their tags in different orders, so any guess could be wrong.
            raise origin.error(
                f'"{key}" are numbers without names; write them as B-Gene, I-Gene and O, '
                f"or put the dataset's {_INFO_FILE} beside this file"
            )
        tags = [names[tag] for tag in tags]
    try:
        return entities_of(tags, offsets, text)
    except ValueError as error:
        raise origin.error(str(error)) from None


def _tag_names(path: Path, key: str) -> list[str]:
    try:
        return _stored_names(path.absolute(), path.stat().st_mtime_ns, key)
    except OSError, ValueError, KeyError, TypeError, RecursionError:
        return []


@functools.lru_cache(maxsize=4)
def _stored_names(path: Path, changed_at: int, key: str) -> list[str]:
    """`changed_at` only keeps the cache from serving an older file."""
    feature = json.loads(path.read_bytes())["features"][key]
    feature = feature[0] if isinstance(feature, list) else feature["feature"]
    return list(map(str, feature["names"]))
