"""Many clients on one server, with every answer checked."""

import collections
import http.client
import itertools
import json
import random
import statistics
import subprocess
import time
import urllib.parse
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.serving.intake import MAX_BODY_BYTES
from experiments.datasets import jnlpba
from experiments.harness import results
from experiments.harness.server import Server, running_server

_PREDICT = "/v1/models/bioner:predict"
_BAD_SHARE = 0.1
_BAD_REQUESTS = [
    ("/tag", b'{"texts": ["IL-2'),
    ("/tag", b'{"texts": [2]}'),
    ("/tag", b'{"texts": ["\xff"]}'),
    ("/tag", b" " * (MAX_BODY_BYTES + 1)),
    (_PREDICT, b'{"instances": [["IL-2"], "p50"]}'),
    (_PREDICT, b'{"instances": [{"b64": "/w=="}]}'),
    (_PREDICT, b'{"signature_name": "other", "instances": ["IL-2"]}'),
    (_PREDICT, b'{"signature_name": "tokens", "inputs": {"tokens": [["a"]], "lengths": [9]}}'),
]
_FAULTS = ("good_refused", "bad_not_refused", "wrong_answers", "broken_connections")
# Of the last quarter's median memory over the second's. The first quarter fills the allocator.
_MAX_GROWTH = 1.1

Spans = list[tuple[int, int, str]]


class Client:
    """One connection, which counts what it sees."""

    def __init__(self, server: Server) -> None:
        address = urllib.parse.urlsplit(server.url).netloc
        self._connection = http.client.HTTPConnection(address, timeout=60)
        self.counts: collections.Counter[str] = collections.Counter()

    def post(self, path: str, body: bytes) -> tuple[int, Any]:
        self._connection.request("POST", path, body)
        response = self._connection.getresponse()
        self.counts[f"status_{response.status}"] += 1
        return response.status, json.loads(response.read())

    def spans(self, texts: list[str], form: str) -> list[Spans] | None:
        """Each text's entities, asked for under the key `form`, or None on a refusal."""
        path = "/tag" if form == "texts" else _PREDICT
        status, answer = self.post(path, json.dumps({form: texts}).encode())
        if status != 200:
            return None
        if form == "texts":
            return [[(e["start"], e["end"], e["label"]) for e in d["entities"]] for d in answer]
        names = ("count", "start", "end", "label")
        if form == "instances":
            rows = [[row[name] for name in names] for row in answer["predictions"]]
        else:
            rows = list(map(list, zip(*(answer["outputs"][name] for name in names), strict=True)))
        return [list(zip(*columns, strict=True))[:count] for count, *columns in rows]

    def run(self, expected: dict[str, Spans], seed: int, deadline: float, requests: int) -> None:
        chance, pool = random.Random(seed), list(expected)
        while time.monotonic() < deadline and self.counts["requests"] < requests:
            self.counts["requests"] += 1
            try:
                if chance.random() < _BAD_SHARE:
                    status, answer = self.post(*chance.choice(_BAD_REQUESTS))
                    self.counts["bad_requests"] += 1
                    self.counts["bad_not_refused"] += status // 100 != 4 or "error" not in answer
                    continue
                texts = chance.choices(pool, k=chance.randint(1, 3))
                spans = self.spans(texts, chance.choice(("texts", "instances", "inputs")))
                self.counts["good_refused"] += spans is None
                self.counts["wrong_answers"] += spans not in (None, [expected[t] for t in texts])
            except OSError, http.client.HTTPException:
                self.counts["broken_connections"] += 1
                self._connection.close()


def soak(
    model: str | None,
    inputs: list[str] | None,
    texts: int,
    clients: int,
    seconds: int,
    requests: int,
    output: str,
) -> None:
    """The arguments are the flags of `experiments.soak`."""
    documents = read_inputs(inputs or [jnlpba.text_folder("test")])
    pool = [document.text for document in itertools.islice(documents, texts)]
    with running_server(model) as server:
        alone = Client(server)
        expected = {text: spans for text in pool for spans in alone.spans([text], "texts") or ()}
        if refused := set(pool) - set(expected):
            raise BionerError(f"the idle server refused {len(refused)} of the texts")
        if len({str(spans) for spans in expected.values()}) < 2:
            raise BionerError("these texts all get the same answer, so no mix-up would show")
        counts, memory = _load(server, expected, clients, seconds, requests)

    if len(memory) < 4:
        raise BionerError("the run was too short to judge memory; raise --seconds or --requests")
    quarters = [memory[i * len(memory) // 4 : (i + 1) * len(memory) // 4] for i in range(4)]
    medians = [round(statistics.median(quarter)) for quarter in quarters]
    faults = [name for name in _FAULTS if counts[name]]
    faults += ["memory"] * (medians[3] > _MAX_GROWTH * medians[1])
    result = {
        "commit": results.current_commit(),
        "clients": clients,
        "seconds": seconds,
        "counts": dict.fromkeys(_FAULTS, 0) | dict(sorted(counts.items())),
        "median_mib_by_quarter": medians,
    }
    results.conclude_check(output, result, faults)


def _load(
    server: Server, expected: dict[str, Spans], count: int, seconds: int, requests: int
) -> tuple[collections.Counter[str], list[float]]:
    """The clients' counts, and the server's resident MiB at each second."""
    clients = [Client(server) for _ in range(count)]
    deadline = time.monotonic() + seconds
    memory = []
    with ThreadPoolExecutor(len(clients)) as pool:
        runs = [
            pool.submit(c.run, expected, seed, deadline, requests) for seed, c in enumerate(clients)
        ]
        while wait(runs, timeout=1).not_done:
            listed = subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])
            memory.append(int(listed) / 1024)
    for run in runs:
        run.result()
    return sum((client.counts for client in clients), collections.Counter()), memory
