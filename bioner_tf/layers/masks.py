"""From a Keras mask, which may pad on either side or have holes, to lengths."""

import tensorflow as tf


class Alignment:
    """Moves each row's unmasked steps to its front, and back to where they were.

    Args:
        inputs: `[batch, steps, ...]`, which give the shape.
        mask: which steps are real, `[batch, steps]`. None stands for all.
    """

    def __init__(self, inputs: tf.Tensor, mask: tf.Tensor | None) -> None:
        batch, self.width = tf.shape(inputs)[0], tf.shape(inputs)[1]
        self.mask = tf.fill([batch, self.width], True) if mask is None else tf.cast(mask, tf.bool)
        counts = tf.cast(self.mask, tf.int32)
        # Given constant lengths, the graph optimiser mistakes the shapes in a packed loop's
        # gradient for those of its first step. It cannot see through this op.
        self.lengths = tf.compat.v1.placeholder_with_default(tf.reduce_sum(counts, axis=1), [None])
        self._row_starts = tf.range(batch)[:, None] * self.width
        self._targets = self._row_starts + tf.cumsum(counts, axis=1, exclusive=True)

    def to_front(self, values: tf.Tensor) -> tf.Tensor:
        """`values` with each row's real steps first, and zeros after them."""
        targets = tf.where(self.mask, self._targets, -1)  # A negative segment is dropped.
        flat = tf.math.unsorted_segment_sum(values, targets, tf.size(targets))
        return tf.ensure_shape(tf.reshape(flat, tf.shape(values)), values.shape)

    def to_place(self, values: tf.Tensor) -> tf.Tensor:
        """Undo `to_front` for `values` of `[batch, steps, features]`. Masked steps get zeros."""
        sources = tf.math.unsorted_segment_sum(
            self._row_starts + tf.range(self.width) + 1,
            tf.where(self.mask, self._targets, -1),
            tf.size(self._targets),
        )
        features = values.shape[-1]
        flat = tf.reshape(values, [tf.size(sources), features])
        placed = tf.math.unsorted_segment_sum(flat, sources - 1, tf.size(sources))
        return tf.ensure_shape(tf.reshape(placed, tf.shape(values)), values.shape)
