"""Hides the HTML that databases leave in abstracts, without moving the user's offsets.

`<h4>Aim</h4>NF-&kappa;B in CD4<sup>+</sup>` is read as a heading and then `NF-κB in CD4+`. Only
known tags count, so `P<0.05` and the allele `Foxp3<tm1>` stay as they are.
"""

import dataclasses
import re
from string import hexdigits
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Document, Entity, Passage
from bioner_tf.core.markup_syntax import BLOCK_TAG, LONGEST_MARKUP, MARKUP, NAMED, SIGN_OF_MARKUP
from bioner_tf.text import ragged
from bioner_tf.text.batching import encode_texts

_DIGIT_VALUES = np.array([int(c, 16) if c in hexdigits else 0 for c in map(chr, range(128))], "i4")


class Plain(NamedTuple):
    """Texts without their markup, and the way back. The last three are empty if there was none."""

    texts: tf.Tensor
    firsts: tf.Tensor  # where each text begins among all their code points
    starts: tf.Tensor  # for each code point, where it starts in its original text
    ends: tf.Tensor

    def original_offsets(
        self, rows: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Where some stretches of `texts`, none of them empty, lie in the original texts."""

        def moved() -> tuple[tf.Tensor, tf.Tensor]:
            firsts = tf.gather(self.firsts, rows)
            return tf.gather(self.starts, firsts + starts), tf.gather(self.ends, firsts + ends - 1)

        return tf.cond(tf.size(self.firsts) > 0, moved, lambda: (starts, ends))


def without_markup(texts: tf.Tensor) -> Plain:
    """Drop inline tags, turn block tags into blank lines, and decode character references."""
    nothing = tf.zeros([0], tf.int32)
    # `\C` is any byte, valid UTF-8 or not.
    may_have_some = tf.strings.regex_full_match(texts, rf"\C*(?:{SIGN_OF_MARKUP})\C*")
    unchanged = Plain(texts, nothing, nothing, nothing)
    return tf.cond(tf.reduce_any(may_have_some), lambda: _removed(texts), lambda: unchanged)


def plain_document(document: Document) -> Document:
    """The document as the model reads it, for training: no markup, and its annotations moved."""
    if document.sentences is not None or not re.search(SIGN_OF_MARKUP, document.text):
        return document
    plain = _removed(encode_texts([document.text]))
    text, starts = plain.texts.numpy()[0].decode(), plain.starts.numpy()

    def moved(offset: int) -> int:
        return int(np.searchsorted(starts, offset))

    def moved_entity(entity: Entity) -> Entity:
        start, end = moved(entity.start), moved(entity.end)
        parts = tuple((moved(a), moved(b)) for a, b in entity.fragments)
        return dataclasses.replace(entity, start=start, end=end, fragments=parts)

    passages = (Passage(moved(p.start), moved(p.end), p.kind) for p in document.passages)
    entities = tuple(map(moved_entity, document.entities))
    return dataclasses.replace(document, text=text, entities=entities, passages=tuple(passages))


def _removed(texts: tf.Tensor) -> Plain:
    splits, points = ragged.decode(texts)
    size = tf.size(points)
    places, strings = _find(splits, points)
    lengths = tf.strings.length(strings, unit="UTF8_CHAR")
    is_character = tf.gather(points, places) == ord("&")
    is_block = tf.strings.regex_full_match(strings, BLOCK_TAG)
    # What stands for the markup takes the place of its first code points.
    left = tf.cast(is_character, tf.int32) + 2 * tf.cast(is_block, tf.int32)
    stand_ins = _meant(tf.where(is_character, strings, "&#10;"))  # 10 is a line break
    own, replaced = ragged.ranges(places, left)
    stand_ins = tf.gather(stand_ins, ragged.owners(own, tf.range(tf.size(replaced))))
    points = tf.tensor_scatter_nd_update(points, replaced[:, None], stand_ins)

    _, dropped = ragged.ranges(places + left, lengths - left)
    kept = ragged.places_of(~ragged.flags_at(dropped, size))
    widths = tf.where(is_character, lengths, 1)
    widths = tf.tensor_scatter_nd_update(tf.ones_like(points), places[:, None], widths)
    rows = ragged.owners(splits, kept)
    counts = tf.math.unsorted_segment_sum(tf.ones_like(rows), rows, tf.size(texts))
    firsts, starts = tf.cumsum(counts, exclusive=True), kept - tf.gather(splits, rows)
    plain = ragged.encode(tf.gather(points, kept), firsts, counts)
    return Plain(plain, firsts, starts, starts + tf.gather(widths, kept))


def _find(splits: tf.Tensor, points: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Where each piece of markup starts, and its text."""
    places = ragged.places_of((points == ord("<")) | (points == ord("&")))
    # No markup holds another's first character, so each code point is looked at once at most.
    following = tf.concat([places, [tf.size(points)]], 0)[1:]
    ends = tf.minimum(following, tf.gather(splits, ragged.owners(splits, places) + 1))
    strings = ragged.encode(points, places, tf.minimum(ends - places, LONGEST_MARKUP))
    found = ragged.places_of(tf.strings.regex_full_match(strings, f"(?s)(?:{MARKUP}).*"))
    strings = tf.strings.regex_replace(tf.gather(strings, found), "(?s)^(&.*?;|<.*?>).*", r"\1")
    return tf.gather(places, found), strings


def _meant(references: tf.Tensor) -> tf.Tensor:
    """The code point of each character reference."""
    distinct, places = tf.unique(references)
    named = tf.cast(distinct[:, None] == list(NAMED), tf.int32) * list(NAMED.values())
    splits, digits = ragged.decode(tf.strings.regex_replace(distinct, r"&\w+|&#[xX]?|;", ""))
    positions = tf.range(tf.size(digits))
    rows = ragged.owners(splits, positions)
    bases = tf.where(tf.strings.regex_full_match(distinct, "&#[xX].*"), 16, 10)
    weights = tf.gather(bases, rows) ** (tf.gather(splits, rows + 1) - 1 - positions)
    values = tf.gather(_DIGIT_VALUES, digits) * weights
    numbered = tf.math.unsorted_segment_sum(values, rows, tf.size(distinct))
    return tf.gather(tf.reduce_sum(named, 1) + numbered, places)
