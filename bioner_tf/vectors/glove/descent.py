"""The weighted least-squares fit, by the update rule of Stanford's glove.c.

Each update reads the one before it, so NumPy cannot batch them; Numba compiles the loop.
"""

import numba
import numpy as np

# As float32, or Numba would widen the inner loops to float64 and halve their speed.
_ALPHA = np.float32(0.75)
_RATE = np.float32(0.05)
_CLIP = np.float32(100)


@numba.njit(fastmath={"reassoc", "contract"}, error_model="numpy")
def descend(pairs: np.ndarray, weights: np.ndarray, squares: np.ndarray, x_max: float) -> float:
    """Make one update for each pair, in order and in place, and return the summed loss.

    Args:
        pairs: `counts.PAIR` records.
        weights: `(2, words, dimensions + 1)`: word rows, then context rows, each with its bias
            last.
        squares: AdaGrad's sums, in the same shape.
        x_max: the count from which a pair has full weight.
    """
    bias = weights.shape[2] - 1
    loss = 0.0
    for pair in pairs:
        word, word_squares = weights[0, pair["word"]], squares[0, pair["word"]]
        context, context_squares = weights[1, pair["context"]], squares[1, pair["context"]]
        error = word[bias] + context[bias] - np.log(pair["count"])
        for i in range(bias):
            error += word[i] * context[i]
        slope = np.float32(min(pair["count"] / x_max, 1.0)) ** _ALPHA * error
        loss += 0.5 * slope * error

        # Unlike textbook AdaGrad: a vector's sums hold steps, with the rate in them, a bias
        # moves without the rate, and a step is scaled by the sum from before it.
        for i in range(bias):
            word_step = _RATE * min(max(slope * context[i], -_CLIP), _CLIP)
            context_step = _RATE * min(max(slope * word[i], -_CLIP), _CLIP)
            word[i] -= word_step / np.sqrt(word_squares[i])
            context[i] -= context_step / np.sqrt(context_squares[i])
            word_squares[i] += word_step * word_step
            context_squares[i] += context_step * context_step
        word[bias] -= slope / np.sqrt(word_squares[bias])
        context[bias] -= slope / np.sqrt(context_squares[bias])
        word_squares[bias] += slope * slope
        context_squares[bias] += slope * slope
    return loss
