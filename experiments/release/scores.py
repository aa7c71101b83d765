"""A tagger's scores on gold documents, as result files hold them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bioner_tf.core.documents import Document
from bioner_tf.data.scoring import score

if TYPE_CHECKING:
    from bioner_tf.tagger import Tagger

# Each gold document, with the same document as a tagger saw it.
type Pairs = Sequence[tuple[Document, Document]]


def tagged(tagger: Tagger, gold: Sequence[Document]) -> Pairs:
    """Each of the `gold` documents beside what `tagger` finds in it."""
    return list(zip(gold, tagger.tag(gold), strict=True))


def scores_of(pairs: Pairs, min_score: float = 0.0) -> dict[str, Any]:
    """The scores of the `pairs`, without the predictions that are less sure than `min_score`."""
    return score(
        (gold.entities, [entity for entity in found.entities if entity.score >= min_score])
        for gold, found in pairs
    ).as_json()
