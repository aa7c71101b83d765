"""Tag a group of files, on whichever machine Beam has sent it to."""

import collections
import contextlib
import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from bioner_tf.bulk import storage
from bioner_tf.bulk.reading import Reading, Refusals, Unreadable
from bioner_tf.bulk.receipts import Receipt
from bioner_tf.bulk.task import Group
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import jsonl

# Closing an output waits for the disk, for longer than an abstract takes to tag. So that tagging
# need not wait too, this many are closed at once, in threads.
_CLOSING_AT_ONCE = 64


def tag_group(group: Group) -> None:
    """Send the documents of all the files through the tagger as one stream.

    Args:
        group: tasks with the same settings.
    """
    # A runner may repeat work that is partly done.
    readings = [Reading(task) for task in group if not task.is_finished()]
    if not readings:
        return
    settings = group[0].settings
    tagger = settings.model.tagger()  # First, so that a damaged model costs no earlier output.
    tagged = tagger.tag(itertools.chain.from_iterable(readings), settings.min_score)
    closing: collections.deque[Future[None]] = collections.deque()
    with ThreadPoolExecutor(_CLOSING_AT_ONCE) as pool:
        for reading, documents in _by_file(tagged, readings):
            closing.append(pool.submit(_write(reading, documents).close))
            if len(closing) > _CLOSING_AT_ONCE:
                closing.popleft().result()
        for each in closing:
            each.result()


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
    source, files, settings = reading.task.input, reading.task.files, reading.task.settings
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
            counts = reading.documents, reading.refused
            files.write_receipt(Receipt(source, settings.as_json, *counts, size))
            return stack.pop_all()
    except Unreadable as fault:
        with Refusals(files.refusals) as refusals:
            refusals.add(BionerError(f"{fault}; the next run tries it again", source.path))
        files.write_receipt(Receipt(source, settings.as_json, 0, 1, None))
        return contextlib.ExitStack()
