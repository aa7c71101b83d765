"""The output folder as a whole: what belongs to the job, its drafts and its errors file."""

import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from bioner_tf.bulk import storage
from bioner_tf.bulk.task import RECEIPTS, Task
from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import locked_folder

# Not `.jsonl`, so that `*.jsonl` is the documents and nothing else.
ERRORS = "errors.log"


def is_output(folder: str, path: str) -> bool:
    parent, _, name = path.rpartition("/")
    if parent != folder:
        return parent == f"{folder}/{RECEIPTS}"
    if name.endswith(".jsonl"):  # A user's file may have a name like an output's, but no receipt.
        return bool(storage.describe(f"{folder}/{RECEIPTS}/{name.removesuffix('.jsonl')}.json"))
    return name == ERRORS or bool(storage.DRAFT_NAME.fullmatch(name))


def claim(folder: str) -> contextlib.AbstractContextManager[None]:
    """A second job would remove this one's drafts. Object stores have no locks."""
    return locked_folder(Path(folder)) if storage.is_local(folder) else contextlib.nullcontext()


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


def other_outputs(folder: str, tasks: Sequence[Task]) -> list[str]:
    """The names of the outputs that earlier runs made from inputs that this one was not given."""
    outputs, receipts = storage.listing(folder), storage.listing(f"{folder}/{RECEIPTS}")
    names = {name.removesuffix(".json") for name in receipts} - {task.name for task in tasks}
    return sorted(name for name in names if f"{name}.jsonl" in outputs)


def gather_errors(folder: str, names: Sequence[str]) -> None:
    """Join the refusals of the inputs that have these names in the folder."""
    files = storage.listing(f"{folder}/{RECEIPTS}")
    if not (parts := [files[f"{name}.log"] for name in names if f"{name}.log" in files]):
        storage.remove(f"{folder}/{ERRORS}")
        return
    with storage.atomic_file(f"{folder}/{ERRORS}") as errors:
        for part in parts:
            with storage.open_file(part.path) as file:
                shutil.copyfileobj(file, errors)
