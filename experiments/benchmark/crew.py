"""The worker processes of one system under one thread setting."""

import contextlib
import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bioner_tf.core.errors import BionerError
from experiments.benchmark.systems import CORES, LATENCY, SYSTEMS, TRAINING, Threads
from experiments.peers import environments
from experiments.peers.job import Tokens


def benchmark_cores() -> list[int]:
    cores = sorted(os.sched_getaffinity(0))[:CORES]
    if len(cores) < CORES:
        raise BionerError(f"the benchmark needs {CORES} cores, and this process has {len(cores)}")
    return cores


def equal_shares(sentences: Sequence[Tokens], count: int) -> list[Sequence[Tokens]]:
    """Cut into `count` stretches with about as many tokens each."""
    ends = np.cumsum([len(tokens) for tokens in sentences])
    cuts = np.searchsorted(ends, np.linspace(0, ends[-1], count + 1), side="right")
    return [sentences[cuts[share] : cuts[share + 1]] for share in range(count)]


class Crew:
    """`begin` hands out work and `finish` waits for it, so that crews can warm up side by side."""

    def __init__(self, system: str, threads: Threads, job: Path) -> None:
        self._title = SYSTEMS[system].title
        self._workers: list[subprocess.Popen[str]] = []
        self._busy: list[subprocess.Popen[str]] = []
        self._peaks = [0] * threads.processes
        self.version = ""
        cores = benchmark_cores()
        for index in range(threads.processes):
            worker = environments.start(SYSTEMS[system].environment, "experiments.benchmark.worker")
            self._workers.append(worker)
            opening = {
                "system": system,
                "job": str(job),
                "cores": cores[index :: threads.processes],
                "intra_threads": threads.intra,
                "inter_threads": threads.inter,
            }
            _send(worker, json.dumps(opening))

    @property
    def peak_bytes(self) -> int:
        return sum(self._peaks)

    def begin(self, task: str, work: Sequence[Any], slots: int) -> None:
        """`work` is batches of examples for training, and otherwise sentences."""
        if task == TRAINING:
            method, calls = "train", [[(work,)]]
        elif task == LATENCY:
            method, calls = "tag", [[([tokens], slots) for tokens in work]]
        else:
            shares = equal_shares(work, len(self._workers))
            method, calls = "tag", [[(share, slots)] for share in shares if share]
        lines = [json.dumps({"method": method, "calls": own_calls}) for own_calls in calls]
        self._busy = self._workers[: len(lines)]
        for worker, line in zip(self._busy, lines, strict=True):
            _send(worker, line)

    def finish(self) -> list[float]:
        """The seconds of each call, from the first process's start to the last one's end."""
        lines = [worker.stdout.readline() for worker in self._busy]
        if not all(lines):
            raise BionerError(f"{self._title} stopped; see its output above")
        replies = [json.loads(line) for line in lines]
        self._peaks[: len(replies)] = [reply["peak_bytes"] for reply in replies]
        self.version = replies[0]["version"]
        intervals = np.array([reply["intervals"] for reply in replies])
        return (intervals[..., 1].max(axis=0) - intervals[..., 0].min(axis=0)).tolist()

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
            worker.communicate()


def _send(worker: subprocess.Popen[str], line: str) -> None:
    with contextlib.suppress(BrokenPipeError):  # `finish` reports a worker that has stopped.
        print(line, file=worker.stdin, flush=True)
