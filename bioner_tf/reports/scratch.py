"""Temporary files, whose lack of room is not blamed on the output's folder."""

import contextlib
import tempfile
from collections.abc import Iterator
from typing import IO

from bioner_tf.core.errors import BionerError
from bioner_tf.files.drafts import NO_ROOM


@contextlib.contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    """A file without a name. Write to it within `filling_scratch`."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        yield file
    finally:
        # On a full disk, closing fails again, which would replace the first fault's message.
        with contextlib.suppress(OSError):
            file.close()


@contextlib.contextmanager
def filling_scratch() -> Iterator[None]:
    """Report a full disk as the temporary folder's."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise no_room(error) from None


def no_room(error: Exception) -> BionerError:
    """What to say of an `error` in writing to the temporary folder."""
    cause = str(error).partition("\n")[0]
    return BionerError(
        f"cannot count here ({cause:.200}); set TMPDIR to a folder with more room",
        tempfile.gettempdir(),
    )
