"""Sentences and tokens of biomedical prose, in core TensorFlow ops.

A token is a run of letters and digits, or one other character. Entities such as the `IL-2` of
`IL-2-induced` can then end inside a word, and spaces around punctuation change nothing.
"""

import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Document, Offsets
from bioner_tf.text import ragged
from bioner_tf.text.batching import encode_texts, in_batches
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS, TABLE_SIZE, fold, folds
from bioner_tf.text.joins import mark_joins

# A longer sentence is read in windows, cut at the best place in the last quarter of each.
MAX_SENTENCE_TOKENS = 256
_CUT_ZONE = MAX_SENTENCE_TOKENS // 4

# Character classes. From WORD up they make tokens.
_SPACE, _LINE_BREAK, _INVISIBLE, _WORD, _JOINER, _STOP, _PAUSE, _OTHER = range(8)

_CONTEXT = 16
# RE2's own `\s` is ASCII only.
_BLANK = r"[\pZ\pC\pM]"
_SENTENCE_END = rf"""(?s).*[.?!。．？！][)\]"'’”\p{{Cf}}]*{_BLANK}*"""
_ABBREVIATION = (
    rf"(?s)(?:.*[^\pL\pN-])?(?:(?i:e\.{_BLANK}*g|i\.{_BLANK}*e|et{_BLANK}+al|cf|vs|approx|figs?|"
    r"refs?|eqs?|suppl|resp|viz|spp?|subsp|i\.[cmpv]|s\.c|p\.o)|ca|No|Dr|Drs|Prof|St|U\.S)\."
    rf"{_BLANK}*"
)
# A plain word in lower case goes on with the sentence; `p53`, `mRNA` and `c-myc` may open one.
_CONTINUATION = r"(?s)(?:\p{Ll}{4}|\p{Ll}+(?:[\pZ\pC,;:.)]|$)|[,;:.)\]]).*"


class Tokens(NamedTuple):
    """The tokens of several texts, in a row."""

    strings: tf.Tensor
    rows: tf.Tensor  # which text
    starts: tf.Tensor  # in code points of that text
    ends: tf.Tensor


class Piece(NamedTuple):
    """A part of somebody else's token, by code points of that token."""

    start: int
    end: int
    string: str  # as the network gets it, with any mark


class _Scan(NamedTuple):
    """Tokens as stretches of all the texts' code points."""

    points: tf.Tensor
    classes: tf.Tensor
    text_starts: tf.Tensor
    starts: tf.Tensor
    ends: tf.Tensor
    rows: tf.Tensor


class Tokenizer(tf.Module):
    """`joiners` are characters that stay inside a token when letters or digits surround them."""

    def __init__(self, joiners: str = "") -> None:
        super().__init__()
        self._classes = tf.constant(_character_classes(""))
        # A table of its own, since a full stop that joins `0.5` still ends a sentence.
        self._joins = tf.constant(_character_classes(joiners) == _JOINER) if joiners else None

    def tokens(self, texts: tf.Tensor) -> Tokens:
        return self._tokens(self._scan(texts))

    def pieces(self, tokens: tf.Tensor, marks_joins: bool) -> Tokens:
        """Somebody else's tokens, cut as running text is."""
        pieces = self.tokens(tokens)
        if marks_joins:
            return pieces._replace(strings=mark_joins(pieces.strings, pieces.rows))
        return pieces

    def sentences(self, texts: tf.Tensor) -> tuple[Tokens, tf.Tensor]:
        """The tokens, and how many of them each sentence has. No sentence is empty."""
        scan = self._scan(texts)
        count = tf.size(scan.starts)
        previous_ends = _previous(scan.ends, 0)
        has_gap = scan.starts > previous_ends
        previous_class = _previous(tf.gather(scan.classes, scan.starts), _SPACE)

        line_breaks = tf.cumsum(tf.cast(scan.classes == _LINE_BREAK, tf.int32))
        line_breaks = tf.gather(line_breaks, scan.starts)
        opens = line_breaks - _previous(line_breaks, 0) > 1
        opens |= scan.rows != _previous(scan.rows, -1)

        candidates = ragged.places_of(has_gap & (previous_class == _STOP) & ~opens)
        rows = tf.gather(scan.rows, candidates)
        end = tf.gather(previous_ends, candidates)
        start = tf.maximum(end - _CONTEXT, tf.gather(scan.text_starts, rows))
        before = ragged.encode(scan.points, start, end - start)
        start = tf.gather(scan.starts, candidates)
        end = tf.minimum(start + _CONTEXT, tf.gather(scan.text_starts, rows + 1))
        after = ragged.encode(scan.points, start, end - start)
        matches = tf.strings.regex_full_match
        is_border = matches(before, _SENTENCE_END) & ~matches(before, _ABBREVIATION)
        is_border &= ~matches(after, _CONTINUATION)
        opens |= ragged.flags_at(tf.gather(candidates, ragged.places_of(is_border)), count)

        merit = tf.cast(has_gap, tf.int32) * (1 + tf.cast(previous_class == _PAUSE, tf.int32))
        return self._tokens(scan), window_lengths(opens, merit)

    def _scan(self, texts: tf.Tensor) -> _Scan:
        text_starts, points = ragged.decode(texts)
        size = tf.size(points)
        opens_text = ragged.flags_at(text_starts, size)
        classes = tf.gather(self._classes, tf.minimum(points, TABLE_SIZE))
        # CRLF is one line break, and so is a CR alone.
        classes = tf.where((points == 10) & (_previous(points, 0) == 13), np.int8(_SPACE), classes)

        # An accent or a joiner belongs to the character before it, so the rules never see it.
        visible = ragged.places_of((classes != _INVISIBLE) | opens_text)
        kinds, opens_text = tf.gather(classes, visible), tf.gather(opens_text, visible)
        is_word = kinds == _WORD
        follows_word = _previous(is_word, False) & ~opens_text
        if self._joins is not None:
            precedes_word = tf.concat([(is_word & ~opens_text)[1:], [False]], 0)[: tf.size(kinds)]
            joins = tf.gather(self._joins, tf.minimum(tf.gather(points, visible), TABLE_SIZE))
            is_word |= joins & follows_word & precedes_word
            follows_word = _previous(is_word, False) & ~opens_text
        borders = ragged.places_of(~(is_word & follows_word))
        kept = ragged.places_of(tf.gather(kinds, borders) >= _WORD)
        borders = tf.concat([tf.gather(visible, borders), [size]], 0)
        starts, ends = tf.gather(borders, kept), tf.gather(borders, kept + 1)
        return _Scan(points, classes, text_starts, starts, ends, ragged.owners(text_starts, starts))

    def _tokens(self, scan: _Scan) -> Tokens:
        lengths = tf.minimum(scan.ends - scan.starts, MAX_TOKEN_CHARACTERS)
        origins = tf.gather(scan.text_starts, scan.rows)
        strings = ragged.encode(scan.points, scan.starts, lengths)
        return Tokens(strings, scan.rows, scan.starts - origins, scan.ends - origins)


