"""`bioner bulk` beside `bioner tag`: speed, entities, memory, and resuming after kills."""

import collections
import dataclasses
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import usable_cores
from bioner_tf.data.formats import input_files, read_inputs, write_documents
from experiments.harness import results
from experiments.harness.script import BIONER

_MIN_SPEED_RATIO = 0.85
_MAX_MEMORY_RATIO = 1.2


def check_bulk(
    inputs: list[str],
    workers: int,
    repeats: int,
    documents: int,
    kills: int,
    seed: int,
    output: str,
) -> None:
    """The arguments are the flags of `experiments.check_bulk`."""
    commit, inputs = results.current_commit(), input_files(inputs)
    command = [*BIONER, "bulk", f"--direct_num_workers={workers}"]
    with tempfile.TemporaryDirectory(prefix="bioner-") as temporary:
        work = Path(temporary)
        speed = _speed([*command, *inputs], inputs, work, repeats)
        expected = _documents([work / "tag.jsonl"])
        same_entities = _documents((work / "bulk").glob("*.jsonl")) == expected
        memory = _memory(command, inputs, work, workers, documents)
        chance, seconds = random.Random(seed), min(speed["bulk_seconds"])
        moments = (chance.uniform(0, seconds) for _ in itertools.count())
        left, whole = _kill_and_resume(
            [*command, *inputs], work / "killed", moments, kills, expected
        )

    checks = {
        "speed": speed["ratio"] >= _MIN_SPEED_RATIO,
        "same_entities": same_entities,
        "memory": memory["ratio"] <= _MAX_MEMORY_RATIO,
        "every_document_once": whole,
    }
    result = {
        "commit": commit,
        "cores": usable_cores(),
        "workers": workers,
        "files": len(inputs),
        "documents": expected.total(),
        "characters": sum(len(document.text) for document in read_inputs(inputs)),
        "documents_per_second": {
            name: round(expected.total() / min(speed[f"{name}_seconds"]), 1)
            for name in ("tag", "bulk")
        },
        "speed": speed,
        "memory": memory,
        "seed": seed,
        "kills": left,
        "checks": checks,
    }
    results.conclude_check(output, result, [name for name in checks if not checks[name]])


def _run(command: list[str]) -> tuple[float, int]:
    """The seconds from start to exit, and the peak resident MiB of the largest process."""
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise BionerError(f"`bioner {command[len(BIONER)]}` failed")
    kib = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return round(time.monotonic() - start, 2), round(kib / 1024)


def _documents(paths: Iterable[Path]) -> collections.Counter[int]:
    """Hashes, since a child's peak memory starts from this process's size.

    Scores are left out: their last decimal depends on the batch.
    """
    return collections.Counter(
        hash((each.id, each.text, *((e.start, e.end, e.label) for e in each.entities)))
        for each in read_inputs(paths)
    )


def _speed(command: list[str], inputs: list[str], work: Path, repeats: int) -> results.Result:
    tag, bulk = [], []
    for _ in range(repeats):  # In turns, so that other load falls on both.
        tag.append(_run([*BIONER, "tag", "--output", str(work / "tag.jsonl"), *inputs])[0])
        shutil.rmtree(work / "bulk", ignore_errors=True)
        bulk.append(_run([*command, f"--output={work}/bulk"])[0])
    return {"tag_seconds": tag, "bulk_seconds": bulk, "ratio": round(min(tag) / min(bulk), 3)}


def _memory(
    command: list[str], inputs: list[str], work: Path, workers: int, size: int
) -> results.Result:
    """A file for each worker, of the inputs' documents, which repeat if there are too few."""
    counts, peaks = [size, 10 * size], []
    for count in counts:
        endless = itertools.chain.from_iterable(map(read_inputs, itertools.repeat(inputs)))
        documents = (dataclasses.replace(each, source=None) for each in endless)
        paths = [work / f"{count}-{worker}.jsonl" for worker in range(workers)]
        for path in paths:
            write_documents(itertools.islice(documents, count), path)
        peaks.append(_run([*command, *map(str, paths), f"--output={work}/memory-{count}"])[1])
    ratio = round(peaks[1] / peaks[0], 3)
    return {"documents_per_file": counts, "peak_mib_of_a_worker": peaks, "ratio": ratio}


def _kill_and_resume(
    command: list[str],
    folder: Path,
    moments: Iterator[float],
    count: int,
    expected: collections.Counter[int],
) -> tuple[list[results.Result], bool]:
    """SIGKILL the main process alone, `count` times.

    Return what each kill left, and whether every job that then finished was whole.
    """
    kills, whole = [], True
    while True:
        moment = next(moments) if len(kills) < count else None
        with subprocess.Popen([*command, f"--output={folder}"], stdout=subprocess.PIPE) as job:
            try:
                job.wait(moment)
            except subprocess.TimeoutExpired:
                job.kill()
            ended = time.monotonic()
            job.communicate()  # The pipe closes when the last worker has ended.
        lag = time.monotonic() - ended
        outputs, drafts = list(folder.glob("*.jsonl")), list(folder.rglob("*.tmp"))
        if job.returncode == 0:
            whole &= _documents(outputs) == expected and not drafts
            if moment is None:
                return kills, whole
            shutil.rmtree(folder)  # It was done before the kill, so the other kills need new work.
        elif moment is not None and job.returncode == -signal.SIGKILL:
            kills.append(
                {
                    "at_seconds": round(moment, 2),
                    "finished_files": len(outputs),
                    "drafts": len(drafts),
                    "workers_ended_after_seconds": round(lag, 2),
                }
            )
        else:
            raise BionerError("`bioner bulk` failed to resume")
