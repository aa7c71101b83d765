"""Tells a line break that ends a heading or a list item from one that only wraps prose.

    Role of IL-2                    <- ends: the next word would have fitted
    Activated T cells make the      <- wraps: no sentence ends with "the"
    growth factor that binds human  <- wraps: as long as the wrapped line above
    B cells.

Each decision reads only a few nearby lines of the same paragraph, so it does not depend on the
rest of the document or of the batch. `python -m experiments.checks.line_breaks` measures the rule.
"""

from typing import NamedTuple

import tensorflow as tf

from bioner_tf.text import ragged

_NEARBY_LINES = 8
# A line shorter than this is an item of a list, even before a word in lower case.
_NARROWEST_WRAP = 20
# Between these widths, lines that are all equally full need little other sign of wrapping.
_USUAL_WRAP = (40, 135)

_DANGLING = (
    r"(?s)(?:.*[\pZ\pC])?(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|but|as|that|which|than|"
    r"is|are|was|were|be|been|has|have|not|et)|.*[(\[]"
)
_BULLET = r"(?s)(?:[-*–•‣◦▪●]|\d{1,2}[.)])[\pZ\pC].*"


class Lines(NamedTuple):
    """The lines that have a token, of several texts, in a row. Lengths count code points."""

    heads: tf.Tensor  # its first few characters
    tails: tf.Tensor  # its last few
    lengths: tf.Tensor  # without the white space around it
    first_word_lengths: tf.Tensor  # up to the first white space
    opens_paragraph: tf.Tensor  # it is the first of its text, or follows a blank line
    opens_in_lower_case: tf.Tensor  # with a plain word, which no sentence starts with
    ends_with_stop: tf.Tensor  # such as `.` or `?`, maybe before a closing quote
    holds_sentence_end: tf.Tensor  # before its last token


def ends_without_stop(lines: Lines) -> tf.Tensor:
    """Flag each line that ends a sentence by its layout alone.

    Args:
        lines: what the tokeniser saw of each line.
    """
    own = tf.range(tf.size(lines.lengths))
    paragraphs = tf.cumsum(tf.cast(lines.opens_paragraph, tf.int32))
    borders = tf.concat([ragged.places_of(lines.opens_paragraph), [tf.size(own)]], 0)
    first, last = tf.gather(borders, paragraphs - 1), tf.gather(borders, paragraphs) - 1
    # [lines, nearby]: at the edge of a paragraph, its first or last line is repeated.
    nearby = own[:, None] + tf.range(-_NEARBY_LINES, _NEARBY_LINES + 1)
    nearby = tf.minimum(tf.maximum(nearby, first[:, None]), last[:, None])
    following = nearby[:, _NEARBY_LINES + 1]
    # One dash or number may open a line of prose by chance.
    has_bullet = tf.strings.regex_full_match(lines.heads, _BULLET)
    other_bullets = tf.gather(has_bullet, nearby) & (nearby != following[:, None])
    before_item = tf.gather(has_bullet, following) & tf.reduce_any(other_bullets, 1)
    is_undecided = (own < last) & ~lines.ends_with_stop
    is_open = is_undecided & ~before_item

    # Had the text been wrapped here, its width would be at least `length` and under `reach`.
    length = lines.lengths
    reach = length + 1 + tf.gather(lines.first_word_lengths, following)
    nearby_length, nearby_reach = tf.gather(length, nearby), tf.gather(reach, nearby)
    longest = tf.reduce_max(nearby_length, 1)
    is_evenly_filled = (reach > _USUAL_WRAP[0]) & tf.reduce_all(
        (nearby_reach > longest[:, None]) | ~tf.gather(is_open, nearby), 1
    )
    # Prose comes to a full stop before long, and a list of names does not. An item may be prose.
    has_stop = lines.ends_with_stop | lines.holds_sentence_end
    is_prose = has_bullet | tf.reduce_any(tf.gather(has_stop, nearby[:, _NEARBY_LINES:]), 1)

    before_lower_case = tf.gather(lines.opens_in_lower_case, following)
    runs_on = before_lower_case & (is_prose & (reach > _NARROWEST_WRAP) | is_evenly_filled)
    runs_on = is_open & (runs_on | tf.strings.regex_full_match(lines.tails, _DANGLING))
    # Before a capital or a digit, the words do not tell. The width of the lines that run on does.
    is_as_wide = _fills(reach[:, None], nearby_length) & (nearby_reach > length[:, None])
    is_full = tf.reduce_any(is_as_wide & tf.gather(runs_on, nearby), 1)
    is_full &= _fills(reach, tf.gather(length, following))
    wraps = runs_on | is_full | is_evenly_filled & is_prose & (length <= _USUAL_WRAP[1])

    return is_undecided & (before_item | ~wraps)


def _fills(reach: tf.Tensor, width: tf.Tensor) -> tf.Tensor:
    """Nine tenths is enough, since lines copied from a PDF differ in their count of characters."""
    return 10 * reach > 9 * width
