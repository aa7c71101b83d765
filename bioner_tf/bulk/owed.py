"""Remember the inputs that a run must work on although its command does not name them.

A new update file changes the outputs of earlier PubMed files. If the run is killed meanwhile, such
an output may be gone or out of date, and nothing in the next command would ask for it again.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from bioner_tf.bulk import storage
from bioner_tf.bulk.inputs import describe_input
from bioner_tf.bulk.receipts import RECEIPTS, OutputFiles
from bioner_tf.bulk.task import Settings, Task
from bioner_tf.files.stored import check_version, reading

FORMAT_VERSION = 1


def note_owed(folder: str, tasks: Sequence[Task]) -> None:
    """Replace the stored list.

    Args:
        folder: the job's output folder.
        tasks: those that are not finished, and that the command does not name.
    """
    if not tasks:
        storage.remove(_path(folder))
        return
    record = {"format_version": FORMAT_VERSION, "inputs": [task.input.path for task in tasks]}
    with storage.atomic_file(_path(folder)) as file:
        file.write(json.dumps(record).encode() + b"\n")


def owed_tasks(folder: str, settings: Settings) -> list[Task]:
    """A task for each input on the stored list that is still there.

    Args:
        folder: the job's output folder.
        settings: how this run reads and tags.
    """
    if not storage.describe(path := _path(folder)):
        return []
    remedy = "delete it, and name all the inputs once"
    with reading(Path(path), remedy), storage.open_file(path) as file:
        record = json.loads(file.read())
        check_version(record["format_version"], FORMAT_VERSION, path)
        paths = list(map(str, record["inputs"]))
    inputs = (describe_input(each, settings.reading.format) for each in paths)
    return [Task(i, OutputFiles.of(i.path, folder), settings) for i in inputs if i.version]


def _path(folder: str) -> str:
    return f"{folder}/{RECEIPTS}/owed"
