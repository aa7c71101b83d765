"""PubMed's update files: keep revised and deleted citations out of the earlier files' outputs."""

import dataclasses
import json
from array import array
from collections import Counter
from collections.abc import Callable, Sequence

from bioner_tf.bulk import storage
from bioner_tf.bulk.citations import citations_of, needs_scan
from bioner_tf.bulk.receipts import Receipt
from bioner_tf.bulk.task import Task
from bioner_tf.core.documents import Document
from bioner_tf.data.formats.literature import revisions


def with_updates(
    named: Sequence[Task], earlier: Sequence[Task], scan: Callable[[list[Task]], None]
) -> list[Task]:
    """The named tasks and the earlier PubMed files' tasks, each with the citations to leave out.

    Args:
        named: this run's inputs, in the order given.
        earlier: finished inputs that this run does not name, such as last month's baseline.
        scan: has workers run `scan_group` on some tasks.
    """
    earlier = list(filter(_may_be_pubmed, earlier))
    files = [*filter(_may_be_pubmed, named), *earlier]
    if earlier:  # The order must not depend on which of the files a run happens to name.
        files.sort(key=lambda task: task.input.path.split("/"))
    by_path = {task.input.path: task for task in files}
    if files:
        if unscanned := list(filter(needs_scan, files)):
            scan(unscanned)
        outdated = revisions.outdated(list(by_path), lambda path: citations_of(by_path[path]))
        for task, keys in zip(files, outdated, strict=True):
            by_path[task.input.path] = dataclasses.replace(task, left_out=array("q", sorted(keys)))
    return [by_path.get(task.input.path, task) for task in (*named, *earlier)]


def remove_revised(task: Task, receipt: Receipt) -> bool:
    """Bring a finished output up to date without tagging, by removing lines from it.

    Args:
        task: says which citations to leave out now.
        receipt: the output's valid receipt.

    Returns:
        False if that cannot be done, because the output lacks citations that count again.
    """
    now, before = Counter(task.left_out), Counter(receipt.left_out)
    if before - now:
        return False
    if now == before:
        return True
    task.files.refuse_read_only()
    tagged = size = 0
    with storage.atomic_file(task.files.output) as output:
        with storage.open_file(task.files.output) as lines:
            for document in revisions.without(map(_citation, lines), [*(now - before).elements()]):
                output.write(line := document.text.encode())
                tagged += 1
                size += len(line)
        output.flush()  # A full disk shows while the old receipt still holds.
        task.files.write_receipt(
            dataclasses.replace(receipt, tagged=tagged, output_bytes=size, left_out=task.left_out)
        )
    return True


def _may_be_pubmed(task: Task) -> bool:
    return revisions.may_be_pubmed(task.input.path, task.settings.reading)


def _citation(line: bytes) -> Document:
    """An output's line as `without` needs it. Its text is the whole line, to be copied."""
    record = json.loads(line)
    return Document(record["id"], line.decode(), metadata=record.get("metadata", {}))
