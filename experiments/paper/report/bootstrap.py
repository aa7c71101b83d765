"""How much a difference in mean F1 owes to the choice of test abstracts and of seeds."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 10_000
LEVEL = 95
_SEED = 1

# For each run, the gold, predicted and exact counts of each abstract.
Runs = Sequence[Sequence[Sequence[int]]]


def paired_interval(first: Runs, second: Runs) -> tuple[float, float]:
    """The percentile interval of first's mean F1 less second's, in points.

    Each resample draws abstracts, which both sides share, and then each side's runs.
    """
    # Unlike a Generator's, RandomState's stream is the same in every NumPy release.
    random = np.random.RandomState(_SEED)
    size = len(first[0])
    abstracts = random.randint(size, size=(RESAMPLES, size), dtype=np.int32)
    means = []
    for runs in (first, second):
        f1s = np.array([_f1s(np.array(run), abstracts) for run in runs])
        drawn = random.randint(len(runs), size=f1s.shape, dtype=np.int32)
        means.append(np.take_along_axis(f1s, drawn, axis=0).mean(axis=0))
    low, high = np.percentile(means[0] - means[1], [50 - LEVEL / 2, 50 + LEVEL / 2])
    return float(low), float(high)


def _f1s(counts: np.ndarray, abstracts: np.ndarray) -> np.ndarray:
    gold, predicted, exact = counts.T
    entities = (gold + predicted)[abstracts].sum(axis=1)
    return 200 * exact[abstracts].sum(axis=1) / np.maximum(entities, 1)
