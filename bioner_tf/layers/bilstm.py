"""What the character and word encoders share: two LSTMs that read in opposite directions."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from bioner_tf.layers.layouts import Layout, Packed, Recurrence, RecurrenceName, choose_recurrence

Pair = tuple[tf.Tensor, tf.Tensor]


class BiLSTM(keras.layers.Layer):
    """Holds the weights, in the order and layout of `Bidirectional(LSTM(units))`.

    Args:
        units: the size of each direction's state.
        kernel: the name of the recurrence, that is, of the way to run the LSTMs.
    """

    def __init__(self, units: int, kernel: RecurrenceName = "auto", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if units < 1:
            raise ValueError(f"`units` must be a positive integer. Received: units={units}")
        self.units = units
        self.recurrence_name = kernel
        self.supports_masking = True
        # Packed steps change shape, which XLA cannot compile; nor can it compile cuDNN's op.
        layout = choose_recurrence(kernel)
        self.supports_jit = layout is not Packed and not getattr(layout, "use_cudnn", False)

    def build_directions(self, features: int) -> None:
        """Make the two LSTMs, for inputs that are `features` wide."""
        # TensorFlow 1 draws the input and recurrent kernels as one Glorot-uniform matrix.
        limit = math.sqrt(6 / (features + 5 * self.units))

        def direction(name: str) -> keras.layers.LSTM:
            lstm = keras.layers.LSTM(
                self.units,
                kernel_initializer=keras.initializers.RandomUniform(-limit, limit),
                recurrent_initializer=keras.initializers.RandomUniform(-limit, limit),
                return_sequences=True,
                use_cudnn=False,
                dtype=self.dtype_policy,
                name=name,
            )
            lstm.build((None, None, features))
            return lstm

        self.forward = direction("forward")
        self.backward = direction("backward")

    def project(self, table: tf.Tensor, recurrence: Recurrence) -> Pair:
        """Do each direction's work on the inputs once for each distinct input.

        Args:
            table: the distinct inputs, `[rows, features]`.
            recurrence: the way that `read_rows` will run the LSTMs.
        """
        return recurrence.project(self.forward, table), recurrence.project(self.backward, table)

    def read_rows(
        self,
        projected: Pair,
        rows: tf.Tensor,
        layout: Layout,
        readouts: Sequence[tf.Tensor | None] = (None, None),
    ) -> Pair:
        """Run both directions, and return each one's states in its own reading order.

        Args:
            projected: what `project` made of a table.
            rows: the row of that table for each slot.
            layout: the batch's.
            readouts: a matrix for each direction. With them, the result is the states times these.
        """
        return (
            layout.run(self.forward, projected[0], rows, readouts[0]),
            layout.run(self.backward, projected[1], layout.mirror(rows), readouts[1]),
        )

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "kernel": self.recurrence_name}
