"""A tagger's scores on gold documents, as result files hold them."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.scoring import score

if TYPE_CHECKING:
    from bioner_tf.tagger import Tagger

_BINS = 10

# Each gold document, with the same document as a tagger saw it.
type Pairs = Sequence[tuple[Document, Document]]


def tagged(tagger: Tagger, gold: Sequence[Document]) -> Pairs:
    """Each of the `gold` documents beside what `tagger` finds in it."""
    return list(zip(gold, tagger.tag(gold), strict=True))


def scores_of(
    pairs: Pairs, min_score: float = 0.0, labels: Collection[str] | None = None
) -> dict[str, Any]:
    """The scores of the `pairs`, of predictions from `min_score` up, and with `labels` of those."""

    def counts(entity: Entity) -> bool:
        return entity.score >= min_score and (labels is None or entity.label in labels)

    counted = ((gold.entities, list(filter(counts, found.entities))) for gold, found in pairs)
    return score(counted).as_json()


def reliability(scores: np.ndarray, correct: np.ndarray) -> dict[str, Any]:
    """Equal-width bins, and the gap between score and precision, averaged over entities."""
    numbers = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    bins = [
        {"count": int(own.sum()), "score": scores[own].mean(), "precision": correct[own].mean()}
        for own in (numbers == number for number in np.unique(numbers))
    ]
    gaps = math.fsum(b["count"] * abs(b["score"] - b["precision"]) for b in bins)
    return {"error": gaps / len(scores), "bins": bins}


def reliability_of(pairs: Pairs) -> dict[str, Any]:
    """The `reliability` of the predictions in the `pairs`."""
    marked = [
        (entity.score, any(entity.identity == right.identity for right in gold.entities))
        for gold, found in pairs
        for entity in found.entities
    ]
    return reliability(*np.array(marked, float).T)
