"""From token strings to the ids that the network reads."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.data.tags import iobes_tags
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS, fold, folds
from bioner_tf.text.joins import MARK, unmarked
from bioner_tf.text.ragged import decode, encode, owners, pad_rows, ranges
from bioner_tf.text.unicode import TABLE_SIZE


@dataclass(frozen=True)
class Vocabulary:
    """What a model can name. Words and characters are folded, and count from 1: 0 is unknown."""

    words: tuple[str, ...]
    characters: str
    labels: tuple[str, ...]
    joiners: str = ""  # punctuation that the training corpus keeps inside its tokens
    lower_case: bool = False  # `words` are in lower case, and a token is looked up so
    marks_joins: bool = False  # it learnt from pieces that `mark_joins` had marked

    @property
    def tags(self) -> tuple[str, ...]:
        return iobes_tags(self.labels)

    def key(self, token: str) -> str:
        """The entry of `words` that would give this token its row."""
        spelling = fold(unmarked(token) if self.marks_joins else token)
        return spelling.lower() if self.lower_case else spelling


class Words(NamedTuple):
    """The ids of some words, a row each."""

    word_ids: tf.Tensor  # [words]
    char_ids: tf.Tensor  # [words, characters]
    char_lengths: tf.Tensor  # [words]


class Batch(NamedTuple):
    """Sentences as rows of a table of words, so that each distinct word is encoded once."""

    words: Words
    rows: tf.Tensor  # [sentences, tokens]
    lengths: tf.Tensor  # [sentences]


class Lookup(tf.Module):
    """Folds tokens and looks them up, in core TensorFlow ops."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._lower_case = vocabulary.lower_case
        self._marks_joins = vocabulary.marks_joins
        # The table cannot be empty; no folded token is this long.
        keys = ["?" * (MAX_TOKEN_CHARACTERS + 1), *vocabulary.words]
        self._word_ids = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(tf.constant(keys), tf.range(len(keys))), 0
        )
        points = [ord(character) for character in vocabulary.characters]
        char_ids = np.zeros(max(points, default=0) + 2, np.int32)
        char_ids[points] = np.arange(1, len(points) + 1)
        self._char_ids = tf.constant(char_ids)

        # Row 0 of the replacements is unused: a 0 in `_fold_rows` keeps the code point.
        fold_rows = np.zeros(TABLE_SIZE + 1, np.int16)
        fold_rows[list(folds())] = np.arange(1, len(folds()) + 1)
        self._fold_rows = tf.constant(fold_rows)
        replacements = ["?", *folds().values()]
        lengths = np.array([len(text) for text in replacements], np.int32)
        self._fold_lengths = tf.constant(lengths)
        self._fold_starts = tf.constant(np.cumsum(lengths, dtype=np.int32) - lengths)
        self._fold_points = tf.constant([ord(character) for character in "".join(replacements)])

    def batch(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Batch:
        """`tokens` holds all the sentences' tokens in a row, and `lengths` counts each one's."""
        distinct, rows = tf.unique(tokens)
        starts = tf.cumsum(lengths, exclusive=True)
        return Batch(self.words(distinct), pad_rows(rows, starts, lengths), lengths)

    def words(self, tokens: tf.Tensor) -> Words:
        splits, points = decode(heads(tokens))
        starts = splits[:-1]
        ends = tf.minimum(splits[1:], starts + MAX_TOKEN_CHARACTERS)

        fold_rows = tf.cast(tf.gather(self._fold_rows, tf.minimum(points, TABLE_SIZE)), tf.int32)
        fold_starts = tf.gather(self._fold_starts, fold_rows)
        moved, places = ranges(fold_starts, tf.gather(self._fold_lengths, fold_rows))
        sources = owners(moved, tf.range(tf.size(places)))
        points = tf.where(
            places > 0, tf.gather(self._fold_points, places), tf.gather(points, sources)
        )
        starts = tf.gather(moved, starts)
        lengths = tf.minimum(tf.gather(moved, ends) - starts, MAX_TOKEN_CHARACTERS)

        marks = 0
        if self._marks_joins:  # Only the characters show a mark.
            marks = tf.cast(tf.strings.substr(tokens, 0, 1) == MARK, tf.int32)
        folded = encode(points, starts + marks, lengths - marks)
        if self._lower_case:
            folded = tf.strings.lower(folded, "utf-8")
        char_ids = tf.gather(self._char_ids, tf.minimum(points, tf.size(self._char_ids) - 1))
        return Words(self._word_ids.lookup(folded), pad_rows(char_ids, starts, lengths), lengths)


def heads(tokens: tf.Tensor) -> tf.Tensor:
    """As much of each token as the model can read, since no code point takes over four bytes."""
    return tf.strings.substr(tokens, 0, 4 * MAX_TOKEN_CHARACTERS)
