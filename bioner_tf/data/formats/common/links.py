"""Relations in formats that join two mentions, where a `Relation` joins two concepts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bioner_tf.core.concepts import concept_keys, text_key
from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.data.formats.common.records import origin_of


def relation_between(
    first: Entity,
    second: Entity,
    label: str,
    score: float | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Relation:
    """The relation of two mentions. Its evidence runs from one to the other.

    Args:
        first: the mention that it starts from.
        second: the mention that it points to.
        label: its kind.
        score: a prediction's probability.
        metadata: what else the file says of it.
    """
    evidence = min(first.start, second.start), max(first.end, second.end)
    ends = concept_keys(first)[0], concept_keys(second)[0]
    return Relation(*ends, label, score, evidence, metadata or {})


def mention_pairs(
    document: Document, relations: Iterable[Relation], entities: Iterable[Entity]
) -> Iterator[tuple[Relation, Entity, Entity]]:
    """Each relation with a mention of either end: at its evidence's borders, or else the first.

    Args:
        document: named in the warning about a relation whose end has no mention.
        relations: those to write.
        entities: those that are written.
    """
    index: dict[tuple[str, str, int], Entity] = {}
    for entity in entities:
        for concept in (*entity.ids, text_key(entity.text)):
            for place in (("start", entity.start), ("end", entity.end), ("any", 0)):
                index.setdefault((concept, *place), entity)
    left_out = []
    for relation in relations:
        start, end = relation.evidence or (-1, -1)
        opening, closing, anywhere = ("start", start), ("end", end), ("any", 0)
        for one, other in ((opening, closing), (closing, opening), (anywhere, anywhere)):
            first, second = index.get((relation.first, *one)), index.get((relation.second, *other))
            if first and second:
                yield relation, first, second
                break
        else:
            left_out.append(relation)
    if left_out:
        origin_of(document).warn(
            f"{len(left_out)} of the relations of {document.id!r:.80} are not written, first that "
            f"of {left_out[0].first!r:.80} and {left_out[0].second!r:.80}: each end needs a mention"
        )
