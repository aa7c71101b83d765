"""Between the graph's flat values and the padded tensors that signatures take and give."""

import tensorflow as tf

from bioner_tf.text import ragged

# One long row among many short ones would otherwise fill the memory with padding.
MAX_PADDED_VALUES = 4_000_000

Tensors = dict[str, tf.Tensor]


def checked(value: tf.Tensor, is_valid: tf.Tensor, message: str) -> tf.Tensor:
    """A copy of `value` whose use fails the call with `message`, unless `is_valid` is all true."""
    check = tf.raw_ops.Assert(condition=tf.reduce_all(is_valid), data=[message], summarize=1)
    with tf.control_dependencies([check]):
        return tf.identity(value)


def within_limit(counts: tf.Tensor, width: tf.Tensor | int) -> tf.Tensor:
    """A copy of `counts` whose use fails the call if as many rows of `width` are too large."""
    return checked(
        counts,
        tf.size(counts, tf.int64) * tf.cast(width, tf.int64) <= MAX_PADDED_VALUES,
        f"an output would be padded to over {MAX_PADDED_VALUES:,} values; "
        "send fewer rows, and long texts apart from short ones",
    )


def count_rows(rows: tf.Tensor, batch: tf.Tensor) -> tf.Tensor:
    """How often each row of a batch of size `batch` occurs in `rows`."""
    return tf.math.unsorted_segment_sum(tf.ones_like(rows), rows, batch)


def pad_columns(columns: Tensors, counts: tf.Tensor) -> Tensors:
    """Flat `columns` as `[batch, longest]`, padded with 0. `counts` gives each row's length.

    The counts are returned too, as "count".
    """
    counts = within_limit(counts, tf.reduce_max(counts))
    starts = tf.cumsum(counts, exclusive=True)
    padded = {name: ragged.pad_rows(values, starts, counts) for name, values in columns.items()}
    return {**padded, "count": counts}


def flatten_tokens(tokens: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The real tokens in one row, and the lengths, once those have been checked.

    Args:
        tokens: `[batch, width]`. The padding may hold anything, as TensorFlow Serving's does.
        lengths: how many of each row's tokens are real.
    """
    batch, width = tf.shape(tokens)[0], tf.shape(tokens)[1]
    lengths = checked(lengths, tf.size(lengths) == batch, "give one length for each row of tokens")
    is_inside = (lengths >= 0) & (lengths <= width)
    lengths = checked(lengths, is_inside, "each length must lie between 0 and the width of tokens")
    _, places = ragged.ranges(tf.range(batch) * width, lengths)
    return tf.gather(tf.reshape(tokens, [-1]), places), lengths
