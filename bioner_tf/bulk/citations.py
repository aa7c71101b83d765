"""The PMIDs that a PubMed file holds and deletes, stored so that a large file is scanned once."""

import json
import logging

from bioner_tf.bulk import storage
from bioner_tf.bulk.reading import Unreadable, opened
from bioner_tf.bulk.task import Group, Task
from bioner_tf.data.formats.literature.revisions import Citations, scan

FORMAT_VERSION = 1
# A smaller file is scanned about as fast as its stored list would be read.
SMALLEST_STORED_BYTES = 100_000

logger = logging.getLogger(__name__)


def needs_scan(task: Task) -> bool:
    """Whether the input of `task` is a large file that has no up-to-date list."""
    if task.input.size < SMALLEST_STORED_BYTES:
        return False
    if not storage.describe(task.files.citations):
        return True
    with storage.open_file(task.files.citations) as file:
        return file.read(len(_heading(task))) != _heading(task)


def scan_group(group: Group) -> None:
    """Store the list of each input in `group`. Workers run this, in parallel."""
    for task in group:
        try:
            found = _scan(task)
        except Unreadable:  # `citations_of` tries again, and reports it.
            continue
        with storage.atomic_file(task.files.citations) as file:
            file.write(_heading(task) + json.dumps(list(map(list, found))).encode())


def citations_of(task: Task) -> Citations:
    """The stored list of the input of `task`, or else a new scan."""
    if task.input.size >= SMALLEST_STORED_BYTES and not needs_scan(task):
        try:
            with storage.open_file(task.files.citations) as file:
                return Citations(*json.loads(file.read().removeprefix(_heading(task))))
        except ValueError, TypeError:  # It is damaged, and the next run stores it anew.
            storage.remove(task.files.citations)
    try:
        return _scan(task)
    except Unreadable as fault:
        logger.warning("%s: %s; any revisions in it wait for the next run", task.input.path, fault)
        return Citations()


def _heading(task: Task) -> bytes:
    """The first line of a stored list, which says what the list was made from."""
    reading = task.settings.reading
    made_from = [task.input.version, reading.format, reading.encoding]
    return json.dumps({"format_version": FORMAT_VERSION, "made_from": made_from}).encode() + b"\n"


def _scan(task: Task) -> Citations:
    with opened(task.input.path) as file:
        return scan(file, task.input.path, task.settings.reading)
