"""From tag scores to well-formed tags, each with the probability of its entity."""

import numpy as np
import tensorflow as tf

from bioner_tf.data.tags import continues, parse_tag
from bioner_tf.layers import chain
from bioner_tf.model.folder import Model

# Nearer to 0 or 1 than this, a float32 probability's log-odds are mostly rounding error.
_CERTAINTY = 1e-4


class Decoder:
    """Works on padded `[sentences, tokens]` values, in ops that XLA can compile."""

    def __init__(self, model: Model) -> None:
        self._network = model.network
        self._calibration = model.calibration
        tags = model.vocabulary.tags
        self._count = len(tags)
        self._continues = np.array([continues(a, b) for a in tags for b in tags])
        # For each tag, the tag of its label when it does or does not join its two neighbours.
        self._rewritten = np.array(
            [
                tags.index(f"{role}-{label}") if label else 0
                for _, label in map(parse_tag, tags)
                for role in "SBEI"
            ],
            np.int32,
        )
        self.opens = np.array([parse_tag(tag)[0] in "BS" for tag in tags])
        self.closes = np.array([parse_tag(tag)[0] in "ES" for tag in tags])
        labels = ("", *model.vocabulary.labels)
        self.label_ids = np.array([labels.index(parse_tag(tag)[1]) - 1 for tag in tags], np.int32)

    def tags(self, emissions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The decoded tags, rewritten as the legal IOBES of the entities that they mean."""
        path = self._network.decode(emissions, lengths)
        if self._network.config.constrained:
            return path
        joins = tf.gather(self._continues, path[:, :-1] * self._count + path[:, 1:])
        joins = tf.cast(joins, tf.int32)
        role = 2 * tf.pad(joins, [[0, 0], [1, 0]]) + tf.pad(joins, [[0, 0], [0, 1]])
        return tf.gather(self._rewritten, 4 * path + role)

    def scores(self, emissions: tf.Tensor, lengths: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
        """At each token of an entity, the calibrated probability of that exact span and label.

        The raw probability is the CRF's marginal over legal IOBES paths. Other tokens get 0.
        """
        emissions, transitions = self._network.rules.apply(
            emissions, lengths, self._network.tag_transitions()
        )
        passed = chain.messages(emissions, lengths, transitions)
        marginals, links = chain.stretch_terms(passed, tags, transitions)
        opens, inside = tf.gather(self.opens, tags), tags > 0
        terms = tf.where(tf.gather(self.closes, tags), marginals, 0.0)
        terms += tf.where(inside & ~opens, links, 0.0)
        entity_ids = tf.cumsum(tf.reshape(tf.cast(opens, tf.int32), [-1]))
        sums = tf.math.unsorted_segment_sum(tf.reshape(terms, [-1]), entity_ids, tf.size(tags) + 1)
        raw = tf.exp(tf.reshape(tf.gather(sums, entity_ids), tf.shape(tags)))
        raw = tf.clip_by_value(raw, _CERTAINTY, 1 - _CERTAINTY)
        slope, intercept = self._calibration
        calibrated = tf.sigmoid(slope * tf.math.log(raw / (1 - raw)) + intercept)
        return tf.where(inside, tf.minimum(calibrated, 1 - _CERTAINTY), 0.0)
