"""How much a difference in F1 owes to the choice of test abstracts."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 10_000
LEVEL = 95
_SEED = 1

# Gold, predicted and exact counts for each abstract.
Abstracts = Sequence[Sequence[int]]


def paired_interval(first: Abstracts, second: Abstracts) -> tuple[float, float]:
    """The percentile interval of first's F1 less second's, in points, on the same resamples."""
    counts = np.array([first, second])
    size = counts.shape[1]
    # Unlike a Generator's, RandomState's stream is the same in every NumPy release.
    drawn = np.random.RandomState(_SEED).randint(size, size=(RESAMPLES, size), dtype=np.int32)
    f1s = []
    for gold, predicted, exact in counts.transpose(0, 2, 1):
        entities = (gold + predicted)[drawn].sum(axis=1)
        f1s.append(200 * exact[drawn].sum(axis=1) / np.maximum(entities, 1))
    low, high = np.percentile(f1s[0] - f1s[1], [50 - LEVEL / 2, 50 + LEVEL / 2])
    return float(low), float(high)
