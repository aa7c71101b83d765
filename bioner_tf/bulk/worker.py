"""Tag a group of files, on whichever machine Beam has sent it to."""

import collections
import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from bioner_tf.bulk import storage
from bioner_tf.bulk.reading import Reading, Refusals, Unreadable
from bioner_tf.bulk.receipts import Receipt
from bioner_tf.bulk.task import Group, Task
from bioner_tf.bulk.updates import remove_revised
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.json_records import jsonl

# Closing an output waits for the disk, for longer than an abstract takes to tag. So that tagging
# need not wait too, this many are closed at once, in threads.
_CLOSING_AT_ONCE = 64


def tag_group(group: Group) -> None:
    """Send the documents of all the files through the tagger as one stream.

    Args:
        group: tasks with the same settings.
    """
    readings = [Reading(task) for task in group if not _finish_without_tagging(task)]
    if not readings:
        return
    settings = group[0].settings
    tagger = settings.model.tagger()  # First, so that a damaged model costs no earlier output.
    stream = itertools.chain.from_iterable(readings)
    tagged = tagger.tag(stream, settings.min_score, labels=settings.labels)
    closing: collections.deque[Future[None]] = collections.deque()
    with ThreadPoolExecutor(_CLOSING_AT_ONCE) as pool:
        for reading, documents in _by_file(tagged, readings):
            closing.append(pool.submit(_write(reading, documents).close))
            if len(closing) > _CLOSING_AT_ONCE:
                closing.popleft().result()
        for each in closing:
            each.result()


def _finish_without_tagging(task: Task) -> bool:
    """An output may only have lines to lose. It may also be done, if a runner repeats work."""
    receipt = task.valid_receipt()
    return (
        receipt is not None and receipt.output_bytes is not None and remove_revised(task, receipt)
    )


def _by_file(
    tagged: Iterator[Document], readings: list[Reading]
) -> Iterator[tuple[Reading, Iterator[Document]]]:
    """Split the tagger's stream again. It gives one document for each that it got, in order."""
    # With one document in hand, its file has counted it, and all earlier files have ended.
    ahead = next(tagged, None)

    def documents_of(reading: Reading) -> Iterator[Document]:
        nonlocal ahead
        passed = 0
        while ahead is not None and passed < reading.documents:
            yield ahead
            ahead, passed = next(tagged, None), passed + 1

    return ((reading, documents_of(reading)) for reading in readings)


def _write(reading: Reading, documents: Iterable[Document]) -> contextlib.ExitStack:
    """Write a draft and its receipt. Closing what this returns gives the output its name."""
    task, files = reading.task, reading.task.files
    receipt = functools.partial(Receipt, task.input, task.settings.as_json, left_out=task.left_out)
    try:
        with contextlib.ExitStack() as stack:
            output = stack.enter_context(storage.atomic_file(files.output))
            size = 0
            for line in jsonl.write(documents):
                output.write(data := line.encode(errors="backslashreplace"))
                size += len(data)
            if reading.fault:
                raise reading.fault
            output.flush()  # A full disk shows before the outdated output is given up.
            storage.remove(files.outdated)
            # The receipt counts only once the output has its name, so one rename finishes both.
            files.write_receipt(receipt(reading.documents, reading.refused, size))
            return stack.pop_all()
    except Unreadable as fault:
        with Refusals(files.refusals) as refusals:
            refusals.add(BionerError(f"{fault}; the next run tries it again", task.input.path))
        files.write_receipt(receipt(tagged=0, refused=1, output_bytes=None))
        return contextlib.ExitStack()
