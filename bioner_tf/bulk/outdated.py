"""Keep the output folder in step with inputs that changed or went.

Such an input's output is moved into `.outdated/`, never deleted: the input may be on a disk that is
not mounted today, or the user may have removed it to save room.
"""

import logging
from collections.abc import Sequence

from bioner_tf.bulk import storage
from bioner_tf.bulk.inputs import describe_input
from bioner_tf.bulk.receipts import OUTDATED, RECEIPTS, OutputFiles, Receipt
from bioner_tf.bulk.task import Task
from bioner_tf.core.errors import BionerError

logger = logging.getLogger(__name__)


def set_outdated_aside(folder: str, tasks: Sequence[Task]) -> list[tuple[OutputFiles, Receipt]]:
    """Move outdated outputs aside, and bring back those whose input is as it was again.

    Args:
        folder: the job's output folder.
        tasks: this run's inputs.

    Returns:
        The outputs that stay although this run does not name their inputs.
    """
    named = {task.files.name: task.input for task in tasks}
    present, aside = storage.listing(folder), storage.listing(f"{folder}/{OUTDATED}")
    others, moved = [], []
    for name in sorted(storage.listing(f"{folder}/{RECEIPTS}")):
        files = OutputFiles(folder, name.removesuffix(".json"))
        if not name.endswith(".json") or not (receipt := files.read_receipt()):
            continue
        output = f"{files.name}.jsonl"
        is_named = files.name in named
        if not (named[files.name] == receipt.input if is_named else _is_unchanged(receipt)):
            if output in present:
                storage.make_folder(f"{folder}/{OUTDATED}")
                storage.move(files.output, files.outdated)
                moved += [] if is_named else [receipt.input.path]  # A named one is tagged anew.
            continue
        if output in aside and output not in present and receipt.output_bytes is not None:
            storage.move(files.outdated, files.output)
            present[output] = aside[output]
        if output in present and not is_named:
            others.append((files, receipt))
    if moved:
        logger.warning(
            "%s earlier inputs have changed or gone, first %s; moved their outputs to %s",
            *(f"{len(moved):,}", moved[0], f"{folder}/{OUTDATED}"),
        )
    return others


def _is_unchanged(receipt: Receipt) -> bool:
    try:
        return describe_input(receipt.input.path, receipt.settings.get("format")) == receipt.input
    except OSError, BionerError:  # A store that cannot be reached says nothing about its files.
        return True
