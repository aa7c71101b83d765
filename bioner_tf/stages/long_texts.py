"""Reads a book in many short calls, since nothing can interrupt or overtake a running graph.

A long text is cut into sections. Each is sent with a margin of its neighbours' text, and keeps only
the entities that start inside it. The model reads a sentence at a time, so the result is that of
one long call, unless a sentence is longer than the margin.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from bioner_tf.core.runtime import tagging_threads
from bioner_tf.model.graph import Found
from bioner_tf.text.batching import BATCH_CHARACTERS

LONG_CHARACTERS = 200_000
_SECTION_CHARACTERS = 100_000
_MARGIN_CHARACTERS = 4_000

type FindInTexts = Callable[[list[str]], Found]


class _Section(NamedTuple):
    row: int  # which text
    start: int
    end: int


def find_in_short_calls(find: FindInTexts, texts: Sequence[str]) -> Found:
    """What `find(texts)` would give.

    Args:
        find: the graph. It may be called from several threads.
        texts: of any length and number.
    """
    calls = list(_calls(texts))
    if len(calls) <= 1:
        return find(list(texts))

    def read(sections: list[_Section]) -> Found:
        rows, starts, ends = np.array(sections, np.int32).T
        origins = np.maximum(starts - _MARGIN_CHARACTERS, 0)
        sent = zip(rows, origins, ends + _MARGIN_CHARACTERS, strict=True)
        found = Found(*map(np.asarray, find([texts[row][a:b] for row, a, b in sent])))
        own, shift = found.rows, origins[found.rows]
        found = found._replace(rows=rows[own], starts=found.starts + shift, ends=found.ends + shift)
        return _only(found, (found.starts >= starts[own]) & (found.starts < ends[own]))

    # On Ctrl-C, `map` cancels the calls that have not started.
    with ThreadPoolExecutor(tagging_threads()) as pool:
        found = Found(*map(np.concatenate, zip(*pool.map(read, calls), strict=True)))
    # Two sections can disagree about an overlong sentence that they share.
    is_apart = np.ones(len(found.rows), bool)
    is_apart[1:] = (found.rows[1:] > found.rows[:-1]) | (found.starts[1:] >= found.ends[:-1])
    return _only(found, is_apart)


def _calls(texts: Sequence[str]) -> Iterator[list[_Section]]:
    """Short texts share a call, and each section of a long one has its own."""
    call: list[_Section] = []
    size = 0
    for row, text in enumerate(texts):
        is_long = len(text) > LONG_CHARACTERS
        if call and (is_long or size >= BATCH_CHARACTERS):
            yield call
            call, size = [], 0
        if is_long:
            for start in range(0, len(text), _SECTION_CHARACTERS):
                yield [_Section(row, start, start + _SECTION_CHARACTERS)]
        else:
            call.append(_Section(row, 0, len(text)))
            size += len(text)
    if call:
        yield call


def _only(found: Found, is_kept: np.ndarray) -> Found:
    return Found(*(column[is_kept] for column in found))
