"""The head that finds entities: a score for each tag at each token, and a CRF over those."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from bioner_tf.core.config import ModelConfig
from bioner_tf.layers import CRF, chain
from bioner_tf.layers.crf import IobesRules
from bioner_tf.model.encoder import States


class TagHead(keras.layers.Layer):
    """Reads an encoder's states, and knows nothing else of it.

    Args:
        config: gives the states' size, and says whether there is a CRF and how it decodes.
        tags: their names in id order.
    """

    def __init__(self, config: ModelConfig, tags: Sequence[str], **kwargs: Any) -> None:
        super().__init__(name="tag_head", **kwargs)
        self.config = config
        self.tag_count = len(tags)
        self.rules = IobesRules(tags)
        self.dense = keras.layers.Dense(len(tags), name="dense")
        self.dense.build((None, 2 * config.word_units))
        if config.crf:
            self.crf = CRF(name="crf")
            self.crf.build((None, None, len(tags)))
        self.built = True

    def call(self, states: States) -> tf.Tensor:
        """Each tag's score at each token of `states`, `[sentences, tokens, tags]`."""
        forward, backward = self.readouts()
        return self.join(
            States(states.forward @ forward, states.backward @ backward, states.layout)
        )

    def readouts(self) -> list[tf.Tensor]:
        """Each direction's half of the dense layer."""
        return tf.split(self.dense.kernel, 2)

    def join(self, scores: States) -> tf.Tensor:
        """The emissions, from `scores`: states that are already multiplied by `readouts`."""
        layout = scores.layout
        return layout.restore(scores.forward + layout.mirror(scores.backward) + self.dense.bias)

    def transitions(self) -> tf.Tensor:
        """`[tags, tags]`. A softmax over each token's tags is a CRF whose transitions are zero."""
        if self.config.crf:
            return tf.convert_to_tensor(self.crf.transitions)
        return tf.zeros([self.tag_count, self.tag_count])

    def decode(self, emissions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The best tags, `[sentences, tokens]`, with 0 (`O`) in the padding.

        Args:
            emissions: `[sentences, tokens, tags]`.
            lengths: of the sentences.
        """
        transitions = self.transitions()
        if self.config.constrained:
            emissions, transitions = self.rules.apply(emissions, lengths, transitions)
        elif not self.config.crf:
            is_live = tf.sequence_mask(lengths, tf.shape(emissions)[1])
            return tf.where(is_live, tf.argmax(emissions, -1, tf.int32), 0)
        return chain.viterbi(emissions, lengths, transitions)

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight, under the name that it is stored by."""
        named = {"dense.kernel": self.dense.kernel, "dense.bias": self.dense.bias}
        if self.config.crf:
            named["transitions"] = self.crf.transitions
        return named
