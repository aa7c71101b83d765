"""Show progress by watching the output folder, which works on every runner."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator, Sequence

from rich.filesize import decimal

from bioner_tf.bulk import storage
from bioner_tf.bulk.task import Task
from bioner_tf.core.progress import progress_bars

LOOK_SECONDS = 1.0
LOG_SECONDS = 60.0

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def showing_progress(folder: str, tasks: Sequence[Task]) -> Iterator[None]:
    """Show a bar on a terminal, and elsewhere a line a minute.

    Args:
        folder: the job's output folder.
        tasks: the work that is left.
    """
    sizes = {f"{task.files.name}.jsonl": task.input.size for task in tasks}
    before = set(storage.listing(folder).values())
    ended = threading.Event()

    def look() -> tuple[int, str]:
        new = {name: file for name, file in storage.listing(folder).items() if file not in before}
        done = new.keys() & sizes.keys()
        written = decimal(sum(file.size_in_bytes for file in new.values()))
        completed = sum(sizes[name] for name in done)
        return completed, f"{len(done):,} of {len(sizes):,} files, {written}"

    def watch() -> None:
        pause = LOG_SECONDS if bars.disable else LOOK_SECONDS
        while not ended.wait(pause):
            start = time.monotonic()
            with contextlib.suppress(OSError):  # The workers report what is wrong with the folder.
                completed, state = look()
                bars.update(bar, completed=completed, description=f"{state} written")
                if bars.disable:
                    logger.info("%s written", state)
            pause = max(pause, 20 * (time.monotonic() - start))  # A large folder is slow to list.

    with progress_bars() as bars:
        bar = bars.add_task("starting", total=sum(sizes.values()))
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
