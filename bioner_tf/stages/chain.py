"""The stages that `Tagger` runs, in order.

A stage takes a batch of documents, and returns them in the same order with more on them. Several
threads may call it at once, and a document's result must not depend on the rest of its batch.
The command, the server and the bulk job all call `Tagger`, so a stage listed here reaches each.

No stage needs another but the first. Without `abbreviations`, a short form stands for itself, and
without `link`, a relation's ends are texts. A stage's module is imported only if it runs.
"""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import ABBREVIATIONS, CONSISTENCY, LINK, RELATE
from bioner_tf.files.stored import RELATIONS
from bioner_tf.model.model import Model
from bioner_tf.stages.entities import EntityStage
from bioner_tf.stages.plan import Plan

type Stage = Callable[[list[Document]], list[Document]]


@dataclass(frozen=True)
class Chain:
    """A plan's stages, open and ready. It is a stage itself.

    Args:
        labels: the types of entity that it finds.
        plan: with the version of the lexicon that is open.
        steps: what to call, in order.
        model: the one that it runs, unless it runs an export.
    """

    labels: tuple[str, ...]
    plan: Plan
    steps: tuple[Stage, ...]
    model: Model | None = None

    @classmethod
    def of(cls, model: Model, plan: Plan) -> Self:
        """The chain that runs a model in this process.

        Args:
            model: its weights must not change afterwards.
            plan: what follows the entities.
        """
        chain = cls.after(EntityStage.of(as_planned(model, plan)), model.parts, plan)
        return dataclasses.replace(chain, model=model)

    @classmethod
    def after(cls, entities: EntityStage, parts: Mapping[str, bytes], plan: Plan) -> Self:
        """The chain that begins with any graph, such as an export's.

        Args:
            entities: the first stage.
            parts: what the later ones have learnt, as in `Model.parts`.
            plan: which of them run.
        """
        later: list[Stage] = []
        if ABBREVIATIONS in plan.stages:
            from bioner_tf.stages.abbreviations import find_abbreviations

            later.append(find_abbreviations)
        if CONSISTENCY in plan.stages:
            from bioner_tf.stages.consistency import make_consistent

            later.append(make_consistent)
        if LINK in plan.stages:
            from bioner_tf.lexicon.learnt import PART

            later.append(link := plan.open_link(parts.get(PART), entities.labels))
            plan = dataclasses.replace(plan, lexicon_version=link.lexicon_version)
        if RELATE not in plan.stages:
            return cls(entities.labels, plan, (entities, *later))
        if RELATIONS not in parts:
            raise BionerError(
                f"the model names the stage {RELATE} but has no {RELATIONS}; "
                "skip that stage, or train on a corpus that has relations"
            )
        from bioner_tf.stages.relations import RelationStage

        # It wraps the others, so that the entities and the relations share one pass of the encoder.
        return cls(
            entities.labels, plan, (RelationStage.of(parts[RELATIONS], entities).after(later),)
        )

    def __call__(self, documents: list[Document]) -> list[Document]:
        return functools.reduce(lambda batch, step: step(batch), self.steps, documents)


def as_planned(model: Model, plan: Plan) -> Model:
    """The `model` with the stages of a `plan`. Its graph then gives no states that none reads."""
    unused = () if RELATE in plan.stages else (RELATIONS,)
    parts = {name: content for name, content in model.parts.items() if name not in unused}
    return dataclasses.replace(model, stages=plan.stages, parts=parts)
