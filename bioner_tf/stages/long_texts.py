"""Reads a book in many short calls, since nothing can interrupt or overtake a running graph.

A long text is cut into sections. Each is sent with a margin of its neighbours' text, and keeps only
the entities that start inside it. The model reads a sentence at a time, so the result is that of
one long call, unless a sentence is longer than the margin.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from bioner_tf.core.runtime import tagging_threads
from bioner_tf.model.graph import Found, Reading
from bioner_tf.text.batching import BATCH_CHARACTERS

LONG_CHARACTERS = 200_000
_SECTION_CHARACTERS = 100_000
_MARGIN_CHARACTERS = 4_000

type FindInTexts = Callable[[list[str]], Found]
type ReadTexts = Callable[[list[str]], Reading]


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
    (found,) = _in_short_calls(lambda some: [find(some)], texts)
    return found


def read_in_short_calls(read: ReadTexts, texts: Sequence[str]) -> Reading:
    """What `read(texts)` would give.

    Args:
        read: the graph. It may be called from several threads.
        texts: of any length and number.
    """
    return Reading(*_in_short_calls(read, texts))


def _in_short_calls(call: Callable[[list[str]], Sequence[Any]], texts: Sequence[str]) -> list[Any]:
    """`call` gives tables such as `Found`, whose columns include `rows`, `starts` and `ends`."""
    calls = list(_calls(texts))
    if len(calls) <= 1:
        return [_in_numpy(table) for table in call(list(texts))]

    def read(sections: list[_Section]) -> list[Any]:
        rows, starts, ends = np.array(sections, np.int32).T
        origins = np.maximum(starts - _MARGIN_CHARACTERS, 0)
        sent = zip(rows, origins, ends + _MARGIN_CHARACTERS, strict=True)

        def inside(table: Any) -> Any:
            own, shift = table.rows, origins[table.rows]
            table = table._replace(
                rows=rows[own], starts=table.starts + shift, ends=table.ends + shift
            )
            return _only(table, (table.starts >= starts[own]) & (table.starts < ends[own]))

        return [inside(_in_numpy(table)) for table in call([texts[row][a:b] for row, a, b in sent])]

    # On Ctrl-C, `map` cancels the calls that have not started.
    with ThreadPoolExecutor(tagging_threads()) as pool:
        return [_joined(parts) for parts in zip(*pool.map(read, calls), strict=True)]


def _joined(parts: Sequence[Any]) -> Any:
    table = parts[0]._make(map(np.concatenate, zip(*parts, strict=True)))
    # Two sections can disagree about an overlong sentence that they share.
    is_apart = np.ones(len(table.rows), bool)
    is_apart[1:] = (table.rows[1:] > table.rows[:-1]) | (table.starts[1:] >= table.ends[:-1])
    return _only(table, is_apart)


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


def _in_numpy(table: Any) -> Any:
    return table._make(map(np.asarray, table))


def _only(table: Any, is_kept: np.ndarray) -> Any:
    return table if is_kept.all() else table._make(column[is_kept] for column in table)
