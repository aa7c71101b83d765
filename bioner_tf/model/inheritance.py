"""What a fine-tuned model keeps of its parent's later stages."""

import dataclasses
import logging

from bioner_tf.core.labels import PUBMED_LABELS, pubmed_label
from bioner_tf.core.stage_names import LINK, RELATE, in_order
from bioner_tf.files.stored import RELATIONS
from bioner_tf.model.model import Model

logger = logging.getLogger(__name__)


def inherit_stages(model: Model, parent: Model) -> Model:
    """Give a model those of its parent's stages and parts that are still valid.

    The relation head is not: it read the states of the encoder as that was before fine-tuning.
    Nor is `link`, if the model has none of the types that its parent or a usual lexicon links.

    Args:
        model: the fine-tuned model. Its own stages and parts, such as a new relation head, stay.
        parent: the model that it started from.
    """
    linked = {*PUBMED_LABELS, *map(pubmed_label, parent.vocabulary.labels)}
    can_link = not linked.isdisjoint(map(pubmed_label, model.vocabulary.labels))
    lost = (RELATE,) if can_link else (RELATE, LINK)
    stages = in_order([*model.stages, *(name for name in parent.stages if name not in lost)])
    parts = {name: content for name, content in parent.parts.items() if name != RELATIONS}
    if RELATE in parent.stages and RELATE not in stages:
        logger.warning(
            "the new model keeps its parent's stages (%s) but not %s, whose head fits only the "
            "parent's weights; to learn a new one, train on a corpus that has relations",
            *(", ".join(stages) or "none", RELATE),
        )
    return dataclasses.replace(model, stages=stages, parts={**parts, **model.parts})
