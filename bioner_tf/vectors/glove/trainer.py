"""From lines of tokens to a vector for each word."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from rich.progress import Progress

from bioner_tf.core.errors import BionerError
from bioner_tf.core.progress import progress_bars
from bioner_tf.files.drafts import writing
from bioner_tf.vectors.glove import counts
from bioner_tf.vectors.glove.config import GloveConfig
from bioner_tf.vectors.glove.descent import descend

# Stanford's files end with this row, the mean of the rarest words.
_UNKNOWN = "<unk>"
_RAREST = 100


def train_glove(
    lines: Iterable[Sequence[str]], config: GloveConfig
) -> tuple[list[str], np.ndarray]:
    """Return the words, most frequent first, and a vector for each.

    Args:
        lines: the tokens of each sentence. No window crosses a line's end.
        config: the settings.
    """
    with tempfile.TemporaryDirectory(prefix="bioner-glove-") as folder, progress_bars() as bars:
        counting = bars.add_task("Counting pairs", total=None)
        with writing(Path(folder), known_as=Path(folder).parent):
            words, shards = counts.count(lines, config, Path(folder))
        if not shards:
            raise BionerError(
                f"no sentence holds two words with a count of {config.min_count} or more; "
                "give more text or a lower minimum count"
            )
        bars.remove_task(counting)
        table = _fit(shards, len(words), config, bars)
    if _UNKNOWN in words:
        return words, table
    return [*words, _UNKNOWN], np.vstack([table, table[-_RAREST:].mean(axis=0)])


def _fit(shards: list[Path], word_count: int, config: GloveConfig, bars: Progress) -> np.ndarray:
    random = np.random.RandomState(config.seed)
    limit = 0.5 / config.dimensions
    shape = (2, word_count, config.dimensions + 1)
    weights = random.uniform(-limit, limit, shape).astype(np.float32)
    squares = np.ones_like(weights)
    fitting = bars.add_task("Fitting", total=config.iterations * len(shards))
    for shard in shards * config.iterations:
        pairs = np.fromfile(shard, counts.PAIR)
        loss = descend(pairs, weights, squares, config.x_max) / len(pairs)
        bars.update(fitting, advance=1, description=f"Fitting, loss {loss:.4f}")
    return weights[0, :, :-1] + weights[1, :, :-1]
