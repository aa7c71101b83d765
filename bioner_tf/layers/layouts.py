"""The two ways to hold a batch of sequences while an LSTM runs over it.

A layout turns `[batch, width, ...]` values, padded on the right, into its own *slots* and back,
and runs a stock Keras LSTM's weights over slots. `Packed` suits CPUs. `Padded` has static shapes
and calls the stock layer, for accelerators. A *recurrence* is one of these classes, and a layout
is its instance for one batch.
"""

from collections.abc import Callable
from typing import Any, Literal

import keras
import tensorflow as tf

from bioner_tf.layers import packed_lstm

RecurrenceName = Literal["auto", "packed", "padded", "cudnn"]


class Packed:
    """Slots are the real positions alone, time-major, longest sequence first.

    Args:
        lengths: of the sequences, `[batch]`.
        width: of the padded batch.
        training: use the quick hand-written gradient, which a SavedModel cannot hold.
    """

    def __init__(self, lengths: tf.Tensor, width: tf.Tensor, training: bool = False) -> None:
        self._training = training
        self._padded_shape = tf.stack([tf.size(lengths), width])
        self._is_empty = lengths == 0
        ranked_lengths, order = tf.math.top_k(lengths, tf.size(lengths))
        steps = tf.range(tf.maximum(tf.reduce_max(lengths), 1))
        is_live = steps[:, None] < ranked_lengths
        self._sizes = tf.reduce_sum(tf.cast(is_live, tf.int32), axis=1)
        starts = tf.cumsum(self._sizes, exclusive=True)
        step, rank = tf.unstack(tf.cast(tf.where(is_live), tf.int32), 2, axis=1)
        self._positions = tf.gather(order, rank) * width + step
        self._mirrored = tf.gather(starts, tf.gather(ranked_lengths, rank) - 1 - step) + rank
        self._last = tf.gather(starts, tf.maximum(lengths - 1, 0))
        self._last += tf.math.invert_permutation(order)

    def take(self, padded: tf.Tensor) -> tf.Tensor:
        """The slots of `padded`, which is `[batch, width, ...]`."""
        flat = tf.reshape(padded, [tf.reduce_prod(self._padded_shape), *padded.shape[2:]])
        return gather_rows(flat, self._positions, self._training)

    def restore(self, slots: tf.Tensor) -> tf.Tensor:
        """`slots` as `[batch, width, features]`, with zeros in the padding."""
        flat = tf.math.unsorted_segment_sum(
            slots, self._positions, tf.reduce_prod(self._padded_shape)
        )
        return tf.reshape(flat, [*tf.unstack(self._padded_shape), slots.shape[-1]])

    def mirror(self, slots: tf.Tensor) -> tf.Tensor:
        """`slots` with each sequence reversed."""
        return gather_rows(slots, self._mirrored, self._training)

    def last(self, slots: tf.Tensor) -> tf.Tensor:
        """Each sequence's final one of `slots`, or zeros for an empty sequence."""
        filled = tf.cast(tf.where(~self._is_empty)[:, 0], tf.int32)
        finals = gather_rows(slots, tf.gather(self._last, filled), self._training)
        return tf.math.unsorted_segment_sum(finals, filled, self._padded_shape[0])

    @staticmethod
    def project(lstm: keras.layers.LSTM, inputs: tf.Tensor, frozen: int = 0) -> tf.Tensor:
        """Do the part of an LSTM that needs no state: the inputs times its kernel, plus its bias.

        Args:
            lstm: gives the weights.
            inputs: `[rows, features]`.
            frozen: how many of the inputs' first columns need no gradient.
        """
        kernel, bias = (tf.cast(w, inputs.dtype) for w in (lstm.cell.kernel, lstm.cell.bias))
        if not frozen:
            return tf.nn.bias_add(tf.matmul(inputs, kernel), bias)

        @tf.custom_gradient
        def product(inputs: Any, kernel: Any) -> tuple[tf.Tensor, Callable[..., Any]]:
            def gradient(d_out: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
                d_inputs = tf.matmul(d_out, kernel[frozen:], transpose_b=True)
                d_kernel = tf.matmul(inputs, d_out, transpose_a=True)
                return tf.pad(d_inputs, [[0, 0], [frozen, 0]]), d_kernel

            return tf.matmul(inputs, kernel), gradient

        return tf.nn.bias_add(product(inputs, kernel), bias)

    def run(
        self,
        lstm: keras.layers.LSTM,
        projected: tf.Tensor,
        rows: tf.Tensor | None = None,
        readout: tf.Tensor | None = None,
    ) -> tf.Tensor:
        """Run an LSTM over the sequences, and return its state at each slot.

        Args:
            lstm: gives the weights.
            projected: what `project` made of the inputs.
            rows: the row of `projected` for each slot, or None where it has one row a slot.
            readout: a matrix. With it, the result is the states times this.
        """
        kernel = tf.cast(lstm.cell.recurrent_kernel, projected.dtype)
        if not self._training:
            return packed_lstm.recur(projected, rows, kernel, self._sizes, readout)
        states = packed_lstm.recur_for_training(projected, rows, kernel, self._sizes)
        return states if readout is None else tf.matmul(states, readout)


class Padded:
    """Slots are the padded batch itself. Padding follows the real steps, so no mask is needed.

    Its arguments and methods mean what those of `Packed` do.
    """

    use_cudnn: Literal["auto", False] = False

    def __init__(self, lengths: tf.Tensor, width: tf.Tensor, training: bool = False) -> None:
        self._lengths = lengths
        self._is_live = tf.sequence_mask(lengths, width)

    def take(self, padded: tf.Tensor) -> tf.Tensor:
        return padded

    def restore(self, slots: tf.Tensor) -> tf.Tensor:
        return tf.where(self._is_live[:, :, None], slots, tf.zeros_like(slots))

    def mirror(self, slots: tf.Tensor) -> tf.Tensor:
        return tf.reverse_sequence(slots, self._lengths, seq_axis=1, batch_axis=0)

    def last(self, slots: tf.Tensor) -> tf.Tensor:
        is_last = tf.one_hot(self._lengths - 1, tf.shape(slots)[1], dtype=slots.dtype)
        return tf.reduce_sum(slots * is_last[:, :, None], axis=1)

    @staticmethod
    def project(lstm: keras.layers.LSTM, inputs: tf.Tensor, frozen: int = 0) -> tf.Tensor:
        return inputs

    def run(
        self,
        lstm: keras.layers.LSTM,
        projected: tf.Tensor,
        rows: tf.Tensor | None = None,
        readout: tf.Tensor | None = None,
    ) -> tf.Tensor:
        states = self._call(lstm, projected if rows is None else tf.gather(projected, rows))
        return states if readout is None else tf.matmul(states, readout)

    def _call(self, lstm: keras.layers.LSTM, inputs: tf.Tensor) -> tf.Tensor:
        # Keras reads this while tracing, and a graph with a cuDNN op runs nowhere else.
        lstm.use_cudnn = self.use_cudnn
        return lstm(inputs)


class Cudnn(Padded):
    """The padded layout on NVIDIA's fused LSTM, which XLA cannot compile."""

    use_cudnn = "auto"

    def _call(self, lstm: keras.layers.LSTM, inputs: tf.Tensor) -> tf.Tensor:
        # A blank text gives a batch of no rows, and cuDNN needs at least one.
        return super()._call(lstm, tf.pad(inputs, [[0, 1], [0, 0], [0, 0]]))[:-1]


Layout = Packed | Padded
Recurrence = type[Packed] | type[Padded]
_RECURRENCES: dict[str, Recurrence] = {"packed": Packed, "padded": Padded, "cudnn": Cudnn}


def choose_recurrence(name: str = "auto") -> Recurrence:
    """The recurrence of that name; "auto" is the quickest for this machine's devices."""
    if name == "auto":
        devices = {device.device_type for device in tf.config.get_visible_devices()}
        return Padded if "TPU" in devices else Cudnn if "GPU" in devices else Packed
    if name not in _RECURRENCES:
        raise ValueError(
            f"`kernel` must be 'auto' or one of {list(_RECURRENCES)}. Received: {name!r}"
        )
    return _RECURRENCES[name]


def gather_rows(table: tf.Tensor, rows: tf.Tensor, training: bool) -> tf.Tensor:
    """Those `rows` of `table`. In `training` the gradient is dense, which spares a warning."""
    if not training or not table.dtype.is_floating:
        return tf.gather(table, rows)

    @tf.custom_gradient
    def gather(table: tf.Tensor) -> tuple[tf.Tensor, Callable[..., Any]]:
        count = tf.shape(table)[0]
        return tf.gather(table, rows), lambda d: tf.math.unsorted_segment_sum(d, rows, count)

    return gather(table)
