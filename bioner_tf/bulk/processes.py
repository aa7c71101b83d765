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
from bioner_tf.bulk.task import Group, Work
from bioner_tf.core.errors import BionerError
from bioner_tf.core.process import dedicate_process


def share_out(groups: Sequence[Group], workers: int) -> list[list[Group]]:
    """Give the largest group first, each to the worker that has least so far.

    Args:
        groups: the work to do.
        workers: the most shares to make.
    """
    shares: list[list[Group]] = [[] for _ in range(min(workers, len(groups)))]
    loads = [0] * len(shares)
    for group in sorted(groups, key=_size, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(group)
        loads[lightest] += _size(group)
    return shares


def _size(group: Group) -> int:
    return sum(max(task.input.size, 1) for task in group)


def run_processes(work: Work, groups: Sequence[Group], flags: Sequence[str], workers: int) -> None:
    """Run pipelines in child processes, and stop them all at the first fault.

    Args:
        work: what to do with each group.
        groups: the groups to share out.
        flags: Beam's options.
        workers: the most processes to start.
    """
    context = multiprocessing.get_context("spawn")  # Neither gRPC nor TensorFlow survives a fork.
    shares = share_out(groups, workers)
    processes, pipes = [], []
    try:
        for _ in shares:
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(work, flags, theirs))
            _start_ignoring_interrupts(process)
            theirs.close()
            processes.append(process)
            pipes.append(ours)
        # Sent afterwards: a large argument would block `start`, during which Ctrl-C is ignored.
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


def _start_ignoring_interrupts(process: BaseProcess) -> None:
    """Start a worker that ignores Ctrl-C, so that it prints no traceback; its parent stops it.

    A child inherits an ignored signal, which also covers the time before its own code runs.
    """
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        process.start()
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(work: Work, flags: Sequence[str], pipe: Connection) -> None:
    """Receive a share, work on it, and answer with a fault's message, or None for success."""
    try:
        groups = pipe.recv()
    except EOFError, OSError:  # The parent has been killed.
        return
    dedicate_process()
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    logging.basicConfig(format="bioner: %(message)s", force=True)
    try:
        run_pipeline(work, groups, [*flags, "--direct_num_workers=1"])
    except BionerError as error:
        pipe.send(str(error))
    else:
        pipe.send(None)


def _end_with_parent(pipe: Connection) -> None:
    wait([pipe])  # The parent sends no more, so this is its end closing, even on SIGKILL.
    os._exit(1)
