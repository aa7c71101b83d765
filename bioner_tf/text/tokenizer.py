"""Sentences and tokens of biomedical prose, in core TensorFlow ops.

A token is a run of letters and digits, or one other character. Entities such as the `IL-2` of
`IL-2-induced` can then end inside a word, and spaces around punctuation change nothing.
"""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Document, Offsets
from bioner_tf.text import ragged
from bioner_tf.text.batching import encode_texts, in_batches, untokenised_passages
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS, fold, folds
from bioner_tf.text.lines import Lines, ends_without_stop
from bioner_tf.text.unicode import TABLE_SIZE, Kind, kinds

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


class _Scan(NamedTuple):
    """Tokens as stretches of all the texts' code points."""

    points: tf.Tensor
    classes: tf.Tensor
    text_starts: tf.Tensor
    starts: tf.Tensor
    ends: tf.Tensor
    rows: tf.Tensor


class Tokenizer(tf.Module):
    """Cuts texts into sentences and tokens.

    Args:
        joiners: characters that stay inside a token when letters or digits surround them.
        reads_layout: a heading or a list item ends a sentence. Otherwise only punctuation and
            blank lines do.
    """

    def __init__(self, joiners: str = "", reads_layout: bool = True) -> None:
        super().__init__()
        self._reads_layout = reads_layout
        self._classes = tf.constant(_character_classes(""))
        # A table of its own, since a full stop that joins `0.5` still ends a sentence.
        self._joins = tf.constant(_character_classes(joiners) == _JOINER) if joiners else None

    def tokens(self, texts: tf.Tensor) -> Tokens:
        """The tokens of all the `texts`, without looking for sentences."""
        return self._tokens(self._scan(texts))

    def sentences(self, texts: tf.Tensor) -> tuple[Tokens, tf.Tensor]:
        """The tokens of all the `texts`, and how many each sentence has. No sentence is empty."""
        scan = self._scan(texts)
        count = tf.size(scan.starts)
        previous_ends = ragged.previous(scan.ends, 0)
        has_gap = scan.starts > previous_ends
        previous_class = ragged.previous(tf.gather(scan.classes, scan.starts), _SPACE)

        line_breaks = tf.cumsum(tf.cast(scan.classes == _LINE_BREAK, tf.int32))
        line_breaks = tf.gather(line_breaks, scan.starts)
        line_breaks -= ragged.previous(line_breaks, 0)
        opens_paragraph = (line_breaks > 1) | (scan.rows != ragged.previous(scan.rows, -1))

        candidates = ragged.places_of(has_gap & (previous_class == _STOP) & ~opens_paragraph)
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
        follows_stop = ragged.flags_at(tf.gather(candidates, ragged.places_of(is_border)), count)

        def follow_items() -> tf.Tensor:
            firsts = ragged.places_of(opens_paragraph | (line_breaks > 0))
            lines = _lines(scan, firsts, has_gap, opens_paragraph, follows_stop)
            return tf.gather(firsts, ragged.places_of(ends_without_stop(lines)) + 1)

        opens = opens_paragraph | follows_stop
        if self._reads_layout:
            # Most texts have no line break in doubt, and a short call would notice the extra ops.
            is_in_doubt = tf.reduce_any((line_breaks > 0) & ~opens)
            follows_item = tf.cond(is_in_doubt, follow_items, lambda: tf.zeros([0], tf.int32))
            opens |= ragged.flags_at(follows_item, count)

        merit = tf.cast(has_gap, tf.int32) * (1 + tf.cast(previous_class == _PAUSE, tf.int32))
        return self._tokens(scan), window_lengths(opens, merit)

    def _scan(self, texts: tf.Tensor) -> _Scan:
        text_starts, points = ragged.decode(texts)
        size = tf.size(points)
        opens_text = ragged.flags_at(text_starts, size)
        classes = tf.gather(self._classes, tf.minimum(points, TABLE_SIZE))
        # CRLF is one line break, and so is a CR alone.
        classes = tf.where(
            (points == 10) & (ragged.previous(points, 0) == 13), np.int8(_SPACE), classes
        )

        # An accent or a joiner belongs to the character before it, so the rules never see it.
        visible = ragged.places_of((classes != _INVISIBLE) | opens_text)
        seen, opens_text = tf.gather(classes, visible), tf.gather(opens_text, visible)
        is_word = seen == _WORD
        follows_word = ragged.previous(is_word, False) & ~opens_text
        if self._joins is not None:
            precedes_word = tf.concat([(is_word & ~opens_text)[1:], [False]], 0)[: tf.size(seen)]
            joins = tf.gather(self._joins, tf.minimum(tf.gather(points, visible), TABLE_SIZE))
            is_word |= joins & follows_word & precedes_word
            follows_word = ragged.previous(is_word, False) & ~opens_text
        borders = ragged.places_of(~(is_word & follows_word))
        kept = ragged.places_of(tf.gather(seen, borders) >= _WORD)
        borders = tf.concat([tf.gather(visible, borders), [size]], 0)
        starts, ends = tf.gather(borders, kept), tf.gather(borders, kept + 1)
        return _Scan(points, classes, text_starts, starts, ends, ragged.owners(text_starts, starts))

    def _tokens(self, scan: _Scan) -> Tokens:
        lengths = tf.minimum(scan.ends - scan.starts, MAX_TOKEN_CHARACTERS)
        origins = tf.gather(scan.text_starts, scan.rows)
        strings = ragged.encode(scan.points, scan.starts, lengths)
        return Tokens(strings, scan.rows, scan.starts - origins, scan.ends - origins)


