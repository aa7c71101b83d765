"""The last stage: "Aspirin prevented stroke." gains a `Negative_Correlation` of the two."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Self

from bioner_tf.core.documents import Document, Relation
from bioner_tf.model.readouts import TokenStates
from bioner_tf.model.relations.judge import Judge, Verdict
from bioner_tf.model.relations.part import RelationPart
from bioner_tf.stages.entities import EntityStage

type _Stage = Callable[[list[Document]], list[Document]]


class RelationStage:
    """Replaces each document's relations with those that it finds between its concepts.

    Args:
        part: the head.
        entities: the first stage of the same model, whose encoder's states the head reads.
    """

    def __init__(self, part: RelationPart, entities: EntityStage) -> None:
        self._part = part
        self._entities = entities
        self._judge = Judge(part)

    @classmethod
    def of(cls, part: bytes, entities: EntityStage) -> Self:
        """The stage of a stored head.

        Args:
            part: the content of a model's `relations.npz`.
            entities: that model's first stage.
        """
        return cls(RelationPart.of(part), entities)

    @property
    def labels(self) -> tuple[str, ...]:
        """The types of entity that take part in its relations."""
        return self._part.config.labels

    def __call__(self, documents: list[Document]) -> list[Document]:
        """Relate the entities that the `documents` have."""
        return self._relate(documents, self._entities.states(documents))

    def after(self, stages: Sequence[_Stage]) -> _Stage:
        """A whole chain, in which the encoder runs once: the entities, `stages`, and this stage.

        Args:
            stages: they may change the entities, but not the texts.
        """

        def chain(documents: list[Document]) -> list[Document]:
            documents, tokens = self._entities.read(documents)
            for stage in stages:
                documents = stage(documents)
            return self._relate(documents, tokens)

        return chain

    def _relate(self, documents: list[Document], tokens: TokenStates) -> list[Document]:
        least = min(self._part.annotated.threshold, self._part.predicted.threshold)
        verdicts = self._judge.verdicts(documents, tokens, least)
        return [
            dataclasses.replace(document, relations=self._relations(own))
            for document, own in zip(documents, verdicts, strict=True)
        ]

    def _relations(self, verdicts: list[Verdict]) -> tuple[Relation, ...]:
        relations = []
        for each in verdicts:
            calibration = self._part.annotated if each.is_annotated else self._part.predicted
            if each.related >= calibration.threshold:
                score, evidence = calibration.score(each.right), (each.start, each.end)
                relations.append(Relation(each.first, each.second, each.kind, score, evidence))
        # By place and not by score, whose last digit may differ from one batch to another.
        return tuple(sorted(relations, key=lambda each: (each.evidence, each.first, each.second)))
