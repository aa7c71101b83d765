"""From token strings to the ids that the network reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Sentence
from bioner_tf.data.tags import iobes_tags
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS, fold, folds, lower, small_letters
from bioner_tf.text.joins import MARK_CHARACTER
from bioner_tf.text.ragged import decode, encode, owners, pad_rows, ranges
from bioner_tf.text.unicode import TABLE_SIZE


@dataclass(frozen=True)
class Vocabulary:
    """What a model's ids stand for. Word and character ids count from 1, and 0 is unknown.

    Args:
        words: those with a row in the word table, spelled as `fold` spells them.
        characters: those with a row in the character table.
        labels: the types of entity.
        joiners: punctuation that the training corpus keeps inside its tokens.
        lower_case: `words` are in lower case, and a token is looked up so.
        marks_joins: the model learnt from pieces with join marks.
    """

    words: tuple[str, ...]
    characters: str
    labels: tuple[str, ...]
    joiners: str = ""
    lower_case: bool = False
    marks_joins: bool = False

    @property
    def tags(self) -> tuple[str, ...]:
        """The IOBES tags of the labels, in id order."""
        return iobes_tags(self.labels)

    def key(self, token: str) -> str:
        """The entry of `words` that would give this token its row."""
        spelling = fold(token)
        return lower(spelling) if self.lower_case else spelling


class Spellings(NamedTuple):
    """Tokens as the model reads them, in one row.

    Args:
        strings: each token's text.
        marks: whether each has a join mark. Running text has none.
    """

    strings: tf.Tensor
    marks: tf.Tensor | None = None

    def take(self, places: tf.Tensor) -> Self:
        """The tokens at these `places`."""
        marks = None if self.marks is None else tf.gather(self.marks, places)
        return type(self)(tf.gather(self.strings, places), marks)

    def distinct(self) -> tuple[Self, tf.Tensor]:
        """Each spelling once, and the place of each token among those."""
        strings, places = tf.unique(self.strings)
        if self.marks is None:
            return type(self)(strings), places
        pairs, places = tf.unique(2 * places + tf.cast(self.marks, tf.int32))
        return type(self)(tf.gather(strings, pairs // 2), pairs % 2 == 1), places

    def keys(self) -> tf.Tensor:
        """A short string for each, which is equal only where the model reads them alike."""
        heads = _heads(self.strings)
        # Only pieces have marks, and no piece starts with a space.
        return heads if self.marks is None else tf.where(self.marks, " " + heads, heads)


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
    """Folds tokens and looks them up, in core TensorFlow ops.

    Args:
        vocabulary: gives the ids.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._to_small = None
        if vocabulary.lower_case:  # TensorFlow's own op follows the locale: I is not i in Turkish.
            distances = np.zeros(TABLE_SIZE + 1, np.int32)
            distances[list(small_letters())] = [b - a for a, b in small_letters().items()]
            self._to_small = tf.constant(distances)
        self._mark_id = vocabulary.marks_joins and vocabulary.characters.find(MARK_CHARACTER) + 1
        # A hash table cannot be empty, so id 0 gets a key that is too long to match any token.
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

    def batch(self, tokens: Spellings, lengths: tf.Tensor) -> Batch:
        """`tokens` holds all the sentences' tokens in a row, and `lengths` counts each one's."""
        distinct, rows = tokens.distinct()
        starts = tf.cumsum(lengths, exclusive=True)
        return Batch(self.words(distinct), pad_rows(rows, starts, lengths), lengths)

    def words(self, tokens: Spellings) -> Words:
        """The word id and the character ids of each of `tokens`."""
        splits, points = decode(_heads(tokens.strings))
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

        letters = points
        if self._to_small is not None:
            letters += tf.gather(self._to_small, tf.minimum(points, TABLE_SIZE))
        folded = encode(letters, starts, lengths)
        char_ids = tf.gather(self._char_ids, tf.minimum(points, tf.size(self._char_ids) - 1))
        char_ids = pad_rows(char_ids, starts, lengths)
        if self._mark_id and tokens.marks is not None:  # A mark is read as one more character.
            marked = tf.concat([tf.fill([tf.size(lengths), 1], self._mark_id), char_ids], 1)
            char_ids = tf.where(tokens.marks[:, None], marked, tf.pad(char_ids, [[0, 0], [0, 1]]))
            lengths = tf.minimum(lengths + tf.cast(tokens.marks, tf.int32), MAX_TOKEN_CHARACTERS)
        return Words(self._word_ids.lookup(folded), char_ids, lengths)


def flatten(sentences: Sequence[Sentence]) -> tuple[Spellings, tf.Tensor]:
    """The sentences' tokens in one row, and how many each sentence has."""
    strings = encode_texts(token for sentence in sentences for token in sentence.tokens)
    marks = [mark for s in sentences for mark in s.marks or [False] * len(s.tokens)]
    lengths = [len(sentence.tokens) for sentence in sentences]
    return Spellings(strings, tf.constant(marks, tf.bool)), tf.constant(lengths, tf.int32)


def _heads(tokens: tf.Tensor) -> tf.Tensor:
    """As much of each token as the model can read, since no code point takes over four bytes."""
    return tf.strings.substr(tokens, 0, 4 * MAX_TOKEN_CHARACTERS)
