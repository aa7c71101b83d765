"""The stages that `Tagger` runs, in order.

A stage takes a batch of documents, and returns them in the same order with more on them. Several
threads may call it at once, and a document's result must not depend on the rest of its batch.
The command, the server and the bulk job all call `Tagger`, so a stage listed here reaches each.
"""

from collections.abc import Callable

from bioner_tf.core.documents import Document
from bioner_tf.stages.entities import EntityStage

type Stage = Callable[[list[Document]], list[Document]]


def stages_for(entities: EntityStage) -> list[Stage]:
    """A model's whole chain.

    Args:
        entities: its first stage, which the later ones build on.
    """
    return [entities]
