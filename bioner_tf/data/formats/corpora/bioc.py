"""BioC's data model, in the shape of its JSON form, to and from documents."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from bioner_tf.core.documents import Abbreviation, Document, Offsets, Passage, Relation
from bioner_tf.data.formats.common.changes import Changes, free_ids
from bioner_tf.data.formats.common.json_values import as_text, field
from bioner_tf.data.formats.common.records import (
    MARKS,
    Mention,
    Origin,
    annotated,
    checked,
    fitting,
)
from bioner_tf.data.formats.corpora import bioc_notes, composites
from bioner_tf.data.formats.corpora.bioc_layout import Layout, Node, new_layout, read_layout
from bioner_tf.data.formats.corpora.identifiers import RelationEnds, spelling_of

COLLECTION_FIELDS = ("source", "date", "key")
# The `bioc` package adds the last two to say what it wrote.
_DOCUMENT_KEYS = ("id", "infons", "passages", "annotations", "relations", "bioctype", "version")
# PubTator 3 adds these keys, which repeat the id and the relations.
_REPEATING_KEYS = ("_id", "relations_display")
_PASSAGE_INFONS = ("type", "section_type")


class _Kept(NamedTuple):
    collection: Node
    record: Node
    layout: Layout
    # Each annotation and relation that was understood, with what it was read as.
    notes: list[tuple[Node, Mention | Relation]]
    abbreviations: tuple[Abbreviation, ...] = ()


class Reader:
    """Makes the documents of one file, whose offsets count either characters or UTF-8 bytes."""

    def __init__(self) -> None:
        self._in_bytes = self._has_chosen = False

    def to_document(self, record: Node, collection: Node, origin: Origin) -> Document:
        """Read the file's next document.

        Args:
            record: the document's node.
            collection: the collection's own fields, which the writers put back.
            origin: where the document stands.
        """
        nodes = list(_nodes(record, origin))
        for mark in MARKS:
            if field(record, "infons", dict, origin, {}).pop(mark, None):
                origin = origin._replace(mark=mark)
        layout, annotations = self._best_reading(nodes, origin)
        notes = _Notes(nodes, annotations, layout, origin)
        mentions = [pair for pair in annotations if id(pair[0]) not in notes.forms]
        metadata = _metadata(record, origin)
        parts = composites.as_metadata((each, *bioc_notes.columns(at)) for at, each in mentions)
        document = Document(
            _document_id(record, metadata),
            layout.text,
            passages=_passages(layout),
            abbreviations=tuple(notes.abbreviations),
            relations=tuple(relation for _, relation in notes.relations),
            metadata=metadata | parts,
        )
        checked(document, list(notes.forms.values()), origin)
        kept = _Kept(
            collection, record, layout, [*mentions, *notes.relations], document.abbreviations
        )
        has_extras = _has_other_infons(nodes, origin) or notes.has_extras
        origin = origin._replace(format="bioc", kept=kept, has_extras=has_extras)
        return annotated(document, [mention for _, mention in mentions], origin)

    def _best_reading(
        self, nodes: list[Node], origin: Origin
    ) -> tuple[Layout, list[tuple[Node, Mention]]]:
        """No file states its unit. Where both fit alike, that of the document before wins."""
        readings = {}
        for in_bytes in (self._in_bytes, not self._in_bytes):
            layout = read_layout(nodes[0], origin, in_bytes)
            readings[in_bytes] = layout, list(_annotations(nodes, layout, origin))
            if layout.text.isascii():
                return readings[in_bytes]
        in_bytes = min(readings, key=lambda unit: _misfit(*readings[unit], origin))
        if self._has_chosen and in_bytes != self._in_bytes:
            units = ("characters", "UTF-8 bytes")
            origin.warn(
                f"offsets count {units[in_bytes]} here, and so do new ones; "
                f"in earlier documents they were taken for {units[not in_bytes]}"
            )
        self._in_bytes, self._has_chosen = in_bytes, True
        return readings[in_bytes]


class _Notes:
    """A document's relations, sorted into abbreviations and the others."""

    def __init__(
        self,
        nodes: list[Node],
        annotations: list[tuple[Node, Mention]],
        layout: Layout,
        origin: Origin,
    ) -> None:
        self.relations: list[tuple[Node, Relation]] = []
        self.abbreviations: list[Abbreviation] = []
        # The annotations that are short or long forms, and so no entities, by their `id()`.
        self.forms: dict[int, Mention] = {}
        self.has_extras = False
        self._mentions = {id(node): mention for node, mention in annotations}
        fits = fitting(list(self._mentions.values()), layout.text, origin)
        self._fitting = set(itertools.compress(self._mentions, fits))
        self._text, self._origin = layout.text, origin
        self._ends = RelationEnds((mention.label, mention.ids) for _, mention in annotations)
        anywhere = {as_text(node.get("id")): id(node) for node, _ in annotations}
        for holder in nodes:
            # Some files number the annotations of each passage anew.
            near = {as_text(each.get("id")): id(each) for each in holder.get("annotations") or ()}
            for relation in field(holder, "relations", list, origin, []):
                members = bioc_notes.members(relation, origin)
                self._add(
                    relation, [(role, near.get(at) or anywhere.get(at, 0)) for role, at in members]
                )

    def _add(self, node: Node, members: list[tuple[str, int]]) -> None:
        targets = [
            self._mentions[key].entity(self._text) if key in self._fitting else None
            for _, key in members
        ]
        by_role = {role: target for (role, _), target in zip(members, targets, strict=True)}
        if len(members) == 2 and by_role.keys() == set(bioc_notes.FORMS):
            self.forms |= {key: self._mentions[key] for _, key in members if key}
            short, long = map(by_role.get, bioc_notes.FORMS)
            if short and long:
                self.abbreviations.append(
                    Abbreviation((short.start, short.end), (long.start, long.end))
                )
            self.has_extras |= not (short and long) or any(
                each and each.fragments for each in targets
            )
        elif relation := bioc_notes.read_relation(node, targets, self._ends, self._origin):
            self.relations.append((node, relation))
            self.has_extras |= bool(members)  # Their roles.
        else:
            self.has_extras = True


