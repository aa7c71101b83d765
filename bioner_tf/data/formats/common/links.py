"""Relations in formats that join two mentions, where a `Relation` joins two concepts."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bioner_tf.core.concepts import concept_keys, text_key
from bioner_tf.core.documents import Document, Entity, Offsets, Relation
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
    """Each relation with a mention of either end.

    Those at its evidence's borders are best, then the first in its evidence, then the first of all.

    Args:
        document: named in the warning about a relation whose end has no mention.
        relations: those to write.
        entities: those that are written.
    """
    mentions = defaultdict(list)
    at_border: dict[tuple[str, str, int], Entity] = {}
    for entity in sorted(entities, key=lambda entity: entity.start):
        for concept in {*entity.ids, text_key(entity.text)}:
            mentions[concept].append(entity)
            for place in (("start", entity.start), ("end", entity.end)):
                at_border.setdefault((concept, *place), entity)
    left_out = []
    for relation in relations:
        # Files from earlier releases may have a colon in an end that is a text.
        ends = [
            end if end in mentions else text_key(end) for end in (relation.first, relation.second)
        ]
        if not all(end in mentions for end in ends):
            left_out.append(relation)
            continue
        start, end = relation.evidence or (-1, -1)
        opening, closing = ("start", start), ("end", end)
        for one, other in ((opening, closing), (closing, opening)):
            first, second = at_border.get((ends[0], *one)), at_border.get((ends[1], *other))
            if first and second:
                break
        else:
            first, second = (_first_within(mentions[each], start, end) for each in ends)
        yield relation, first, second
    if left_out:
        origin_of(document).warn(
            f"{len(left_out)} of the relations of {document.id!r:.80} are not written, first that "
            f"of {left_out[0].first!r:.80} and {left_out[0].second!r:.80}: each end needs a mention"
        )


def _first_within(mentions: list[Entity], start: int, end: int) -> Entity:
    place = bisect.bisect_left(mentions, start, key=lambda entity: entity.start)
    return mentions[place if place < len(mentions) and mentions[place].end <= end else 0]


def evidence_offsets(written: str) -> Offsets | None:
    """Read a relation's evidence where a format holds it as text, such as "0-61".

    Args:
        written: as `evidence_text` gives it. Anything else is no evidence.
    """
    found = re.fullmatch(r"(\d{1,12})-(\d{1,12})", written)
    return (int(found[1]), int(found[2])) if found else None


def evidence_text(relation: Relation) -> str:
    """The offsets of a relation's evidence as text, which is empty if it has none.

    Args:
        relation: the one to write.
    """
    return "{}-{}".format(*relation.evidence) if relation.evidence else ""