def window_lengths(opens: tf.Tensor, merit: tf.Tensor) -> tf.Tensor:
    """The lengths of the sentences that `opens` marks, overlong ones cut at the best merit."""
    count = tf.size(opens)
    firsts = ragged.places_of(opens)
    lengths = tf.concat([firsts, [count]], 0)[1:] - firsts
    stride = MAX_SENTENCE_TOKENS - _CUT_ZONE
    cuts = tf.where(lengths > MAX_SENTENCE_TOKENS, (lengths - 1) // stride, 0)
    splits, numbers = ragged.ranges(tf.ones_like(cuts), cuts)
    sentences = ragged.owners(splits, tf.range(tf.size(numbers)))
    latest = tf.gather(firsts, sentences) + numbers * stride
    zones = latest[:, None] - tf.range(_CUT_ZONE)
    best = latest - tf.argmax(tf.gather(merit, zones), axis=1, output_type=tf.int32)
    firsts = ragged.places_of(opens | ragged.flags_at(best, count))
    return tf.concat([firsts, [count]], 0)[1:] - firsts


def tokenize_documents(documents: Iterable[Document], joiners: str = "") -> Iterator[Document]:
    """Fill in `sentences` where a document has none."""
    tokenizer = Tokenizer(joiners)
    for batch in in_batches(documents):
        texts = [document.text if document.sentences is None else "" for document in batch]
        tokens, lengths = tokenizer.sentences(encode_texts(texts))
        offsets = zip(tokens.starts.numpy().tolist(), tokens.ends.numpy().tolist(), strict=True)
        rows = tokens.rows.numpy()[np.cumsum(lengths) - lengths]
        found: list[list[tuple[Offsets, ...]]] = [[] for _ in batch]
        for row, length in zip(rows, lengths.numpy(), strict=True):
            found[row].append(tuple(itertools.islice(offsets, length)))
        for document, sentences in zip(batch, found, strict=True):
            if document.sentences is None:
                document = dataclasses.replace(document, sentences=tuple(sentences))
            yield document


def split_tokens(tokens: Sequence[str], marks_joins: bool = False) -> list[list[Piece]]:
    """The pieces of each of somebody else's tokens."""
    columns = Tokenizer().pieces(encode_texts(tokens), marks_joins)
    pieces: list[list[Piece]] = [[] for _ in tokens]
    for string, row, start, end in zip(*(c.numpy().tolist() for c in columns), strict=True):
        pieces[row].append(Piece(start, end, string.decode()))
    return pieces


def _previous(values: tf.Tensor, first: object) -> tf.Tensor:
    return tf.concat([tf.constant([first], values.dtype), values], 0)[:-1]


@functools.cache
def _character_classes(joiners: str) -> np.ndarray:
    by_category = {"L": _WORD, "N": _WORD, "M": _INVISIBLE, "Z": _SPACE}
    categories = map(unicodedata.category, map(chr, range(TABLE_SIZE)))
    exact = {"Cc": _SPACE, "Cf": _INVISIBLE}
    # The last entry stands for all later code points, which are mostly ideographs.
    classes = np.array(
        [exact.get(c) if c in exact else by_category.get(c[0], _OTHER) for c in categories]
        + [_WORD],
        np.int8,
    )
    special = {
        "\u200b": _SPACE,
        "\n\r\v\f\x85\u2028\u2029": _LINE_BREAK,
        ".?!。)]\"'": _STOP,
        ",;:": _PAUSE,
        joiners: _JOINER,
    }
    for characters, kind in special.items():
        classes[[ord(character) for character in characters]] = kind
    # A character that the model reads as ASCII is cut as that ASCII is.
    for point in folds():
        spelling = fold(chr(point))
        if classes[point] >= _WORD and spelling and (len(spelling) == 1 or spelling.isalnum()):
            classes[point] = classes[ord(spelling[0])]
    return classes
