"""Which examples are held out, and which share a batch."""

from collections.abc import Sequence

import numpy as np

# NumPy freezes the stream of RandomState, not of Generator, and results must stay repeatable.
_SPLIT_SEED = 2004


def hold_out[Item](items: Sequence[Item], share: float) -> tuple[list[Item], list[Item]]:
    """Shuffle `items`, alike for every seed, and cut off a `share` of them for validation."""
    order = np.random.RandomState(_SPLIT_SEED).permutation(len(items))
    cut = len(items) - max(1, round(share * len(items)))
    return [items[i] for i in order[:cut]], [items[i] for i in order[cut:]]


def epoch_batches(count: int, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """The positions of the sentences in each batch. The last batch may be short.

    Args:
        count: the number of sentences.
        batch_size: how many share a batch.
        seed: the run's.
        epoch: the number of this pass over the sentences, from 1.
    """
    order = np.random.RandomState([seed, epoch]).permutation(count)
    return [order[start : start + batch_size] for start in range(0, count, batch_size)]
