"""Rows of different lengths, held as flat values with starts and lengths."""

import tensorflow as tf


def decode(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Where each text begins, with the total last, and all their code points."""
    splits, points = tf.raw_ops.UnicodeDecode(input=texts, input_encoding="UTF-8", Tsplits=tf.int32)
    return splits, points


def encode(points: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """The strings of some stretches of code points."""
    splits, places = ranges(starts, lengths)
    return tf.raw_ops.UnicodeEncode(
        input_values=tf.gather(points, places), input_splits=splits, output_encoding="UTF-8"
    )


def owners(splits: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """The row that each place lies in, given where each row begins and the total."""
    return tf.raw_ops.UpperBound(sorted_inputs=splits[None, 1:], values=places[None])[0]


def splits_of(lengths: tf.Tensor) -> tf.Tensor:
    return tf.pad(tf.cumsum(lengths), [[1, 0]])


def places_of(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.where(flags)[:, 0], tf.int32)


def flags_at(places: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
    """The inverse of `places_of`. A place may repeat, or be `size` itself."""
    return tf.math.unsorted_segment_sum(tf.ones_like(places), places, size + 1)[:-1] > 0


def ranges(starts: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Join the ranges [start, start + length): where each begins in the result, and the result."""
    splits, values = tf.raw_ops.RaggedRange(
        starts=starts, limits=starts + lengths, deltas=1, Tsplits=tf.int32
    )
    return splits, values


def pad_rows(values: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Cut rows out of flat `values` and pad them with zeros, to a width of at least 1."""
    columns = tf.range(tf.maximum(tf.reduce_max(lengths), 1))
    places = tf.where(columns < lengths[:, None], starts[:, None] + columns + 1, 0)
    return tf.gather(tf.pad(values, [[1, 0]] + [[0, 0]] * (len(values.shape) - 1)), places)
