"""Join the texts of concurrent requests, since one large call is far quicker than many small."""

import collections
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.model.graph import Found, Reading
from bioner_tf.text.batching import BATCH_CHARACTERS, batch_share

# Requests come in bursts, so a worker pauses, a few times at most, while more keep arriving.
_PAUSE_SECONDS = 0.002
_MAX_PAUSES = 10


class _Job(NamedTuple):
    texts: list[str]
    size: int
    answer: Future[Any]


class Batcher[Answer: (Found, Reading)]:
    """Stands between many requests' threads and one graph. Its caller bounds how many may wait.

    Args:
        find: the graph.
        pool: the threads that call it.
        workers: how many of them there are.
    """

    def __init__(self, find: Callable[[list[str]], Answer], pool: Executor, workers: int) -> None:
        self._find: Callable[[list[str]], Answer] = find
        self._pool = pool
        self._workers = workers
        self._waiting: collections.deque[_Job] = collections.deque()
        self._gathering = threading.Lock()
        self._counting = threading.Lock()
        self._unanswered = 0  # characters, waiting or running

    def find(self, texts: list[str]) -> Answer:
        """Wait for the answer for these texts alone, with their rows counted from 0.

        Args:
            texts: about a batch at most, since later requests wait while it runs.
        """
        job = _Job(texts, sum(map(batch_share, texts)), Future())
        with self._counting:
            self._unanswered += job.size
        try:
            self._waiting.append(job)
            self._pool.submit(self._work)
            return job.answer.result()
        finally:
            with self._counting:
                self._unanswered -= job.size

    def _work(self) -> None:
        """Called once for each job, which an earlier call may already have taken."""
        if not (jobs := self._gather()):
            return
        try:
            found = self._find([text for job in jobs for text in job.texts])
            found = tf.nest.map_structure(np.asarray, found)
        except Exception as error:
            for job in jobs:
                job.answer.set_exception(error)
            return
        first = 0
        for job in jobs:
            job.answer.set_result(_rows(found, first, first + len(job.texts)))
            first += len(job.texts)

    def _gather(self) -> list[_Job]:
        with self._gathering:
            seen = 0
            for _ in range(_MAX_PAUSES):
                if len(self._waiting) == seen:
                    break
                seen = len(self._waiting)
                time.sleep(_PAUSE_SECONDS)
            # Taking everything would leave the other workers only the stragglers.
            fair, size = self._unanswered / self._workers, 0
            jobs: list[_Job] = []
            while self._waiting:
                if jobs and (size >= fair or size + self._waiting[0].size > BATCH_CHARACTERS):
                    break
                jobs.append(self._waiting.popleft())
                size += jobs[-1].size
            return jobs


def _rows(answer: Any, first: int, stop: int) -> Any:
    """The part of a graph's answer that is about the texts from `first` up to `stop`."""
    if isinstance(answer, Reading):
        return Reading(*(_rows(table, first, stop) for table in answer))
    start, end = np.searchsorted(answer.rows, [first, stop])
    own = answer._make(column[start:end] for column in answer)
    return own._replace(rows=own.rows - first)
