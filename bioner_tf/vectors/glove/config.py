"""The settings of the GloVe trainer. The defaults are those of Stanford's programs."""

import math
from dataclasses import asdict, dataclass

from bioner_tf.core.errors import BionerError


@dataclass(frozen=True)
class GloveConfig:
    """How the vectors are trained.

    Args:
        dimensions: the length of a vector.
        min_count: rarer words are left out, before distances between words are measured.
        window: how many words on each side are a word's context.
        iterations: passes over the co-occurrence counts.
        x_max: the count from which a pair has full weight.
        seed: sets the initial values and the order of pairs.
    """

    dimensions: int = 50
    min_count: int = 1
    window: int = 15
    iterations: int = 25
    x_max: float = 100.0
    seed: int = 1

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if name != "seed" and not 0 < value < math.inf:
                raise BionerError(f"{name.replace('_', '-')} must be above 0, not {value}")
        if not 0 <= self.seed < 2**32:
            raise BionerError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
