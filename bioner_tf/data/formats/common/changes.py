"""What a writer keeps of a record that goes back into its own format, and what it adds.

People's annotations always stay. A prediction, which is whatever has a score, stays only while
the document still has it, so tagging again replaces it.
"""

import dataclasses
import itertools
from collections.abc import Container, Iterable, Iterator

from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.data.formats.common.records import (
    NO_PREDICTIONS,
    Mention,
    Origin,
    in_order,
    is_tagged,
    origin_of,
)


class Changes:
    """How a document differs from the record that it was read from.

    Args:
        document: the document to write.
        format: the format to write. For a document from another one, everything is new.

    Attributes:
        kept: what the format's reader kept of the record, or None.
        entities: the entities that the record lacks.
        relations: the relations that the record lacks.
    """

    def __init__(self, document: Document, format: str) -> None:
        origin = origin_of(document)
        if origin.format != format or origin.text != document.text:
            origin = Origin(origin.name)
        self.kept = origin.kept
        self._document, self._origin = document, origin
        self._is_as_read = document.entities is origin.entities
        self.entities = list(document.entities)
        self._current: set[Entity | Relation] = set(document.relations)
        if self._is_as_read:
            self.entities = []
        elif self.kept is not None:
            read = set(origin.entities)
            self.entities = [each for each in document.entities if each not in read]
            self._current.update(document.entities)
            self._is_as_read = read == set(document.entities)
        read_relations = set(origin.relations)
        self.relations = [each for each in document.relations if each not in read_relations]
        # An annotation that was given other identifiers takes the place of the file's own.
        self._edited = {each.identity for each in self.entities if each.score is None}
        # Its relations follow it, each at its old place in the list.
        self._moved = {
            old: new
            for old, new in zip(origin.relations, document.relations, strict=False)
            if self._edited
            and old.score is None
            and old not in self._current
            and dataclasses.replace(old, first=new.first, second=new.second) == new
        }

    def leave_in_place(self, relations: Iterable[Relation]) -> None:
        """Keep relations as the record has them, even if their mentions were linked anew.

        Args:
            relations: those that the record states by their mentions, and not by identifiers.
        """
        moved = {self._moved.pop(each) for each in relations if each in self._moved}
        self.relations = [each for each in self.relations if each not in moved]

    def keeps(self, annotation: Mention | Entity | Relation | None) -> bool:
        """Whether a part of the record is written again.

        Args:
            annotation: what was read from that part, or None if it was not understood.
        """
        if isinstance(annotation, Relation):
            is_persons = annotation.score is None and annotation not in self._moved
            return is_persons or annotation in self._current
        if annotation is None or self._is_as_read:
            return True
        if isinstance(annotation, Mention):
            annotation = annotation.entity(self._document.text)
        is_replaced = annotation.score is not None or annotation.identity in self._edited
        return annotation in self._current or not is_replaced

    def relinked[K](self, annotations: Iterable[tuple[K, Mention | Relation]]) -> dict[Entity, K]:
        """The new entities that are the record's own with other identifiers or another name.

        A writer keeps their keys, since other annotations may refer to them.

        Args:
            annotations: the record's, each with the writer's key for it.
        """
        keys = {}
        for key, each in annotations if self.entities else ():
            if isinstance(each, Mention) and not self.keeps(each):
                keys[each.entity(self._document.text).identity, each.score] = key
        found = ((each, keys.pop((each.identity, each.score), None)) for each in self.entities)
        return {entity: key for entity, key in found if key is not None}

    @property
    def mark(self) -> str:
        """The one of `MARKS` that the record needs, if any."""
        document = self._document
        if not is_tagged(document):
            return origin_of(document).mark
        is_annotated = any(each.score is None for each in self._origin.entities)
        return NO_PREDICTIONS if is_annotated and not document.entities else ""

    def all_entities(self) -> list[Entity]:
        """The record's entities that stay and the new ones, in order."""
        return in_order([*filter(self.keeps, self._origin.entities), *self.entities])

    def all_relations(self) -> list[Relation]:
        """The record's relations that stay, then the new ones."""
        return [*filter(self.keeps, self._origin.relations), *self.relations]


def free_ids(prefix: str, taken: Container[str]) -> Iterator[str]:
    """Ids such as T1, T2, ... for new annotations, passing over those that are `taken`."""
    return (each for number in itertools.count(1) if (each := f"{prefix}{number}") not in taken)
