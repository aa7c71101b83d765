"""A measured difference, and how large it may be."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

TOLERANCE = 1e-4


class Check(NamedTuple):
    title: str
    difference: float
    bound: float

    @property
    def holds(self) -> bool:
        return self.difference <= self.bound  # NaN does not


def relative_difference(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The largest difference over the largest magnitude.

    Value by value, a relative difference would mean nothing for those near zero.
    """
    ours, theirs = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
    if ours.shape != theirs.shape:
        raise ValueError(f"our shape is {ours.shape}, but theirs is {theirs.shape}")
    # Where theirs is all zero, ours is measured as it stands.
    return float(np.abs(ours - theirs).max() / (np.abs(theirs).max() or 1))
