"""The last step: keep what the user asked for.

It follows every stage, so an entity or a relation that is kept is the same as with no filter.
"""

import dataclasses
import reprlib
from collections.abc import Iterable, Sequence

from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.stages.plan import Names


@dataclasses.dataclass(frozen=True)
class Selection:
    """Which predictions to keep.

    Args:
        min_score: the lowest score of an entity or a relation.
        labels: the entities' types, from `chosen_labels`. None keeps all.
    """

    min_score: float = 0.0
    labels: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise BionerError(
                f"the minimum score is a probability from 0 to 1, not {self.min_score}"
            )

    def apply(self, tagged: Document, given: Document) -> Document:
        """Leave out the other entities, and each predicted relation that loses an end.

        Args:
            tagged: what the last stage gave.
            given: the same document before the first. Its predicted entities have been replaced,
                so a relation that came with it can lose an end too.
        """
        if not (self.min_score or self.labels or given.relations):
            return tagged
        entities = tuple(filter(self._keeps, tagged.entities))
        relations = tagged.relations
        if relations:
            replaced = (entity for entity in given.entities if entity.score is not None)
            gone = _concepts([*replaced, *tagged.entities]) - _concepts(entities)
            relations = tuple(each for each in relations if self._keeps_relation(each, gone))
        return dataclasses.replace(tagged, entities=entities, relations=relations)

    def _keeps(self, entity: Entity) -> bool:
        is_probable = entity.score is None or entity.score >= self.min_score
        return is_probable and (self.labels is None or entity.label in self.labels)

    def _keeps_relation(self, relation: Relation, gone: set[str]) -> bool:
        if relation.score is None:  # A person's annotation always stays.
            return True
        is_whole = gone.isdisjoint((relation.first, relation.second))
        return is_whole and relation.score >= self.min_score


def chosen_labels(asked: Names | None, known: Sequence[str]) -> tuple[str, ...] | None:
    """The labels that a user means, spelled and ordered as the model has them, or None for all.

    Args:
        asked: one string or several, with commas between the labels, in any letter case.
        known: the model's labels. Any other is refused.
    """
    if asked is None:
        return None
    lists = [asked] if isinstance(asked, str) else map(str, asked)
    names = (name for each in lists for name in ([each] if each in known else each.split(",")))
    choices = f"choose from {', '.join(known)}"
    chosen: set[str] = set()
    for name in filter(None, map(str.strip, names)):
        alike = [label for label in known if label.casefold() == name.casefold()]
        if not alike:
            raise BionerError(f"the model has no label {reprlib.repr(name)}; {choices}")
        chosen.update([name] if name in known else alike)
    if not chosen:
        raise BionerError(f"the list of labels is empty; {choices}")
    return tuple(label for label in known if label in chosen) if chosen != set(known) else None


def _concepts(entities: Iterable[Entity]) -> set[str]:
    return {key for entity in entities for key in concept_keys(entity)}
