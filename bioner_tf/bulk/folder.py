"""The output folder as a whole: what belongs to the job, its drafts and its errors file."""

import shutil
from collections.abc import Sequence

from bioner_tf.bulk import storage
from bioner_tf.bulk.task import RECEIPTS, Task
from bioner_tf.errors import BionerError

# Not `.jsonl`, so that `*.jsonl` is the documents and nothing else.
ERRORS = "errors.log"


def is_output(folder: str, path: str) -> bool:
    parent, _, name = path.rpartition("/")
    if parent != folder:
        return parent == f"{folder}/{RECEIPTS}"
    if name.endswith(".jsonl"):  # A user's file may have a name like an output's, but no receipt.
        return bool(storage.describe(f"{folder}/{RECEIPTS}/{name.removesuffix('.jsonl')}.json"))
    return name == ERRORS or bool(storage.DRAFT_NAME.fullmatch(name))


def refuse_foreign_errors(folder: str) -> None:
    """The job replaces its errors file, which it writes only after some receipt."""
    errors = storage.describe(f"{folder}/{ERRORS}")
    if errors and errors.size_in_bytes and not storage.listing(f"{folder}/{RECEIPTS}"):
        raise BionerError("the job would replace this file; choose another --output", errors.path)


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
