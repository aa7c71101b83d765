"""The whole job: find what is left to do, run it, and count."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bioner_tf.bulk import storage
from bioner_tf.bulk.citations import scan_group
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
from bioner_tf.bulk.owed import note_owed, owed_tasks
from bioner_tf.bulk.pipeline import run_pipeline
from bioner_tf.bulk.processes import run_processes
from bioner_tf.bulk.progress import showing_progress
from bioner_tf.bulk.receipts import OutputFiles, Receipt
from bioner_tf.bulk.task import Settings, Task, Work, in_groups
from bioner_tf.bulk.updates import with_updates
from bioner_tf.bulk.worker import tag_group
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
    named = {task.files for task in tasks}
    run = functools.partial(_run, folder, beam_flags, workers)
    with claim(folder):
        remove_drafts(folder)
        others = set_outdated_aside(folder, tasks)
        unnamed = [*_earlier_tasks(others, settings, output), *owed_tasks(folder, settings)]
        earlier = list({task.files: task for task in unnamed if task.files not in named}.values())
        planned = with_updates(tasks, earlier, functools.partial(run, scan_group))
        left = [task for task in planned if not task.is_finished()]
        if left:
            _clear_errors(folder)
            note_owed(folder, [task for task in left if task.files not in named])
            with showing_progress(folder, left):
                run(tag_group, left)
        done = {task.files: receipt for task in planned if (receipt := task.final_receipt())}
        if missing := len(planned) - len(done):
            raise BionerError(
                f"{missing:,} of {len(planned):,} files are not finished; "
                "check that every worker reaches this folder, and run again",
                output,
            )
        note_owed(folder, [t for t in left if t.files not in named and not t.is_finished()])
        in_folder = done | {files: receipt for files, receipt in others if files not in done}
        gather_errors(folder, [files for files, receipt in in_folder.items() if receipt.refused])
    return Counts(
        files=len(tasks),
        skipped=len(named - {task.files for task in left}),
        tagged=sum(done[task.files].tagged for task in tasks),
        refused=sum(done[task.files].refused for task in tasks),
    )


def _earlier_tasks(
    others: Sequence[tuple[OutputFiles, Receipt]], settings: Settings, output: str
) -> list[Task]:
    """The finished work of other runs with these settings. Warn of work with other settings."""
    if unlike := [files for files, receipt in others if receipt.settings != settings.as_json]:
        logger.warning(
            "%s also holds %s outputs of another model or other options, first %s.jsonl; "
            "name their inputs too, and they are tagged again",
            *(output, f"{len(unlike):,}", unlike[0].name),
        )
    return [
        Task(receipt.input, files, settings)
        for files, receipt in others
        if receipt.settings == settings.as_json and files.agree_with(receipt)
    ]


def _clear_errors(folder: str) -> None:
    """Writing first shows a folder that cannot be written, before TensorFlow's slow start."""
    with storage.atomic_file(f"{folder}/{ERRORS}"):
        pass
    storage.remove(f"{folder}/{ERRORS}")


def _run(
    folder: str, flags: Sequence[str], workers: int | None, work: Work, tasks: Sequence[Task]
) -> None:
    if not workers:
        run_pipeline(work, in_groups(tasks), flags)
        return
    try:
        run_processes(work, in_groups(tasks), flags, workers)
    finally:  # Only local workers are sure to have stopped; a cluster's may still be writing.
        remove_drafts(folder)
