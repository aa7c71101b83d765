"""From the head's logits to a verdict on each pair: how likely, of what kind, and said where."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Document
from bioner_tf.model.readouts import TokenStates
from bioner_tf.model.relations.features import Inputs, describe
from bioner_tf.model.relations.head import Logits, RelationHead, input_specs
from bioner_tf.model.relations.mentions import find_mentions, long_keys
from bioner_tf.model.relations.pairs import Pairs, find_pairs
from bioner_tf.model.relations.part import RelationPart

# The work of one call of the head: enough for quick products, little enough for the cache.
_CALL_SIZE = 30_000
_CERTAINTY = 1e-4


class Verdict(NamedTuple):
    """What the head makes of one pair, before calibration.

    Args:
        document: its document's place in the batch.
        first: one concept's key.
        second: the other's.
        kind: the most probable label of a relation between them.
        related: the probability that they are related at all.
        right: the probability that they are related with that label.
        is_annotated: whether a person marked mentions of both.
        start: where the evidence starts in the document's text.
        end: where it ends.
    """

    document: int
    first: str
    second: str
    kind: str
    related: float
    right: float
    is_annotated: bool
    start: int
    end: int


class Judge:
    """Runs a stored head. Threads may share it.

    Args:
        part: what was learnt.
    """

    def __init__(self, part: RelationPart) -> None:
        self._part = part
        self._traced: Callable[[Inputs], Logits] | None = None
        self._tracing = threading.Lock()

    def verdicts(
        self, documents: Sequence[Document], tokens: TokenStates, least: float
    ) -> Iterator[list[Verdict]]:
        """For each document, its pairs that may be related, the most probable first.

        Args:
            documents: with their entities.
            tokens: theirs, as `EntityStage.read` gives them.
            least: the lowest probability of being related that is of interest.
        """
        labels = self._part.config.labels
        found: list[Verdict] = []
        for mentions in find_mentions(documents, tokens, labels, _CALL_SIZE):
            pairs = find_pairs(mentions)
            found += self._judged(pairs, self._logits(describe(pairs, len(labels))), least)
        # A long text has many windows, and the one that is surest of a pair speaks for it.
        best: list[dict[frozenset[str], Verdict]] = [{} for _ in documents]
        names = list(map(long_keys, documents))  # One window may use a short form, another not.
        for verdict in sorted(found, key=lambda verdict: -verdict.related):
            ends = (names[verdict.document].get(e, e) for e in (verdict.first, verdict.second))
            best[verdict.document].setdefault(frozenset(ends), verdict)
        return (list(own.values()) for own in best)

    def _logits(self, inputs: Inputs) -> Logits:
        with self._tracing:
            if self._traced is None:
                head = RelationHead.with_weights(self._part.config, self._part.weights)
                traced = tf.function(lambda inputs: head.call(inputs), autograph=False)
                self._traced = traced.get_concrete_function(input_specs(inputs))
        return Logits(*map(np.asarray, self._traced(Inputs(*map(tf.constant, inputs)))))

    def _judged(self, pairs: Pairs, logits: Logits, least: float) -> Iterator[Verdict]:
        mentions, part = pairs.mentions, self._part
        types = mentions.label[pairs.one], mentions.label[pairs.other]
        corpus = part.allowed.any(-1).argmax(0)[types]  # the first that has such pairs
        allowed = part.allowed[corpus, *types]
        own = logits.pairs[np.arange(len(corpus)), corpus].astype(np.float64)
        certainty = mentions.certainty[pairs.one] * mentions.certainty[pairs.other]
        related = _sigmoid(own[:, 0]) * np.nan_to_num(certainty, nan=1.0)
        kept = np.flatnonzero((related >= least) & allowed.any(1) & ~pairs.is_refuted())

        kinds = np.where(allowed[kept], own[kept, 1:], -np.inf)
        right = related[kept] / np.exp(kinds - kinds.max(1, keepdims=True)).sum(1)
        best = _best_meetings(pairs, logits.meetings)[kept]
        left, later = pairs.left[best], pairs.right[best]
        # The ends are named as the evidence names them.
        is_swapped = mentions.concept[left] != pairs.one[kept]
        ends = np.where(is_swapped, [later, left], [left, later])
        opening = pairs.borders[pairs.sentence[mentions.first[left]]]
        closing = pairs.borders[pairs.sentence[mentions.first[later]] + 1] - 1
        columns: list[Any] = [
            mentions.tokens.rows[opening].tolist(),
            *([mentions.keys[mention] for mention in end] for end in ends.tolist()),
            [part.config.kinds[kind] for kind in kinds.argmax(1).tolist()],
            related[kept].tolist(),
            np.clip(right, _CERTAINTY, 1 - _CERTAINTY).tolist(),
            np.isnan(certainty[kept]).tolist(),
            mentions.tokens.starts[opening].tolist(),
            mentions.tokens.ends[closing].tolist(),
        ]
        return map(Verdict, *columns, strict=True)


def _best_meetings(pairs: Pairs, logits: np.ndarray) -> np.ndarray:
    """Each pair's evidence. A sentence that denies comes last, and one that only asks before it."""
    order = np.lexsort((-logits, pairs.is_asked, pairs.is_denied, pairs.pair))
    return order[np.diff(pairs.pair, prepend=-1) > 0]


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