def _nodes(record: Node, origin: Origin) -> Iterator[Node]:
    """The document, and its passages and sentences in order."""
    passages = field(record, "passages", list, origin)
    yield record
    for passage in passages:
        sentences = field(passage, "sentences", list, origin, [])
        for node in (passage, *sentences):
            misplaced = ("documents", "passages", *(() if node is passage else ("sentences",)))
            if key := next((key for key in misplaced if field(node, key, list, origin, [])), ""):
                raise origin.error(f'a passage or sentence holds "{key}"; mend the brackets')
            yield node


def _annotations(
    nodes: list[Node], layout: Layout, origin: Origin
) -> Iterator[tuple[Node, Mention]]:
    shifts = {id(piece.node): piece.shift for piece in layout.pieces}
    for node in nodes:
        for each in field(node, "annotations", list, origin, []):
            yield each, bioc_notes.read_mention(each, layout, shifts.get(id(node), 0), origin)


def _misfit(
    layout: Layout, annotations: list[tuple[Node, Mention]], origin: Origin
) -> tuple[int, ...]:
    mentions = [mention for _, mention in annotations]
    return fitting(mentions, layout.text, origin).count(False), *layout.oddities


def _passages(layout: Layout) -> tuple[Passage, ...]:
    places = [piece.place for piece in layout.pieces]
    if places == [Passage(0, len(layout.text))]:
        return ()
    sizes = (len(layout.text[each.start : each.end].rstrip()) for each in places)
    return tuple(
        Passage(each.start, each.start + size, each.kind)
        for each, size in zip(places, sizes, strict=True)
    )


def own_fields(record: Node) -> Node:
    """What a JSON document holds beyond BioC's keys, as PubTator 3's do."""
    return {
        key: value
        for key, value in record.items()
        if key not in _DOCUMENT_KEYS and value not in (None, "", [], {})
    }


def _metadata(record: Node, origin: Origin) -> dict[str, Any]:
    """NCBI puts an article's journal, year and authors into the infons of its first passage."""
    front = field(record["passages"][0], "infons", dict, origin, {}) if record["passages"] else {}
    return (
        {key: value for key, value in front.items() if key not in _PASSAGE_INFONS}
        | {key: value for key, value in own_fields(record).items() if key not in _REPEATING_KEYS}
        | field(record, "infons", dict, origin, {})
    )


def _document_id(record: Node, metadata: dict[str, Any]) -> str:
    """A full text from NCBI has its PMC number as its id, which is another paper's PMID."""
    stated = as_text(record.get("id")).strip()
    pmc, pmid = (
        as_text(metadata.get(key) or metadata.get(infon)).strip()
        for key, infon in (("pmcid", "article-id_pmc"), ("pmid", "article-id_pmid"))
    )
    if stated and stated == pmc.removeprefix("PMC"):
        return pmid if re.fullmatch(r"[1-9]\d*", pmid) else f"PMC{stated}"
    return stated


def _has_other_infons(nodes: list[Node], origin: Origin) -> bool:
    """Whether there are infons that the values lack. Also checks what only the writers use."""
    found = False
    for index, node in enumerate(nodes):
        field(node, "offset", int, origin, 0)
        infons = field(node, "infons", dict, origin, {})
        # Those of the document and of its first passage are metadata.
        found |= "section_type" in infons or (index > 1 and bool(infons.keys() - {"type"}))
        found |= any(map(bioc_notes.has_other_infons, node.get("annotations") or ()))
        for relation in node.get("relations") or ():
            field(relation, "infons", dict, origin, {})
    return found


