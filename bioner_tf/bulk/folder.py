"""The output folder as a whole: what belongs to the job, its drafts and its errors file."""

import contextlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_tf.bulk import storage
from bioner_tf.bulk.receipts import RECEIPTS, OutputFiles
from bioner_tf.core.errors import BionerError
from bioner_tf.files.drafts import DRAFT_NAME
from bioner_tf.files.output import locked_folder

# Not `.jsonl`, so that `*.jsonl` is the documents and nothing else.
ERRORS = "errors.log"


def is_output(folder: str, path: str) -> bool:
    """Whether the absolute `path` is one of the files that the job keeps in `folder`."""
    parent, _, name = path.rpartition("/")
    if parent != folder:
        return parent == f"{folder}/{RECEIPTS}"
    if name.endswith(".jsonl"):  # A user's file may have a name like an output's, but no receipt.
        return bool(storage.describe(OutputFiles(folder, name.removesuffix(".jsonl")).receipt))
    return name == ERRORS or bool(DRAFT_NAME.fullmatch(name))


@contextlib.contextmanager
def claim(folder: str) -> Iterator[None]:
    """Make `folder`, and lock it, since a second job would remove this one's drafts."""
    # Object stores have no locks.
    with locked_folder(Path(folder)) if storage.is_local(folder) else contextlib.nullcontext():
        storage.make_folder(f"{folder}/{RECEIPTS}")
        yield


def refuse_foreign_errors(folder: str) -> None:
    """Refuse a `folder` that has an errors file but no receipt: no job wrote that file."""
    errors = storage.describe(f"{folder}/{ERRORS}")
    if errors and errors.size_in_bytes and not storage.listing(f"{folder}/{RECEIPTS}"):
        raise BionerError("the job would replace this file; choose another --output", errors.path)


def remove_drafts(folder: str) -> None:
    """Remove the unfinished files that a stopped job left in `folder`."""
    for place in (folder, f"{folder}/{RECEIPTS}"):
        for name, file in storage.listing(place).items():
            if DRAFT_NAME.fullmatch(name):
                storage.remove(file.path)


def gather_errors(folder: str, outputs: Iterable[OutputFiles]) -> None:
    """Join the inputs' refusals into the errors file, or remove it if there are none.

    Args:
        folder: the job's output folder.
        outputs: the files of the inputs that had refusals.
    """
    if not (logs := [each.refusals for each in outputs if storage.describe(each.refusals)]):
        storage.remove(f"{folder}/{ERRORS}")
        return
    with storage.atomic_file(f"{folder}/{ERRORS}") as errors:
        for log in logs:
            with storage.open_file(log) as file:
                shutil.copyfileobj(file, errors)
