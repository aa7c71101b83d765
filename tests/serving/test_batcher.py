import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bioner_tf.model.pipeline import Found
from bioner_tf.serving.batcher import Batcher
from bioner_tf.tagger import as_documents
from bioner_tf.text.batching import BATCH_CHARACTERS


def serve(requests):
    """The calls made, and each answer, when all the requests wait for one worker."""
    calls, release = [], threading.Event()

    def find(texts):
        calls.append(texts)
        if "fail" in texts:
            raise MemoryError
        rows = np.flatnonzero([len(text) for text in texts])
        return Found(rows, rows * 0, np.array([len(texts[row]) for row in rows]), rows, rows)

    async def ask(batcher):
        waiting = [batcher.find(list(as_documents(texts))) for texts in requests]
        answers = asyncio.gather(*waiting, return_exceptions=True)
        for _ in range(3):  # Turns of the loop, in which every request reaches the queue.
            await asyncio.sleep(0)
        release.set()
        return await answers

    with ThreadPoolExecutor(1) as pool:
        pool.submit(release.wait)
        return calls, asyncio.run(ask(Batcher(find, pool, 1)))


def test_waiting_requests_share_a_call_and_get_their_own_rows():
    calls, answers = serve([["a", ""], [], ["", "bb", "ccc"]])
    assert calls == [["a", "", "", "bb", "ccc"]]
    assert [found.rows.tolist() for found in answers] == [[0], [], [1, 2]]
    assert [found.ends.tolist() for found in answers] == [[1], [], [2, 3]]


def test_a_large_request_takes_several_calls():
    calls, (found,) = serve([["", "a" * BATCH_CHARACTERS, "", "bb"]])
    assert list(map(len, calls)) == [2, 2]
    assert (found.rows.tolist(), found.ends.tolist()) == ([1, 3], [BATCH_CHARACTERS, 2])


def test_a_failed_call_leaves_nobody_waiting_and_later_calls_run():
    _, answers = serve([["fail"], ["a"], ["b" * BATCH_CHARACTERS]])
    assert [type(answer) for answer in answers] == [MemoryError, MemoryError, Found]


def test_a_small_request_neither_joins_nor_waits_out_a_large_one():
    large = "a" * BATCH_CHARACTERS
    calls, _ = serve([["b"], [large] * 3, ["c"]])
    assert [len(call[0]) for call in calls] == [1, len(large), 1, len(large), len(large)]
