"""Run a pipeline in each of several local processes, which end when this one does.

Beam's own `multi_processing` mode listens on every network interface, and deals out files without
regard to their size.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from bioner_tf.bulk.pipeline import run_pipeline
from bioner_tf.bulk.task import Task
from bioner_tf.core.errors import BionerError
from bioner_tf.core.process import dedicate_process


def share_out(tasks: Sequence[Task], workers: int) -> list[list[Task]]:
    """The largest file first, each to the worker that has least so far."""
    shares: list[list[Task]] = [[] for _ in range(min(workers, len(tasks)))]
    loads = [0] * len(shares)
    for task in sorted(tasks, key=lambda task: -task.input.size):
        lightest = loads.index(min(loads))
        shares[lightest].append(task)
        loads[lightest] += max(task.input.size, 1)
    return shares


def run_processes(tasks: Sequence[Task], flags: Sequence[str], workers: int) -> None:
    context = multiprocessing.get_context("spawn")  # Neither gRPC nor TensorFlow survives a fork.
    shares = share_out(tasks, workers)
    processes, pipes = [], []
    try:
        for _ in shares:
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(flags, theirs))
            _start_deaf(process)
            theirs.close()
            processes.append(process)
            pipes.append(ours)
        # As an argument, a large share would hold up `start`, and keep this process deaf.
        for pipe, share in zip(pipes, shares, strict=True):
            pipe.send(share)
        pending = set(pipes)
        while pending:
            for pipe in pending.intersection(wait(pending)):
                pending.remove(pipe)
                if fault := pipe.recv():
                    raise BionerError(fault)
    except EOFError, ConnectionError:
        raise BionerError(
            "a worker died; if memory ran out, lower --direct_num_workers. Run again to resume"
        ) from None
    finally:
        for process in processes:
            process.kill()
            process.join()


def _start_deaf(process: BaseProcess) -> None:
    """A child inherits the ignoring of Ctrl-C, and so leaves it to its parent from the outset."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.start()
    finally:
        signal.signal(signal.SIGINT, handler)


def _work(flags: Sequence[str], pipe: Connection) -> None:
    """Receive tasks, and send the fault that ended their pipeline, or None."""
    try:
        tasks = pipe.recv()
    except EOFError, OSError:  # The parent has been killed.
        return
    dedicate_process()
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    logging.basicConfig(format="bioner: %(message)s", force=True)
    try:
        run_pipeline(tasks, [*flags, "--direct_num_workers=1"])
    except BionerError as error:
        pipe.send(str(error))
    else:
        pipe.send(None)


def _end_with_parent(pipe: Connection) -> None:
    wait([pipe])  # The parent sends no more, so this is its end closing, even on SIGKILL.
    os._exit(1)
