"""What a run gives its model beside the entities: stages to run, and a head for relations."""

import dataclasses
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import RELATE
from bioner_tf.model.inheritance import inherit_stages
from bioner_tf.model.model import Model
from bioner_tf.training.relations.examples import typed_relations
from bioner_tf.training.relations.fitting import RelationCorpus, calibrate_head, fit_head
from bioner_tf.training.sampling import hold_out

logger = logging.getLogger(__name__)

# A head that has seen fewer would only guess.
LEAST_RELATIONS = 20
_HELD_OUT_SHARE = 0.1


@dataclass(frozen=True)
class LaterStages:
    """The part of a job that follows its last epoch.

    Args:
        names: the stages that the user chose. None stands for the parent's, and `relate`.
        corpora: those that teach relations, if any.
        held_out: the documents that calibrate the head.
    """

    names: tuple[str, ...] | None = None
    corpora: Sequence[RelationCorpus] = ()
    held_out: Sequence[Document] = ()

    @classmethod
    def plan(
        cls, names: tuple[str, ...] | None, corpora: Sequence[Corpus], validation: Corpus | None
    ) -> Self:
        """Choose what teaches relations, before any epoch, so that a mistake shows at once.

        Args:
            names: the stages that the user chose, if any.
            corpora: those to train on. A teacher's output teaches no relations.
            validation: calibrates the head if it has relations. Otherwise a part of the first
                corpus with relations in several documents does.
        """
        if names is not None and RELATE not in names:
            return cls(names)
        marked = [_marked(corpus) for corpus in corpora if not corpus.soft]
        total = sum(len(document.relations) for own in marked for document in own)
        marked = [own for own in marked if typed_relations(own)]
        usable = sum(len(typed_relations(own)) for own in marked)
        held_out = _marked(validation) if validation else []
        for number, own in enumerate(marked):
            if not typed_relations(held_out):
                marked[number], held_out = _split(own)
        if usable < LEAST_RELATIONS or not typed_relations(held_out):
            fault = (
                f"learning relations takes {LEAST_RELATIONS} or more between mentions, and the "
                f"corpora have {usable}"
                if usable < LEAST_RELATIONS
                else "learning relations takes two documents of a corpus that have some, or --dev"
            )
            if names is not None:
                raise BionerError(f"{fault}; leave {RELATE} out of --stages")
            if total:
                logger.warning("%s; the model will find none", fault)
            return cls()
        given = sum(len(d.relations) for c in corpora if not c.soft for d in c.documents)
        if total < given:
            logger.warning(
                "%d training relations are predictions beside a person's; they are not learnt",
                given - total,
            )
        if usable < total:
            logger.warning(
                "%d of %d training relations have an end with no mention, join a concept to "
                "itself, or join two labels that hardly any other does; they are not learnt",
                *(total - usable, total),
            )
        return cls(names, list(map(RelationCorpus, marked)), held_out)

    def identity(self) -> dict[str, Any]:
        """All that decides the result. The epochs do not depend on it."""
        parts = [*(corpus.documents for corpus in self.corpora), self.held_out]
        annotations = json.dumps([list(map(_as_data, part)) for part in parts])
        digest = hashlib.sha256(annotations.encode()).hexdigest() if self.corpora else None
        return {"stages": None if self.names is None else list(self.names), "relations": digest}

    def added_to(self, model: Model, parent: Model | None, seed: int) -> Model:
        """Finish a model.

        Args:
            model: with its best epoch's weights.
            parent: the model that it was fine-tuned from, if any.
            seed: the run's.
        """
        record = self.identity()
        if self.corpora:
            part = fit_head(model, self.corpora, seed)
            calibration, record["relation_f1"] = calibrate_head(model, part, self.held_out)
            part = dataclasses.replace(part, annotated=calibration, predicted=calibration)
            model = part.added_to(model)
        if parent and self.names is not None:  # It lends its parts, but the user has chosen.
            parent = dataclasses.replace(parent, stages=())
        if parent:
            model = inherit_stages(model, parent)
        stages = model.stages if self.names is None else self.names
        provenance = {**model.provenance, "later_stages": record}
        return dataclasses.replace(model, stages=stages, provenance=provenance)


def _marked(corpus: Corpus) -> list[Document]:
    """Its documents, with only the entities of the labels that it states.

    A person marks all of a document's relations, so predictions beside those are left out.
    """
    labels = corpus.labels
    return [
        dataclasses.replace(
            d,
            entities=tuple(e for e in d.entities if labels is None or e.label in labels),
            relations=tuple(r for r in d.relations if r.score is None) or d.relations,
        )
        for d in corpus.documents
    ]


def _split(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Those to learn from and those to hold out. Both have relations, or none is held out."""
    related: list[int] = []
    others: list[int] = []
    for number, document in enumerate(documents):
        (related if typed_relations([document]) else others).append(number)
    if len(related) < 2:
        return documents, []
    held = {n for group in (related, others) for n in hold_out(group, _HELD_OUT_SHARE)[1]}
    kept = [document for number, document in enumerate(documents) if number not in held]
    return kept, [documents[number] for number in sorted(held)]


def _as_data(document: Document) -> list[Any]:
    return [
        [(each.start, each.end, concept_keys(each)) for each in document.entities],
        [(each.first, each.second, each.label) for each in document.relations],
    ]
