"""BioC's annotations and relations, to and from values.

BioC leaves their infons open. We read those of NCBI's files, and write BioRED's.
"""

from collections.abc import Mapping
from typing import Any

from bioner_tf.core.documents import Entity, Offsets, Relation
from bioner_tf.data.formats.common.json_values import as_text, field, probability
from bioner_tf.data.formats.common.links import evidence_offsets, evidence_text, relation_between
from bioner_tf.data.formats.common.records import Mention, Origin
from bioner_tf.data.formats.corpora.bioc_layout import Layout, Node
from bioner_tf.data.formats.corpora.identifiers import RelationEnds, Spelling, read_ids, says_more

# The infons that hold a mention's identifiers, with the label that explains a bare number there.
_ID_KEYS = {
    **dict.fromkeys(("identifier", "Identifier", "MESH", "concept", "concept_id", "cui"), ""),
    **dict.fromkeys(("NCBI Gene", "NCBI Gene identifier"), "Gene"),
    "NCBI Taxonomy": "Species",
}
# The infons that hold a relation's ends in BioRED, PubTator 3 and BC5CDR.
_END_KEYS = (("entity1", "entity2"), ("role1", "role2"), ("Chemical", "Disease"))
_LABEL_KEYS = ("type", "relation")
# The roles of an abbreviation's two annotations in NCBI's abbreviation corpora.
FORMS = ("ShortForm", "LongForm")


def read_mention(annotation: Node, layout: Layout, shift: int, origin: Origin) -> Mention:
    """An annotation as a mention.

    Args:
        annotation: the node.
        layout: its document's.
        shift: that of the piece that holds it.
        origin: where the document stands, for errors.
    """
    fragments = []
    for location in field(annotation, "locations", list, origin, []):
        start = field(location, "offset", int, origin) + shift
        end = start + field(location, "length", int, origin)
        fragments.append((layout.position(start), layout.position(end)))
    infons = field(annotation, "infons", dict, origin, {})
    label, key = as_text(infons.get("type")).strip(), _id_key(infons)
    ids = read_ids(as_text(infons.get(key)), _ID_KEYS[key] or label)
    text = field(annotation, "text", str, origin, "") or None
    name = as_text(infons.get("name")) or None
    return Mention(fragments, label, text, origin.line, probability(infons.get("score")), ids, name)


def columns(annotation: Node) -> tuple[str, str]:
    """An annotation's identifiers and the texts of its parts, as PubTator would have them."""
    infons = annotation.get("infons") or {}
    return as_text(infons.get(_id_key(infons))), as_text(infons.get("parts"))


def has_other_infons(annotation: Node) -> bool:
    """Whether an annotation says more than its mention does."""
    infons = annotation.get("infons") or {}
    known = {"type", "score", "name", "parts", "ABBR", _id_key(infons)}
    return bool(infons.keys() - known) or says_more(columns(annotation)[0])


def _id_key(infons: Node) -> str:
    return next((key for key in _ID_KEYS if key in infons), "identifier")


def members(relation: Node, origin: Origin) -> list[tuple[str, str]]:
    """The role and the annotation's id of each of a relation's nodes."""
    nodes = field(relation, "nodes", list, origin, [])
    return [(field(node, "role", str, origin, ""), as_text(node.get("refid"))) for node in nodes]


def read_relation(
    relation: Node, targets: list[Entity | None], ends: RelationEnds, origin: Origin
) -> Relation | None:
    """A relation of two concepts or two annotations, or None for any other.

    Args:
        relation: the node.
        targets: the entity that each of its own nodes refers to.
        ends: its document's.
        origin: where the document stands, for errors.
    """
    infons = dict(field(relation, "infons", dict, origin, {}))
    label_key = next((key for key in _LABEL_KEYS if key in infons), "type")
    label = as_text(infons.pop(label_key, None)) or "relation"
    score = probability(infons.pop("score", None))
    if keys := end_keys(infons):
        first, second = (_end(key, infons.pop(key), ends) for key in keys)
        return Relation(first, second, label, score, _evidence(infons), infons)
    match targets:
        case [Entity() as one, Entity() as other]:
            return relation_between(one, other, label, score, infons)
    return None


def end_keys(infons: Node) -> tuple[str, ...]:
    """Which of a relation's `infons` name its ends. None does if it refers to annotations."""
    return next((keys for keys in _END_KEYS if all(map(infons.get, keys))), ())


def _end(key: str, value: Any, ends: RelationEnds) -> str:
    """PubTator 3 gives an end's type too: as an object in JSON, and as `Gene|7157` in XML."""
    if isinstance(value, dict):
        return ends.read(as_text(value.get("identifier")), as_text(value.get("type")))
    label, bar, spelled = as_text(value).partition("|")
    return ends.read(spelled, label) if bar and "role" in key else ends.read(as_text(value))


def _evidence(infons: Node) -> Offsets | None:
    """Take the offsets that `relation_node` wrote out of the infons."""
    if offsets := evidence_offsets(as_text(infons.get("evidence"))):
        del infons["evidence"]
    return offsets


def annotation_node(
    pieces: tuple[Offsets, ...], infons: Mapping[str, Any], layout: Layout, shift: int
) -> Node:
    """An annotation, still without its id.

    Args:
        pieces: the stretches of text that it covers.
        infons: those without a value are left out.
        layout: its document's.
        shift: that of the piece that will hold it.
    """
    offsets = layout.offsets
    return {
        "infons": as_infons(infons),
        "text": " ".join(layout.text[start:end] for start, end in pieces),
        "locations": [
            {"offset": offsets[start] - shift, "length": offsets[end] - offsets[start]}
            for start, end in pieces
        ],
    }


def relation_node(relation: Relation, ends: RelationEnds, spelling: Spelling) -> Node:
    """A relation, still without its id.

    Args:
        relation: the value.
        ends: its document's.
        spelling: its document's.
    """
    own = {
        "type": relation.label,
        "entity1": ends.spell(relation.first, spelling),
        "entity2": ends.spell(relation.second, spelling),
        "score": relation.score,
        "evidence": evidence_text(relation),
    }
    return {"infons": as_infons(relation.metadata) | as_infons(own), "nodes": []}


def as_infons(values: Mapping[str, Any]) -> dict[str, str]:
    """Infons are strings. Other values are written as JSON, and empty ones left out."""
    return {key: text for key, value in values.items() if (text := as_text(value))}