def _lines(
    scan: _Scan,
    firsts: tf.Tensor,
    has_gap: tf.Tensor,
    opens_paragraph: tf.Tensor,
    follows_stop: tf.Tensor,
) -> Lines:
    """Describe the lines whose first tokens are `firsts`. The flags are one for each token."""
    count = tf.size(scan.starts)
    lasts = tf.concat([firsts, [count]], 0)[1:] - 1
    starts, ends = tf.gather(scan.starts, firsts), tf.gather(scan.ends, lasts)
    shown = tf.minimum(ends - starts, _CONTEXT)
    heads = ragged.encode(scan.points, starts, shown)
    tails = ragged.encode(scan.points, ends - shown, shown)
    words = tf.concat([ragged.places_of(has_gap | opens_paragraph), [count]], 0)
    second_words = tf.gather(words, ragged.owners(words, firsts) + 1)
    stops = tf.cumsum(tf.cast(follows_stop, tf.int32))
    return Lines(
        heads,
        tails,
        lengths=ends - starts,
        first_word_lengths=tf.gather(scan.ends, second_words - 1) - starts,
        opens_paragraph=tf.gather(opens_paragraph, firsts),
        opens_in_lower_case=tf.strings.regex_full_match(heads, _CONTINUATION),
        ends_with_stop=tf.strings.regex_full_match(tails, _SENTENCE_END),
        holds_sentence_end=tf.gather(stops, lasts) > tf.gather(stops, firsts),
    )


def window_lengths(opens: tf.Tensor, merit: tf.Tensor) -> tf.Tensor:
    """The length of each sentence, after cutting those that have too many tokens.

    Args:
        opens: for each token, whether it starts a sentence.
        merit: for each token, how good a place just before it is for a cut.
    """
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


def tokenize_documents(
    documents: Iterable[Document], joiners: str = "", reads_layout: bool = True
) -> Iterator[Document]:
    """Fill in `sentences` where a document has none. No sentence runs out of its passage.

    Args:
        documents: read a batch ahead. A fault among them comes after the documents before it.
        joiners: as for `Tokenizer`.
        reads_layout: as for `Tokenizer`. Without it, passages end no sentence either.
    """
    tokenizer = Tokenizer(joiners, reads_layout)
    for batch in in_batches(documents):
        parts = untokenised_passages(
            batch if reads_layout else [dataclasses.replace(d, passages=()) for d in batch]
        )
        tokens, lengths = tokenizer.sentences(encode_texts(text for _, _, text in parts))
        rows, lengths = tokens.rows.numpy(), lengths.numpy()
        origins = np.array([start for _, start, _ in parts], np.int32)[rows]
        starts, ends = ((origins + c.numpy()).tolist() for c in (tokens.starts, tokens.ends))
        offsets = zip(starts, ends, strict=True)
        found: list[list[tuple[Offsets, ...]]] = [[] for _ in batch]
        for row, length in zip(rows[np.cumsum(lengths) - lengths], lengths, strict=True):
            found[parts[row][0]].append(tuple(itertools.islice(offsets, length)))
        for document, sentences in zip(batch, found, strict=True):
            if document.sentences is None:
                document = dataclasses.replace(document, sentences=tuple(sentences))
            yield document


@functools.cache
def _character_classes(joiners: str) -> np.ndarray:
    by_kind = np.full(128, _OTHER, np.int8)
    by_kind[ord(Kind.LETTER_OR_DIGIT)] = _WORD
    by_kind[ord(Kind.SPACE_OR_CONTROL)] = _SPACE
    by_kind[[ord(Kind.MARK), ord(Kind.FORMAT)]] = _INVISIBLE
    # The last entry stands for all later code points, which are mostly ideographs.
    classes = by_kind[np.frombuffer((kinds() + Kind.LETTER_OR_DIGIT).encode(), np.uint8)]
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
