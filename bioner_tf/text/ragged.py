"""Rows of different lengths, held as one flat tensor.

Rows with the *lengths* `[2, 0, 3]` have the *splits* `[0, 2, 2, 5]`: where each row begins, and
then the total. A *place* is a position in the flat tensor.
"""

import tensorflow as tf


def decode(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The splits of `texts`, and all their code points in one row."""
    splits, points = tf.raw_ops.UnicodeDecode(input=texts, input_encoding="UTF-8", Tsplits=tf.int32)
    return splits, points


def encode(points: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """A string for each stretch of the code `points`, given their `starts` and `lengths`."""
    splits, places = ranges(starts, lengths)
    return tf.raw_ops.UnicodeEncode(
        input_values=tf.gather(points, places), input_splits=splits, output_encoding="UTF-8"
    )


def owners(splits: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """The row that each of `places` lies in, given the rows' `splits`."""
    return tf.raw_ops.UpperBound(sorted_inputs=splits[None, 1:], values=places[None])[0]


def previous(values: tf.Tensor, first: object) -> tf.Tensor:
    """The value before each of `values`, with `first` standing in at the start."""
    return tf.concat([tf.constant([first], values.dtype), values], 0)[:-1]


def splits_of(lengths: tf.Tensor) -> tf.Tensor:
    """The splits of rows with these `lengths`."""
    return tf.pad(tf.cumsum(lengths), [[1, 0]])


def places_of(flags: tf.Tensor) -> tf.Tensor:
    """The places at which `flags` is true."""
    return tf.cast(tf.where(flags)[:, 0], tf.int32)


def flags_at(places: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
    """`size` flags that are true at `places`. A place may repeat, or be `size` itself."""
    return tf.math.unsorted_segment_sum(tf.ones_like(places), places, size + 1)[:-1] > 0


def ranges(starts: tf.Tensor, lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Rows that count up from `starts` for `lengths` steps: their splits, and their values."""
    splits, values = tf.raw_ops.RaggedRange(
        starts=starts, limits=starts + lengths, deltas=1, Tsplits=tf.int32
    )
    return splits, values


def pad_rows(values: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Cut rows out of flat `values` by `starts` and `lengths`, padded with zeros to 1 or more."""
    columns = tf.range(tf.maximum(tf.reduce_max(lengths), 1))
    places = tf.where(columns < lengths[:, None], starts[:, None] + columns + 1, 0)
    return tf.gather(tf.pad(values, [[1, 0]] + [[0, 0]] * (len(values.shape) - 1)), places)
