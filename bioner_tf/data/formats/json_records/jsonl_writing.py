"""From documents to JSON objects in our own shape, which the annotation tools' writers build on."""

from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.data.formats.common.changes import Changes
from bioner_tf.data.formats.common.json_values import Json
from bioner_tf.data.formats.common.records import origin_of
from bioner_tf.data.formats.json_records.jsonl_reading import Kept

_NOTHING_KEPT = Kept({}, frozenset(), [], [])


def to_json(document: Document) -> Json:
    """A document as one JSONL line holds it.

    Args:
        document: if it was read from JSONL, its other fields stay where they were.
    """
    changes = Changes(document, "jsonl")
    kept: Kept = changes.kept or _NOTHING_KEPT
    entities = [_entity_json(entity) for entity in changes.entities]
    if earlier := [item for item, mention in kept.entities if changes.keeps(mention)]:
        entities = sorted(earlier + entities, key=lambda each: (each["start"], each["end"]))
    relations = [item for item, relation in kept.relations if changes.keeps(relation)]
    relations += map(_relation_json, changes.relations)
    annotations = {"entities": entities} | ({"relations": relations} if relations else {})
    return with_fields(document, annotations, changes.mark)


def with_fields(document: Document, annotations: Json, mark: str = "") -> Json:
    """An object with all that a document holds, where its entities and relations are given.

    Args:
        document: gives the id, the text, the metadata, the passages and the abbreviations.
        annotations: the fields that hold its entities and relations.
        mark: one of `MARKS`, which becomes a field.
    """
    kept = kept_of(document)
    own = annotations | ({mark: True} if mark else {})
    if document.passages:
        own["passages"] = [
            {"start": each.start, "end": each.end} | ({"kind": each.kind} if each.kind else {})
            for each in document.passages
        ]
    if document.abbreviations:
        own["abbreviations"] = [
            {"short": list(each.short), "long": list(each.long)} for each in document.abbreviations
        ]
    record: Json = {"id": document.id, "text": document.text}
    metadata = dict(document.metadata)
    in_place = {}
    for key, value in kept.fields.items():
        if key not in record and key not in own:  # Otherwise it moves into `metadata`.
            if key not in kept.metadata_keys:
                in_place[key] = value
            elif key in metadata:
                in_place[key] = metadata.pop(key)
    if metadata:
        if other := in_place.pop("metadata", None):
            metadata["metadata"] = other
        record["metadata"] = metadata
    return record | own | in_place


def kept_of(document: Document) -> Kept:
    """What the JSONL reader kept of a document. For one from another format, that is nothing."""
    origin = origin_of(document)
    return origin.kept if origin.format == "jsonl" else _NOTHING_KEPT


def _entity_json(entity: Entity) -> Json:
    record: Json = {
        "start": entity.start,
        "end": entity.end,
        "label": entity.label,
        "text": entity.text,
        "score": entity.score,
    }
    if entity.fragments:
        record["fragments"] = [list(fragment) for fragment in entity.fragments]
    if entity.ids:
        record["ids"] = list(entity.ids)
    if entity.name:
        record["name"] = entity.name
    return record


def _relation_json(relation: Relation) -> Json:
    record: Json = {"first": relation.first, "second": relation.second, "label": relation.label}
    if relation.score is not None:
        record["score"] = relation.score
    if relation.evidence:
        record["evidence"] = list(relation.evidence)
    if relation.metadata:
        record["metadata"] = dict(relation.metadata)
    return record
