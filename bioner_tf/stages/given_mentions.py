"""Find the relations among the mentions that documents came with."""

import dataclasses
import logging
import os
from collections.abc import Iterable, Iterator

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.files.stored import RELATIONS
from bioner_tf.model.folder import load_model
from bioner_tf.model.relations.mentions import label_number
from bioner_tf.stages.entities import EntityStage
from bioner_tf.stages.relations import RelationStage
from bioner_tf.text.batching import in_batches

logger = logging.getLogger(__name__)


def relate_mentions(
    documents: Iterable[Document], model: str | os.PathLike[str] = "pubmed", min_score: float = 0.0
) -> Iterator[Document]:
    """Yield each document with new relations in place of its own. All else stays as it is.

    Args:
        documents: with their mentions, under the model's labels or a common corpus's.
        model: a folder, or a bundled model's name.
        min_score: leave out relations that are less probable.
    """
    opened = load_model(model)
    if RELATIONS not in opened.parts:
        remedy = "choose --model pubmed, or train on a corpus that has them"
        raise BionerError(f"this model has not learnt relations; {remedy}", model)
    stage = RelationStage.of(opened.parts[RELATIONS], EntityStage.of(opened))
    labels: set[str] = set()
    for batch in in_batches(documents):
        for document in stage(batch):
            labels.update(entity.label for entity in document.entities)
            kept = tuple(each for each in document.relations if (each.score or 0) >= min_score)
            yield dataclasses.replace(document, relations=kept)
    known = (*stage.labels, *opened.vocabulary.labels)
    if not labels:
        logger.warning(
            "the input has no mentions to relate; `bioner tag --model pubmed` finds both"
        )
    elif unknown := sorted(label for label in labels if label_number(label, known) is None):
        logger.warning(
            "mentions labelled %.200s took no part; this model relates %s",
            *(", ".join(map(repr, unknown)), ", ".join(stage.labels)),
        )
