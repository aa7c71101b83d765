"""Tells the network where a caller's own token goes on after a hyphen or a slash.

Cut into pieces, `CD28-mediated` and `CD28 -mediated` look alike, but only the second can hold the
entity `CD28`. So the pieces that such a sign joins get a mark, which the character encoder reads.
"""

import tensorflow as tf

from bioner_tf.text.folding import folds
from bioner_tf.text.ragged import previous
from bioner_tf.text.tokenizer import Tokens

# A mark's entry among a model's characters. The tokeniser takes it for a space, so no piece has it.
MARK_CHARACTER = "\x1f"
_SIGNS = "-/"


def join_marks(pieces: Tokens) -> tf.Tensor:
    """Whether each piece goes on with its token, and is a hyphen or slash or follows one.

    Brackets and commas that cling to a word change nothing.

    Args:
        pieces: the tokeniser's cut of a caller's tokens, so that each row is one token.
    """
    signs = [*_SIGNS, *(chr(point) for point, text in folds().items() if text in set(_SIGNS))]
    is_sign = tf.reduce_any(pieces.strings[:, None] == signs, axis=1)
    follows_sign = previous(is_sign, False)
    goes_on = pieces.rows == previous(pieces.rows, -1)
    return goes_on & (is_sign | follows_sign)
