"""Count words and their co-occurrences. Only the vocabulary has to fit in memory."""

import logging
import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bioner_tf.vectors.glove.config import GloveConfig
from bioner_tf.vectors.tables import is_storable

logger = logging.getLogger(__name__)

PAIR = np.dtype([("word", np.int32), ("context", np.int32), ("count", np.float32)])

# A pair in either order, as one number, with its count in one stretch of the text.
_TALLY = np.dtype([("key", np.int64), ("count", np.float32)])
_PAIRS_IN_MEMORY = 4_000_000
_LINE_END = -1
_LEFT_OUT = -2
_GOLDEN_RATIO_HASH = np.uint64(0x9E3779B97F4A7C15)


class Cooccurrences(NamedTuple):
    """How often each two words stand near each other."""

    words: list[str]  # the most frequent first; a pair holds indices into this
    shards: list[Path]  # files of shuffled PAIR records; each pair is in one of them


def count(lines: Iterable[Sequence[str]], config: GloveConfig, folder: Path) -> Cooccurrences:
    """Add 1/d to the count of each two words that are d apart in a line, in both orders.

    Args:
        lines: the tokens of each. They are read once.
        config: gives the window, the minimum count and the seed.
        folder: an empty one, which gets the counts.
    """
    text = folder / "text"
    spellings, frequencies = _store_text(lines, text)
    chosen = _choose_words(spellings, frequencies, config.min_count)
    # The extra last entry is the one that _LINE_END indexes.
    ranks = np.full(len(spellings) + 1, _LEFT_OUT)
    ranks[chosen] = np.arange(len(chosen))
    ranks[_LINE_END] = _LINE_END

    shard_count = math.ceil(sum(frequencies) * config.window / _PAIRS_IN_MEMORY)
    shards = [folder / f"pairs-{number}" for number in range(shard_count)]
    if shards:
        for tallies in _tally(text, ranks, config.window):
            _scatter(tallies, shards)
    random = np.random.RandomState(config.seed)
    shards = [shard for shard in shards if shard.stat().st_size]
    for shard in shards:
        pairs = _merge(np.fromfile(shard, _TALLY))
        shard.write_bytes(pairs[random.permutation(len(pairs))].data)
    return Cooccurrences([spellings[number] for number in chosen], shards)


def _store_text(lines: Iterable[Sequence[str]], path: Path) -> tuple[list[str], list[int]]:
    """Write the text as word numbers, since it can be read only once but is needed twice."""
    numbers: dict[str, int] = {}
    frequencies: Counter[str] = Counter()
    with path.open("wb") as file:
        for line in lines:
            numbered = [numbers.setdefault(word, len(numbers)) for word in line]
            frequencies.update(line)
            file.write(array("i", [*numbered, _LINE_END]))
    return list(numbers), [frequencies[word] for word in numbers]


def _choose_words(spellings: list[str], frequencies: list[int], min_count: int) -> list[int]:
    frequent = [number for number, times in enumerate(frequencies) if times >= min_count]
    chosen = [number for number in frequent if is_storable(spellings[number])]
    if unstorable := len(frequent) - len(chosen):
        logger.warning("words left out because they are empty or hold white space: %d", unstorable)
    return sorted(chosen, key=lambda number: (-frequencies[number], spellings[number]))


def _tally(text: Path, ranks: np.ndarray, window: int) -> Iterator[np.ndarray]:
    history = np.full(window, _LINE_END)
    with text.open("rb") as file:
        while len(numbers := np.fromfile(file, np.intc, math.ceil(_PAIRS_IN_MEMORY / window))):
            stretch = ranks[numbers]
            words = np.concatenate([history, stretch[stretch != _LEFT_OUT]])
            lines = np.cumsum(words == _LINE_END)
            keys, weights = [], []
            for distance in range(1, window + 1):
                earlier = slice(window - distance, -distance)
                paired = (lines[earlier] == lines[window:]) & (words[earlier] != _LINE_END)
                left, right = words[earlier][paired], words[window:][paired]
                keys.append(np.minimum(left, right) << 32 | np.maximum(left, right))
                weights.append(np.full(len(left), 1 / distance))
            yield _add_up(np.concatenate(keys), np.concatenate(weights))
            history = words[-window:]


def _add_up(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    distinct, positions = np.unique(keys, return_inverse=True)
    return np.rec.fromarrays([distinct, np.bincount(positions, counts)], dtype=_TALLY)


def _scatter(tallies: np.ndarray, shards: list[Path]) -> None:
    """Deal pairs out by a hash, so that shuffling each shard shuffles the whole."""
    homes = (tallies["key"].astype(np.uint64) * _GOLDEN_RATIO_HASH >> 32) % len(shards)
    order = np.argsort(homes.astype(np.min_scalar_type(len(shards))), kind="stable")
    borders = np.searchsorted(homes[order], np.arange(1, len(shards), dtype=np.uint64))
    for shard, part in zip(shards, np.split(tallies[order], borders), strict=True):
        with shard.open("ab") as file:
            file.write(part.tobytes())


def _merge(tallies: np.ndarray) -> np.ndarray:
    totals = _add_up(tallies["key"], tallies["count"])
    low, high = np.divmod(totals["key"], 1 << 32)
    mirrored = low != high
    # A word beside itself is counted in both orders too, but those are one cell.
    counts = np.where(mirrored, totals["count"], 2 * totals["count"])
    upper = np.rec.fromarrays([low, high, counts], dtype=PAIR)
    lower = np.rec.fromarrays([high, low, counts], dtype=PAIR)
    return np.concatenate([upper, lower[mirrored]])
