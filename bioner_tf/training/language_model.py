"""A second task while training: each direction of the word BiLSTM guesses the word it reads next.

Most tokens are outside any entity, and so teach the tagger little (Rei, ACL 2017).
"""

from typing import Any

import keras
import tensorflow as tf

from bioner_tf.core.config import ModelConfig
from bioner_tf.layers.chain import FORBIDDEN
from bioner_tf.model.encoder import States
from bioner_tf.text.lookup import Batch

_WIDTH = 64


class NextWord(keras.layers.Layer):
    """A head for training only. To stay cheap, it chooses among the batch's own words.

    Args:
        config: gives the sizes of the states and of the word vectors.
    """

    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(name="next_word", **kwargs)
        self.keys = keras.layers.Dense(2 * _WIDTH, use_bias=False)
        self.keys.build((None, config.word_dim))
        self.queries = [keras.layers.Dense(_WIDTH, "tanh") for _ in range(2)]
        for query in self.queries:
            query.build((None, config.word_units))
        self.built = True

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight, under the name that checkpoints store it by."""
        named = {"next_word.keys": self.keys.kernel}
        for direction, query in zip(("forward", "backward"), self.queries, strict=True):
            named[f"next_word.{direction}.kernel"] = query.kernel
            named[f"next_word.{direction}.bias"] = query.bias
        return named

    def total_loss(self, states: States, batch: Batch, vectors: tf.Tensor) -> tf.Tensor:
        """The cross-entropy, summed over every token that has a neighbour in that direction.

        Args:
            states: the encoder's.
            batch: the sentences that it read.
            vectors: those of the batch's words, by which they are told apart.
        """
        layout = states.layout
        rows = tf.where(tf.sequence_mask(batch.lengths, tf.shape(batch.rows)[1]), batch.rows, -1)
        rows = tf.pad(rows, [[0, 0], [1, 1]], constant_values=-1)
        is_live = layout.take(rows[:, 1:-1]) >= 0
        following, preceding = (
            tf.where(is_live, layout.take(shifted), -1) for shifted in (rows[:, 2:], rows[:, :-2])
        )
        keys = tf.split(self.keys(tf.stop_gradient(vectors)), 2, axis=1)
        # A table of fixed size ends in rows that no token uses, which are no candidates.
        unused = tf.where(tf.range(tf.shape(vectors)[0]) > tf.reduce_max(rows), FORBIDDEN, 0.0)
        total = tf.zeros([])
        directions = (states.forward, following), (states.backward, layout.mirror(preceding))
        for (state, target), query, key in zip(directions, self.queries, keys, strict=True):
            logits = tf.matmul(query(state), key, transpose_b=True) + unused
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.maximum(target, 0), logits)
            total += tf.reduce_sum(tf.where(target >= 0, losses, 0.0))
        return total
