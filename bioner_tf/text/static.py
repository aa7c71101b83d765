"""Batches of a fixed shape, as XLA needs them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from bioner_tf.text.lookup import Batch, Words


class StaticBatch(NamedTuple):
    """The ids of every token, padded with zeros."""

    word_ids: tf.Tensor  # [sentences, tokens]
    char_ids: tf.Tensor  # [sentences, tokens, characters]
    char_lengths: tf.Tensor  # [sentences, tokens]
    lengths: tf.Tensor  # [sentences]

    def as_batch(self) -> Batch:
        """The same sentences, with a row of the word table for each position."""
        words = Words(
            tf.reshape(self.word_ids, [-1]),
            tf.reshape(self.char_ids, [-1, self.char_ids.shape[-1]]),
            tf.reshape(self.char_lengths, [-1]),
        )
        rows = tf.reshape(tf.range(tf.size(self.word_ids)), tf.shape(self.word_ids))
        return Batch(words, rows, self.lengths)


def to_static(batch: Batch, sentences: Any, tokens: Any, characters: int) -> StaticBatch:
    """A batch with the ids at every position, in place of a table of its distinct words.

    Args:
        batch: must fit the next two sizes.
        sentences: the number of rows to pad to.
        tokens: the width to pad to.
        characters: how many of each word's characters to keep.
    """
    # Row 0 becomes an empty word for the padding to point at.
    is_live = tf.sequence_mask(batch.lengths, tf.shape(batch.rows)[1])
    rows = pad_to(tf.where(is_live, batch.rows + 1, 0), (sentences, tokens))
    word_ids, char_ids, char_lengths = batch.words
    char_ids = pad_to(char_ids[:, :characters], (tf.size(word_ids), characters))
    return StaticBatch(
        tf.gather(tf.pad(word_ids, [[1, 0]]), rows),
        tf.gather(tf.pad(char_ids, [[1, 0], [0, 0]]), rows),
        tf.gather(tf.pad(tf.minimum(char_lengths, characters), [[1, 0]]), rows),
        pad_to(batch.lengths, (sentences,)),
    )


def pad_batch(batch: Batch, rows: tuple[int, int], table: tuple[int, int]) -> Batch:
    """Pad `batch`: its sentences to the shape `rows`, and its distinct words to `table`."""
    words = Words(*(pad_to(column, table[: column.shape.rank]) for column in batch.words))
    return Batch(words, pad_to(batch.rows, rows), pad_to(batch.lengths, rows[:1]))


def pad_to(values: tf.Tensor, shape: Sequence[Any]) -> tf.Tensor:
    """`values` padded with zeros, at the end of each axis, to `shape`."""
    return tf.pad(values, [[0, size - tf.shape(values)[axis]] for axis, size in enumerate(shape)])
