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
    refuse_foreign_errors,
    remove_drafts,
)
from bioner_tf.bulk.inputs import find_inputs
from bioner_tf.bulk.outdated import set_outdated_aside
from bioner_tf.bulk.pipeline import run_pipeline
from bioner_tf.bulk.processes import run_processes
from bioner_tf.bulk.progress import showing_progress
from bioner_tf.bulk.receipts import OutputFiles
from bioner_tf.bulk.task import Settings, Task, in_groups
from bioner_tf.core.errors import BionerError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Counts:
    """The totals over all the inputs, whichever run tagged them.

    Args:
        files: the number of inputs.
        skipped: those of them that an earlier run had finished.
        tagged: the number of documents in their outputs.
        refused: the number of bad records and unreadable files.
    """

    files: int
    skipped: int
    tagged: int
    refused: int


def run_job(
    patterns: Sequence[str],
    output: str,
    settings: Settings,
    beam_flags: Sequence[str],
    workers: int | None,
) -> Counts:
    """Tag the inputs that have no up-to-date output yet.

    Args:
        patterns: files, folders and patterns, local or at URLs.
        output: the output folder.
        settings: how to read and tag them.
        beam_flags: Beam's own options.
        workers: what `use_options` returned for those options.
    """
    folder = storage.locate(output)
    refuse_foreign_errors(folder)
    inputs = find_inputs(patterns, settings.reading.format, functools.partial(is_output, folder))
    tasks = [Task(each, OutputFiles.of(each.path, folder), settings) for each in inputs]
    with claim(folder):
        remove_drafts(folder)
        others = set_outdated_aside(folder, tasks)
        if unlike := [files for files, receipt in others if receipt.settings != settings.as_json]:
            logger.warning(
                "%s also holds %s outputs of another model or other options, first %s.jsonl; "
                "name their inputs too, and they are tagged again",
                *(output, f"{len(unlike):,}", unlike[0].name),
            )
        if left := [task for task in tasks if not task.is_finished()]:
            _run_tasks(left, folder, beam_flags, workers)
        done = [(task.files, receipt) for task in tasks if (receipt := task.valid_receipt())]
        if missing := len(tasks) - len(done):
            raise BionerError(
                f"{missing:,} of {len(tasks):,} files are not finished; "
                "check that every worker reaches this folder, and run again",
                output,
            )
        gather_errors(folder, [files for files, receipt in done + others if receipt.refused])
    return Counts(
        files=len(tasks),
        skipped=len(tasks) - len(left),
        tagged=sum(receipt.tagged for _, receipt in done),
        refused=sum(receipt.refused for _, receipt in done),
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
                run_processes(in_groups(tasks), flags, workers)
            else:
                run_pipeline(in_groups(tasks), flags)
    finally:
        if workers:  # Only these are sure to have stopped; a cluster's may still be writing.
            remove_drafts(folder)
