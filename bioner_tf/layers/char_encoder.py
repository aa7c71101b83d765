"""The character-level BiLSTM."""

from typing import Any

import keras
import tensorflow as tf

from bioner_tf.layers.bilstm import BiLSTM
from bioner_tf.layers.layouts import Recurrence, choose_recurrence
from bioner_tf.layers.masks import Alignment


@keras.saving.register_keras_serializable(package="bioner_tf")
class CharEncoder(BiLSTM):
    """Gives each word a vector from its spelling: a BiLSTM's two final states, joined.

    Args:
        alphabet_size: the largest character id plus one.
        char_dim: the size of a character's vector.
        units: the size of each direction's state.
        kernel: "packed" (CPU), "padded" (XLA, TPU), "cudnn" (GPU), or "auto" to choose.

    Input: character ids `[..., characters]`, such as `[batch, tokens, characters]`. 0 is padding.
    Output: `[..., 2 * units]`. A word without characters is zero, and masked.
    """

    def __init__(
        self, alphabet_size: int, char_dim: int = 100, units: int = 100, **kwargs: Any
    ) -> None:
        super().__init__(units, **kwargs)
        self.alphabet_size = alphabet_size
        self.char_dim = char_dim
        self.input_spec = keras.InputSpec(min_ndim=2)

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.embeddings = self.add_weight(
            (self.alphabet_size, self.char_dim), "glorot_uniform", name="embeddings"
        )
        self.build_directions(self.char_dim)

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        shape = tf.shape(inputs)
        ids = tf.reshape(tf.cast(inputs, tf.int32), [tf.reduce_prod(shape[:-1]), shape[-1]])
        alignment = Alignment(ids, ids != 0)
        vectors = self.encode(
            alignment.to_front(ids),
            alignment.lengths,
            choose_recurrence(self.recurrence_name),
            bool(training),
        )
        vectors = tf.reshape(vectors, tf.concat([shape[:-1], [2 * self.units]], axis=0))
        return tf.ensure_shape(vectors, self.compute_output_shape(inputs.shape))

    def encode(
        self, ids: tf.Tensor, lengths: tf.Tensor, recurrence: Recurrence, training: bool = False
    ) -> tf.Tensor:
        """Each word's vector, `[words, 2 * units]`, where the lengths are known.

        Args:
            ids: `[words, characters]`. Here 0 is an id like any other.
            lengths: the number of characters in each word.
            recurrence: the way to run the LSTMs.
            training: prepare for a gradient.
        """
        layout = recurrence(lengths, tf.shape(ids)[1], training)
        projected = self.project(tf.cast(self.embeddings, self.compute_dtype), recurrence)
        states = self.read_rows(projected, layout.take(ids), layout)
        return tf.concat([layout.last(direction) for direction in states], axis=-1)

    def compute_mask(self, inputs: Any, previous_mask: Any = None) -> Any:
        return keras.ops.any(keras.ops.not_equal(inputs, 0), axis=-1)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*input_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        own = {"alphabet_size": self.alphabet_size, "char_dim": self.char_dim}
        return {**super().get_config(), **own}
