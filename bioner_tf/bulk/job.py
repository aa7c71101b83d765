"""The whole job: find what is left to do, run it, and count."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bioner_tf.bulk import storage
from bioner_tf.bulk.folder import (
    ERRORS,
    claim,
    gather_errors,
    is_output,
    other_outputs,
    refuse_foreign_errors,
    remove_drafts,
)
from bioner_tf.bulk.inputs import find_inputs
from bioner_tf.bulk.model import StoredModel
from bioner_tf.bulk.pipeline import run_pipeline, use_options
from bioner_tf.bulk.processes import run_processes
from bioner_tf.bulk.progress import showing_progress
from bioner_tf.bulk.task import Task
from bioner_tf.core.errors import BionerError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Counts:
    """Of all the inputs, whichever run tagged them."""

    files: int
    skipped: int
    tagged: int
    refused: int


def run_job(
    patterns: Sequence[str],
    output: str,
    model_folder: str | None,
    format: str | None,
    min_score: float,
    beam_flags: Sequence[str],
) -> Counts:
    workers = use_options(beam_flags)
    folder = storage.locate(output)
    refuse_foreign_errors(folder)
    inputs = find_inputs(patterns, format, functools.partial(is_output, folder))
    model = StoredModel.find(model_folder)
    tasks = [Task(each, folder, model, format, min_score) for each in inputs]
    with claim(folder):
        if others := other_outputs(folder, tasks):
            logger.warning(
                "%s also holds %s outputs of inputs that are not named now, first %s.jsonl; "
                "if those inputs were moved, remove these outputs, or their documents appear twice",
                *(output, f"{len(others):,}", others[0]),
            )
        remove_drafts(folder)
        if left := [task for task in tasks if not task.is_finished()]:
            _run_tasks(left, folder, beam_flags, workers)
        receipts = [receipt for task in tasks if (receipt := task.read_receipt())]
        if missing := len(tasks) - len(receipts):
            raise BionerError(
                f"{missing:,} of {len(tasks):,} files are not finished; "
                "check that every worker reaches this folder, and run again",
                output,
            )
        gather_errors(folder, [*(task.name for task in tasks), *others])
    return Counts(
        files=len(tasks),
        skipped=len(tasks) - len(left),
        tagged=sum(receipt.tagged for receipt in receipts),
        refused=sum(receipt.refused for receipt in receipts),
    )


def _run_tasks(
    tasks: Sequence[Task], folder: str, flags: Sequence[str], workers: int | None
) -> None:
    # An earlier run's errors no longer hold. A folder that cannot be written shows here too,
    # before TensorFlow's slow start.
    with storage.atomic_file(f"{folder}/{ERRORS}"):
        pass
    storage.remove(f"{folder}/{ERRORS}")
    try:
        with showing_progress(folder, tasks):
            if workers:
                run_processes(tasks, flags, workers)
            else:
                run_pipeline(tasks, flags)
    finally:
        if workers:  # Only these are sure to have stopped; a cluster's may still be writing.
            remove_drafts(folder)
