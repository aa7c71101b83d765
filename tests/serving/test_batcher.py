import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bioner_tf.model.graph import Found
from bioner_tf.serving.batcher import Batcher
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

    with ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(len(requests)) as clients:
        pool.submit(release.wait)
        batcher, answers = Batcher(find, pool, 1), []
        for texts in requests:
            answers.append(clients.submit(batcher.find, texts))
            while len(batcher._waiting) < len(answers):
                time.sleep(0.001)
        release.set()
        return calls, [answer.exception() or answer.result() for answer in answers]


def test_waiting_requests_share_a_call_and_get_their_own_rows():
    calls, answers = serve([["a", ""], [], ["", "bb", "ccc"]])
    assert calls == [["a", "", "", "bb", "ccc"]]
    assert [found.rows.tolist() for found in answers] == [[0], [], [1, 2]]
    assert [found.ends.tolist() for found in answers] == [[1], [], [2, 3]]


def test_a_failed_call_leaves_nobody_waiting_and_later_calls_run():
    _, answers = serve([["fail"], ["a"], ["b" * BATCH_CHARACTERS]])
    assert [type(answer) for answer in answers] == [MemoryError, MemoryError, Found]


def test_a_small_request_does_not_join_a_full_batch():
    calls, _ = serve([["b"], ["a" * BATCH_CHARACTERS], ["c"]])
    assert [len(call) for call in calls] == [1, 1, 1]
