"""The output folder as a whole: what belongs to the job, its drafts and its errors file."""

import shutil
from collections.abc import Sequence

from bioner_tf.bulk import storage
from bioner_tf.bulk.task import OUTPUT_NAME, RECEIPTS, Task

# Not `.jsonl`, so that `*.jsonl` is the documents and nothing else.
ERRORS = "errors.log"


def is_output(folder: str, path: str) -> bool:
    parent, _, name = path.rpartition("/")
    own_name = name == ERRORS or OUTPUT_NAME.fullmatch(name) or storage.DRAFT_NAME.fullmatch(name)
    return parent == f"{folder}/{RECEIPTS}" or (parent == folder and bool(own_name))


def remove_drafts(folder: str) -> None:
    for place in (folder, f"{folder}/{RECEIPTS}"):
        for name, file in storage.listing(place).items():
            if storage.DRAFT_NAME.fullmatch(name):
                storage.remove(file.path)


def gather_errors(folder: str, faulty: Sequence[Task]) -> None:
    if not faulty:
        storage.remove(f"{folder}/{ERRORS}")
        return
    with storage.atomic_file(f"{folder}/{ERRORS}") as errors:
        for task in faulty:
            with storage.open_file(task.errors_path) as part:
                shutil.copyfileobj(part, errors)
