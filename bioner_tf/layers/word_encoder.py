"""The word-level BiLSTM."""

from typing import Any

import keras
import tensorflow as tf

from bioner_tf.layers.bilstm import BiLSTM, Pair
from bioner_tf.layers.layouts import Layout, choose_recurrence
from bioner_tf.layers.masks import Alignment


@keras.saving.register_keras_serializable(package="bioner_tf")
class WordEncoder(BiLSTM):
    """A BiLSTM that gives each token its context, and spends no work on padding on a CPU.

    It computes the same as `Bidirectional(LSTM(units, return_sequences=True))`.

    Args:
        units: the size of each direction's state.
        kernel: "packed" (CPU), "padded" (XLA, TPU), "cudnn" (GPU), or "auto" to choose.

    Input: `[batch, tokens, features]`, with an optional mask.
    Output: `[batch, tokens, 2 * units]`, zero where masked.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.input_spec = keras.InputSpec(ndim=3)

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.build_directions(input_shape[-1])

    def call(
        self, inputs: tf.Tensor, mask: tf.Tensor | None = None, training: bool = False
    ) -> tf.Tensor:
        alignment = Alignment(inputs, mask)
        layout = choose_recurrence(self.recurrence_name)(
            alignment.lengths, alignment.width, bool(training)
        )
        forward, backward = self.read_slots(layout.take(alignment.to_front(inputs)), layout)
        states = layout.restore(tf.concat([forward, layout.mirror(backward)], axis=-1))
        return tf.ensure_shape(alignment.to_place(states), self.compute_output_shape(inputs.shape))

    def read_slots(self, inputs: tf.Tensor, layout: Layout, frozen: int = 0) -> Pair:
        """Run both directions, and return each one's states in its own reading order.

        Args:
            inputs: a row for each slot.
            layout: the batch's.
            frozen: how many of the inputs' first columns need no gradient.
        """
        return (
            layout.run(self.forward, layout.project(self.forward, inputs, frozen)),
            layout.run(self.backward, layout.project(self.backward, layout.mirror(inputs), frozen)),
        )

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*input_shape[:2], 2 * self.units)
