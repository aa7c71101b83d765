"""Tells the network where a caller's own token goes on after a hyphen or a slash.

Cut into pieces, `CD28-mediated` and `CD28 -mediated` look alike, but only the second can hold the
entity `CD28`. So the pieces that such a sign joins get a mark, which the character encoder reads.
"""

import tensorflow as tf

from bioner_tf.text.folding import folds

# A control character: the tokeniser takes it for a space, so no piece starts with one of its own.
MARK = "\x1f"
_SIGNS = "-/"


def mark_joins(pieces: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    """Mark each piece that goes on with its token, and is a hyphen or slash or follows one.

    `owners` numbers each piece's token. Brackets and commas that cling to a word change nothing.
    """
    signs = [*_SIGNS, *(chr(point) for point, text in folds().items() if text in set(_SIGNS))]
    is_sign = tf.reduce_any(pieces[:, None] == signs, axis=1)
    follows_sign = tf.pad(is_sign, [[1, 0]])[:-1]
    goes_on = owners == tf.concat([[-1], owners], 0)[:-1]
    return tf.where(goes_on & (is_sign | follows_sign), MARK + pieces, pieces)


def unmarked(piece: str) -> str:
    return piece.removeprefix(MARK)