def to_record(document: Document) -> tuple[Node, Node]:
    """The collection's own fields, and the node of the document, with all that it holds now."""
    changes = Changes(document, "bioc")
    kept: _Kept | None = changes.kept
    if not kept:
        layout = new_layout(document)
        kept = _Kept({}, {"passages": [piece.node for piece in layout.pieces]}, layout, [])
    record, origin = kept.record, Origin(document.id)
    draft = _Draft(kept, changes)
    draft.add_values(document, changes)
    result = draft.completed(record, ("passages", "sentences"))
    stated = _metadata(record, origin)
    metadata = composites.Composites(document).other_metadata
    new = {
        key: value for key, value in metadata.items() if key not in stated or stated[key] != value
    }
    if changes.mark:
        new[changes.mark] = True
    result["infons"] = result["infons"] | bioc_notes.as_infons(new)
    is_renamed = document.id != _document_id(record, stated)
    document_id = document.id if is_renamed else as_text(record.get("id"))
    return kept.collection, {"id": ""} | result | {"id": document_id}


class _Draft:
    """The annotations and relations to take out of a record, and those to put in."""

    def __init__(self, kept: _Kept, changes: Changes) -> None:
        self._kept = kept
        self._added: defaultdict[tuple[int, str], list[Node]] = defaultdict(list)
        holders = list(_nodes(kept.record, Origin("")))
        relations = [each for node in holders for each in node.get("relations") or ()]
        self._relinked = changes.relinked(kept.notes)
        changes.leave_in_place(
            value
            for node, value in kept.notes
            if isinstance(value, Relation) and not bioc_notes.end_keys(node.get("infons") or {})
        )
        # The new infons of each annotation that was linked anew, by its `id()`.
        self._infons: dict[int, Node] = {}
        stale = {id(node) for node, value in kept.notes if not changes.keeps(value)}
        stale.difference_update(map(id, self._relinked.values()))
        notes = [each for node in holders for each in node.get("annotations") or ()] + relations
        # An annotation that a remaining relation refers to has to stay.
        needed = {
            at
            for each in relations
            if id(each) not in stale
            for _, at in bioc_notes.members(each, Origin(""))
        }
        self._dropped = {
            id(each)
            for each in notes
            if id(each) in stale and as_text(each.get("id")) not in needed
        }
        taken = {as_text(each.get("id")) for each in notes if id(each) not in self._dropped}
        self._free_ids = {"annotations": free_ids("T", taken), "relations": free_ids("R", taken)}

    def add_values(self, document: Document, changes: Changes) -> None:
        """Add what the document has and the record lacks."""
        spelling, parts = spelling_of(document), composites.Composites(document)
        for entity in changes.entities:
            ids, texts = parts.columns(entity, spelling)
            infons = {"type": entity.label, "identifier": ids if entity.ids or texts else None}
            details = {"name": entity.name, "parts": texts, "score": entity.score}
            if (node := self._relinked.pop(entity, None)) is None:
                self._annotate(entity.pieces, infons | details)
            else:
                self._infons[id(node)] = {"infons": bioc_notes.as_infons(infons | details)}
        known = set(self._kept.abbreviations)
        for each in (each for each in document.abbreviations if each not in known):
            nodes = [
                {"refid": self._annotate((place,), {"type": "ABBR", "ABBR": role}), "role": role}
                for role, place in zip(bioc_notes.FORMS, (each.short, each.long), strict=True)
            ]
            self._add(self._kept.record, "relations", {"infons": {"type": "ABBR"}, "nodes": nodes})
        if changes.relations:
            ends = RelationEnds((each.label, each.ids) for each in changes.all_entities())
            for relation in changes.relations:
                self._add(
                    self._kept.record,
                    "relations",
                    bioc_notes.relation_node(relation, ends, spelling),
                )

    def completed(self, node: Node, levels: tuple[str, ...]) -> Node:
        """A copy with the changes made, and with every key that strict readers expect."""
        copy = node | {"infons": node.get("infons") or {}}
        for key in ("annotations", "relations"):
            earlier = [each for each in node.get(key) or () if id(each) not in self._dropped]
            earlier = [each | self._infons.get(id(each), {}) for each in earlier]
            copy[key] = earlier + self._added[id(node), key]
        if levels:
            children = node.get(levels[0]) or []
            copy[levels[0]] = [self.completed(child, levels[1:]) for child in children]
        return copy

    def _annotate(self, pieces: tuple[Offsets, ...], infons: Node) -> str:
        layout = self._kept.layout
        piece = layout.piece_around(pieces[0][0], max(end for _, end in pieces))
        holder, shift = (piece.node, piece.shift) if piece else (self._kept.record, 0)
        return self._add(
            holder, "annotations", bioc_notes.annotation_node(pieces, infons, layout, shift)
        )

    def _add(self, holder: Node, key: str, note: Node) -> str:
        note_id = next(self._free_ids[key])
        self._added[id(holder), key].append({"id": note_id} | note)
        return note_id
