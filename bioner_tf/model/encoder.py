"""The part of the network that every task shares: from a sentence's words to their states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import tensorflow as tf

from bioner_tf.core.config import ModelConfig
from bioner_tf.layers import CharEncoder, WordEncoder
from bioner_tf.layers.bilstm import Pair
from bioner_tf.layers.dropout import ByteDropout
from bioner_tf.layers.layouts import Layout, Recurrence, gather_rows
from bioner_tf.text.lookup import Batch, Vocabulary, Words


@dataclass(frozen=True)
class States:
    """What the word BiLSTM holds at each token.

    Args:
        forward: the forward LSTM's state at each of the layout's slots.
        backward: the backward LSTM's, in its own reading order, so each sentence is reversed.
        layout: leads from slots back to `[sentences, tokens, ...]`.
    """

    forward: tf.Tensor
    backward: tf.Tensor
    layout: Layout


class Encoder(keras.layers.Layer):
    """A vector for each word, joined with one from its spelling, and a BiLSTM over those.

    Args:
        config: the sizes, and which parts there are.
        vocabulary: gives the tables their number of rows.
    """

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, **kwargs: Any) -> None:
        super().__init__(name="encoder", **kwargs)
        self.config = config
        self.word_table = self.add_weight(
            (len(vocabulary.words) + 1, config.word_dim),
            "zeros" if config.pretrained_words else "glorot_uniform",
            trainable=not config.frozen_words,
            name="word_table",
        )
        self.features = config.word_dim
        if config.characters:
            self.char_encoder = CharEncoder(
                len(vocabulary.characters) + 1, config.char_dim, config.char_units, name="chars"
            )
            self.char_encoder.build((None, None))
            self.features += 2 * config.char_units
        self.dropout = ByteDropout(config.dropout, name="dropout")
        self.word_encoder = WordEncoder(config.word_units, name="words")
        self.word_encoder.build((None, None, self.features))
        self.built = True

    def call(self, batch: Batch, recurrence: Recurrence, training: bool = False) -> States:
        """Read a batch of sentences.

        Args:
            batch: the sentences, as rows of a table of their distinct words.
            recurrence: the way to run the LSTMs.
            training: apply dropout, and prepare for a gradient.
        """
        words = self.embed(batch.words, recurrence, training)
        layout = recurrence(batch.lengths, tf.shape(batch.rows)[1], training)
        inputs = gather_rows(words, layout.take(batch.rows), training)
        inputs = self.dropout(inputs, training=training)
        frozen = self.config.word_dim if training and self.config.frozen_words else 0
        forward, backward = self.word_encoder.read_slots(inputs, layout, frozen)
        forward = self.dropout(forward, training=training)
        backward = self.dropout(backward, training=training)
        return States(forward, backward, layout)

    def vectors(self, words: Words) -> tf.Tensor:
        """The row of the word table for each of `words`."""
        # Straight from the variable: as a tensor, a table that `RowAdam` updates is copied whole.
        return tf.gather(self.word_table.value, words.word_ids)

    def embed(self, words: Words, recurrence: Recurrence, training: bool = False) -> tf.Tensor:
        """Each word's vector, joined with that of its spelling: `[words, features]`.

        Args:
            words: their word and character ids.
            recurrence: the way to run the character LSTMs.
            training: prepare for a gradient.
        """
        vectors = self.vectors(words)
        if not self.config.characters:
            return vectors
        spelled = self.char_encoder.encode(words.char_ids, words.char_lengths, recurrence, training)
        return tf.concat([vectors, spelled], axis=-1)

    def read_projected(
        self,
        projected: Pair,
        rows: tf.Tensor,
        lengths: tf.Tensor,
        recurrence: Recurrence,
        readouts: Sequence[tf.Tensor],
    ) -> States:
        """A quicker `call` for tagging, where no dropout keeps equal words from sharing work.

        Args:
            projected: `word_encoder.project` of the distinct words' `embed`.
            rows: each token's word, `[sentences, tokens]`.
            lengths: of the sentences.
            recurrence: the way to run the LSTMs.
            readouts: a matrix for each direction. The result holds the states times these, so the
                states themselves are never stored.
        """
        layout = recurrence(lengths, tf.shape(rows)[1])
        forward, backward = self.word_encoder.read_rows(
            projected, layout.take(rows), layout, readouts
        )
        return States(forward, backward, layout)

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight, under the name that it is stored by."""
        named = {"word_table": self.word_table}
        lstms: dict[str, Any] = {"words": self.word_encoder}
        if self.config.characters:
            named["char_table"] = self.char_encoder.embeddings
            lstms["chars"] = self.char_encoder
        for name, lstm in lstms.items():
            for direction in ("forward", "backward"):
                cell = getattr(lstm, direction).cell
                for part in ("kernel", "recurrent_kernel", "bias"):
                    named[f"{name}.{direction}.{part}"] = getattr(cell, part)
        return named
