"""Write under a hidden name, and rename when done, so that no reader sees half a file."""

import contextlib
import errno
import os
import posixpath
import re
import uuid
from collections.abc import Callable, Iterator
from typing import IO

from bioner_tf.core.errors import unwritable

DRAFT_NAME = re.compile(r"\..+\.[0-9a-f]{32}\.tmp")
# With the rest of a draft's name, this stays within the 255 bytes that file systems allow.
_LONGEST_NAME_BYTES = 216
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextlib.contextmanager
def drafting(
    path: str, replace: Callable[[str, str], object], remove: Callable[[str], object]
) -> Iterator[str]:
    """Yield the name of a draft, which becomes `path` on success and is removed on a fault.

    Args:
        path: a local path or a URL.
        replace: renames its first argument to its second, on that file system.
        remove: deletes a draft there.
    """
    folder, name = posixpath.split(path)
    name = os.fsencode(name)[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    # Random, since two machines that write to one folder may have equal process ids.
    draft = posixpath.join(folder, f".{name}.{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):  # The first fault is the one to report.
            remove(draft)
        raise


@contextlib.contextmanager
def writing(place: str | os.PathLike[str], known_as: str | os.PathLike[str]) -> Iterator[None]:
    """Report a full disk, or a fault of a scratch file, under the name that the user gave.

    Args:
        place: the draft or scratch file that is really written.
        known_as: the output's name, for the message.
    """
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM and str(error.filename) != str(place):
            raise
        raise unwritable(known_as, error.strerror) from None


def flush_to_disk(file: IO[bytes]) -> None:
    """Call before a draft is renamed, or a power cut may leave the name without the data.

    Args:
        file: an open local file.
    """
    file.flush()
    os.fsync(file.fileno())
