"""Which examples are held out, and which share a batch."""

from collections.abc import Sequence

import numpy as np

# NumPy freezes the stream of RandomState, not of Generator, and results must stay repeatable.
_SPLIT_SEED = 2004


def hold_out[Item](items: Sequence[Item], share: float) -> tuple[list[Item], list[Item]]:
    """Shuffle and cut into training and validation, the same way whatever the run's seed."""
    order = np.random.RandomState(_SPLIT_SEED).permutation(len(items))
    cut = len(items) - max(1, round(share * len(items)))
    return [items[i] for i in order[:cut]], [items[i] for i in order[cut:]]


def epoch_batches(count: int, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """The indices of each batch of an epoch, counted from 1. The last batch may be short."""
    order = np.random.RandomState([seed, epoch]).permutation(count)
    return [order[start : start + batch_size] for start in range(0, count, batch_size)]
