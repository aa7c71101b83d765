"""A narrow view of the encoder's states, which tagging hands on so that it need not run again."""

from typing import Any, NamedTuple


class Readouts(NamedTuple):
    """Three matrices that make the encoder's values at a token narrow.

    Args:
        forward: multiplies the forward LSTM's state.
        backward: multiplies the backward LSTM's.
        words: multiplies the word's vector.
    """

    forward: Any
    backward: Any
    words: Any

    @property
    def width(self) -> int:
        """Of the three products side by side."""
        return sum(matrix.shape[1] for matrix in self)


class TokenStates(NamedTuple):
    """Tokens in order, as flat arrays or tensors with a row for each token.

    Args:
        rows: the number of its text.
        starts: where it starts in that text, in code points.
        ends: where it ends, exclusive.
        opens: whether it is the first of a sentence.
        strings: its text, in UTF-8.
        states: its three products with the `Readouts`, side by side.
    """

    rows: Any
    starts: Any
    ends: Any
    opens: Any
    strings: Any
    states: Any
