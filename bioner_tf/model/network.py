"""The network. Its config gives every row of the paper's Table 2."""

from typing import Any

import keras
import tensorflow as tf

from bioner_tf.core.config import ModelConfig
from bioner_tf.layers import CRF, CharEncoder, WordEncoder, chain
from bioner_tf.layers.bilstm import Pair
from bioner_tf.layers.crf import IobesRules
from bioner_tf.layers.dropout import ByteDropout
from bioner_tf.layers.layouts import Kernel, Layout, gather_rows
from bioner_tf.text.lookup import Batch, Vocabulary, Words


class Network(keras.layers.Layer):
    """Word and character vectors, a BiLSTM, a score for each tag, and a CRF over those."""

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, **kwargs: Any) -> None:
        super().__init__(name="network", **kwargs)
        self.config = config
        tags = vocabulary.tags
        self.tag_count = len(tags)
        self.rules = IobesRules(tags)
        self.word_table = self.add_weight(
            (len(vocabulary.words) + 1, config.word_dim),
            "zeros" if config.pretrained_words else "glorot_uniform",
            trainable=not config.frozen_words,
            name="word_table",
        )
        features = config.word_dim
        if config.characters:
            self.char_encoder = CharEncoder(
                len(vocabulary.characters) + 1, config.char_dim, config.char_units, name="chars"
            )
            self.char_encoder.build((None, None))
            features += 2 * config.char_units
        self.features = features
        self.dropout = ByteDropout(config.dropout, name="dropout")
        self.word_encoder = WordEncoder(config.word_units, name="words")
        self.word_encoder.build((None, None, features))
        self.dense = keras.layers.Dense(len(tags), name="dense")
        self.dense.build((None, 2 * config.word_units))
        if config.crf:
            self.crf = CRF(name="crf")
            self.crf.build((None, None, len(tags)))
        self.built = True

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight under the name that model folders store it by."""
        named = {"word_table": self.word_table}
        encoders: dict[str, Any] = {"words": self.word_encoder}
        if self.config.characters:
            named["char_table"] = self.char_encoder.embeddings
            encoders["chars"] = self.char_encoder
        for name, encoder in encoders.items():
            for direction in ("forward", "backward"):
                cell = getattr(encoder, direction).cell
                for part in ("kernel", "recurrent_kernel", "bias"):
                    named[f"{name}.{direction}.{part}"] = getattr(cell, part)
        named |= {"dense.kernel": self.dense.kernel, "dense.bias": self.dense.bias}
        if self.config.crf:
            named["transitions"] = self.crf.transitions
        return named

    def vectors(self, words: Words) -> tf.Tensor:
        # Straight from the variable: as a tensor, a table that `RowAdam` updates is copied whole.
        return tf.gather(self.word_table.value, words.word_ids)

    def embed(self, words: Words, kernel: Kernel, training: bool = False) -> tf.Tensor:
        """Each word's vector, joined with that of its spelling."""
        vectors = self.vectors(words)
        if not self.config.characters:
            return vectors
        spelled = self.char_encoder.encode(words.char_ids, words.char_lengths, kernel, training)
        return tf.concat([vectors, spelled], axis=-1)

    def emissions(self, batch: Batch, kernel: Kernel) -> tf.Tensor:
        """The score of each tag at each token, `[sentences, tokens, tags]`, without dropout."""
        projected = self.word_encoder.project(self.embed(batch.words, kernel), kernel)
        return self.read(projected, batch.rows, batch.lengths, kernel)

    def training_states(self, batch: Batch, kernel: Kernel) -> tuple[Pair, Layout]:
        """Each direction's states after dropout, in its own reading order, and their layout."""
        table = self.embed(batch.words, kernel, training=True)
        # Dropout makes every token's input its own, so words cannot share a projection.
        layout = kernel(batch.lengths, tf.shape(batch.rows)[1], training=True)
        inputs = self.dropout(gather_rows(table, layout.take(batch.rows), True), training=True)
        frozen = self.config.word_dim if self.config.frozen_words else 0
        states = self.word_encoder.read_slots(inputs, layout, frozen)
        forward, backward = (self.dropout(direction, training=True) for direction in states)
        return (forward, backward), layout

    def score_states(self, states: Pair, layout: Layout) -> tf.Tensor:
        """The emissions that `training_states` lead to."""
        forward, backward = map(tf.matmul, states, tf.split(self.dense.kernel, 2), strict=True)
        return self._join(forward, backward, layout)

    def read(
        self, projected: Pair, rows: tf.Tensor, lengths: tf.Tensor, kernel: Kernel
    ) -> tf.Tensor:
        """The emissions, without dropout, of sentences whose words are already projected."""
        layout = kernel(lengths, tf.shape(rows)[1])
        readouts = tf.split(self.dense.kernel, 2)
        scores = self.word_encoder.read_rows(projected, layout.take(rows), layout, readouts)
        return self._join(*scores, layout=layout)

    def _join(self, forward: tf.Tensor, backward: tf.Tensor, layout: Layout) -> tf.Tensor:
        # Each direction meets its half of the dense layer, so only tag scores are reordered.
        return layout.restore(forward + layout.mirror(backward) + self.dense.bias)

    def tag_transitions(self) -> tf.Tensor:
        """A softmax over each token's tags is a CRF whose transitions are all zero."""
        if self.config.crf:
            return tf.convert_to_tensor(self.crf.transitions)
        return tf.zeros([self.tag_count, self.tag_count])

    def total_loss(self, emissions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The negative log-likelihood of the gold tags, summed over the batch."""
        if self.config.crf:
            transitions = self.tag_transitions()
            return -tf.reduce_sum(chain.log_likelihood(emissions, tags, lengths, transitions))
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tags, emissions)
        return tf.reduce_sum(losses * tf.sequence_mask(lengths, tf.shape(tags)[1], tf.float32))

    def decode(self, emissions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The best tags, `[sentences, tokens]`, with 0 (`O`) in the padding."""
        transitions = self.tag_transitions()
        if self.config.constrained:
            emissions, transitions = self.rules.apply(emissions, lengths, transitions)
        elif not self.config.crf:
            is_live = tf.sequence_mask(lengths, tf.shape(emissions)[1])
            return tf.where(is_live, tf.argmax(emissions, -1, tf.int32), 0)
        return chain.viterbi(emissions, lengths, transitions)
