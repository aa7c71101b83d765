"""From tag scores to well-formed tags, each with the probability of its entity."""

import tensorflow as tf

from bioner_tf.layers import chain
from bioner_tf.model.iobes import Iobes
from bioner_tf.model.model import Model

# Nearer to 0 or 1 than this, a float32 probability's log-odds are mostly rounding error.
_CERTAINTY = 1e-4


class Decoder:
    """Works on padded `[sentences, tokens]` values, in ops that XLA can compile.

    Args:
        model: gives the tag head, its labels and its calibration.
    """

    def __init__(self, model: Model) -> None:
        self._head = model.network.tag_head
        self._calibration = model.calibration
        self.iobes = Iobes(model.vocabulary.labels)

    def tags(self, emissions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The best legal IOBES tags for `emissions`, whose sentences have these `lengths`."""
        path = self._head.decode(emissions, lengths)
        return path if self._head.config.constrained else self.iobes.repaired(path)

    def scores(self, emissions: tf.Tensor, lengths: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
        """At each token of an entity, the calibrated probability of that exact span and label.

        The raw probability is the CRF's marginal over legal IOBES paths. Other tokens get 0.

        Args:
            emissions: `[sentences, tokens, tags]`.
            lengths: of the sentences.
            tags: what the method `tags` gave.
        """
        emissions, transitions = self._head.rules.apply(
            emissions, lengths, self._head.transitions()
        )
        passed = chain.messages(emissions, lengths, transitions)
        marginals, links = chain.stretch_terms(passed, tags, transitions)
        opens, inside = tf.gather(self.iobes.opens, tags), tags > 0
        terms = tf.where(tf.gather(self.iobes.closes, tags), marginals, 0.0)
        terms += tf.where(inside & ~opens, links, 0.0)
        entity_ids = tf.cumsum(tf.reshape(tf.cast(opens, tf.int32), [-1]))
        sums = tf.math.unsorted_segment_sum(tf.reshape(terms, [-1]), entity_ids, tf.size(tags) + 1)
        raw = tf.exp(tf.reshape(tf.gather(sums, entity_ids), tf.shape(tags)))
        raw = tf.clip_by_value(raw, _CERTAINTY, 1 - _CERTAINTY)
        slope, intercept = self._calibration
        calibrated = tf.sigmoid(slope * tf.math.log(raw / (1 - raw)) + intercept)
        return tf.where(inside, tf.minimum(calibrated, 1 - _CERTAINTY), 0.0)
