"""Documents to learn from, and how far their annotations go."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bioner_tf.core.documents import Document


@dataclass(frozen=True)
class Corpus:
    """One of the corpora that a model is trained on.

    Args:
        documents: annotated texts.
        labels: the types that it marks throughout. Its other annotations are not used, and where
            it shows no entity, there may still be one of another type. By default, all that occur.
        soft: its entities' scores are a teacher's probabilities, to be learnt as such. Such
            entities may overlap, and none of these documents is used for validation.
    """

    documents: Iterable[Document]
    labels: Collection[str] | None = None
    soft: bool = False
