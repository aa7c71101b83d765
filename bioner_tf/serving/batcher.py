"""Join the texts of concurrent requests, since one large call is far quicker than many small."""

import asyncio
import collections
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import NamedTuple

import numpy as np

from bioner_tf.core.documents import Document
from bioner_tf.model.pipeline import Found
from bioner_tf.text.batching import BATCH_CHARACTERS, batch_share, in_batches

# Clients that were answered together return together: wait while they keep arriving.
_PAUSE_SECONDS = 0.002
_MAX_PAUSES = 10


class _Job(NamedTuple):
    texts: list[str]
    size: int
    answer: Future[Found]


class Batcher:
    """Runs `find` on a pool of `workers` threads. Its caller bounds how much may wait."""

    def __init__(self, find: Callable[[list[str]], Found], pool: Executor, workers: int) -> None:
        self._find = find
        self._pool = pool
        self._workers = workers
        self._waiting: collections.deque[_Job] = collections.deque()
        self._gathering = threading.Lock()
        self._unanswered = 0  # characters, waiting or running; only the event loop changes it

    async def find(self, documents: Sequence[Document]) -> Found:
        """The entities of these documents alone, with their rows counted from 0."""
        batches = list(in_batches(documents)) or [[]]
        # All at once, a large request's batches would make every later request wait for them.
        turns = asyncio.Semaphore(self._workers)
        parts = await asyncio.gather(*(self._submit(batch, turns) for batch in batches))
        firsts = np.cumsum([0, *map(len, batches[:-1])]).tolist()
        moved = (p._replace(rows=p.rows + first) for p, first in zip(parts, firsts, strict=True))
        return Found(*map(np.concatenate, zip(*moved, strict=True)))

    async def _submit(self, documents: list[Document], turns: asyncio.Semaphore) -> Found:
        job = _Job([each.text for each in documents], sum(map(batch_share, documents)), Future())
        async with turns:
            self._unanswered += job.size
            try:
                self._waiting.append(job)
                self._pool.submit(self._work)
                return await asyncio.wrap_future(job.answer)
            finally:
                self._unanswered -= job.size

    def _work(self) -> None:
        """Called once for each job, which an earlier call may already have taken."""
        if not (jobs := self._gather()):
            return
        try:
            found = self._find([text for job in jobs for text in job.texts])
        except Exception as error:
            for job in jobs:
                job.answer.set_exception(error)
            return
        first = 0
        for job in jobs:
            start, end = np.searchsorted(found.rows, [first, first + len(job.texts)])
            own = Found(*(column[start:end] for column in found))
            job.answer.set_result(own._replace(rows=own.rows - first))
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
                job = self._waiting.popleft()
                if job.answer.set_running_or_notify_cancel():
                    jobs.append(job)
                    size += job.size
            return jobs
