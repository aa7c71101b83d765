"""The whole job: find what is left to do, run it, and count."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from bioner_tf.bulk import storage
from bioner_tf.bulk.folder import (
    ERRORS,
    gather_errors,
    is_output,
    refuse_foreign_errors,
    remove_drafts,
)
from bioner_tf.bulk.inputs import find_inputs
from bioner_tf.bulk.model import StoredModel
from bioner_tf.bulk.pipeline import run_pipeline, use_options
from bioner_tf.bulk.processes import run_processes
from bioner_tf.bulk.progress import showing_progress
from bioner_tf.bulk.task import Task
from bioner_tf.errors import BionerError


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
    remove_drafts(folder)
    if left := [task for task in tasks if not task.is_finished()]:
        # An earlier run's errors no longer hold. A folder that cannot be written shows here too,
        # before TensorFlow's slow start.
        with storage.atomic_file(f"{folder}/{ERRORS}"):
            pass
        storage.remove(f"{folder}/{ERRORS}")
        try:
            with showing_progress(folder, left):
                if workers:
                    run_processes(left, beam_flags, workers)
                else:
                    run_pipeline(left, beam_flags)
        finally:
            if workers:  # Only these are sure to have stopped; a cluster's may still be writing.
                remove_drafts(folder)

    receipts = {task: receipt for task in tasks if (receipt := task.read_receipt())}
    if missing := len(tasks) - len(receipts):
        raise BionerError(
            f"{missing:,} of {len(tasks):,} files are not finished; "
            "check that every worker reaches this folder, and run again",
            output,
        )
    gather_errors(folder, [task for task, receipt in receipts.items() if receipt.refused])
    return Counts(
        files=len(tasks),
        skipped=len(tasks) - len(left),
        tagged=sum(receipt.tagged for receipt in receipts.values()),
        refused=sum(receipt.refused for receipt in receipts.values()),
    )
