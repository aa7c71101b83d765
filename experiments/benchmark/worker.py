"""One system in its own process: a line of JSON asks for work, and a line says how long it took.

This module runs in every system's environment, so on Python 3.6 too.
"""

import gc
import importlib
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any, Dict


def _peak_bytes() -> int:
    # Unlike getrusage's figure, this one does not start from the parent's.
    return 1024 * int(re.search(r"VmHWM:\s+(\d+) kB", Path("/proc/self/status").read_text())[1])


def _open_runner(request: Dict[str, Any]) -> Any:
    # Numerical libraries size their thread pools on import, so that has to come after this.
    os.sched_setaffinity(0, request["cores"])
    module = importlib.import_module(f"experiments.benchmark.runners.{request['system']}")
    job = importlib.import_module("experiments.peers.job").Job(Path(request["job"]))
    return module.Runner(job, request["intra_threads"], request["inter_threads"])


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    runner = _open_runner(json.loads(sys.stdin.readline()))
    for number, line in enumerate(sys.stdin):
        request = json.loads(line)
        method = getattr(runner, request["method"])
        intervals = []
        for arguments in request["calls"]:
            start = time.monotonic()  # One clock for all processes, so intervals can be joined.
            method(*arguments)
            intervals.append((start, time.monotonic()))
        if not number:  # The first full collection, after a library's import, would hit one round.
            gc.collect()
        reply = {"intervals": intervals, "peak_bytes": _peak_bytes(), "version": runner.version}
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    main()
