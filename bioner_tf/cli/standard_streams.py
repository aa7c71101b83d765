"""Stand-ins for standard streams that the shell has closed, as in `bioner tag <&-`."""

import io
import os
import sys
from typing import Any, Never

from bioner_tf.core.errors import BionerError


class _Closed(io.RawIOBase):
    """Fails only when it is used, since a command that reads and writes files needs neither."""

    def readable(self) -> bool:
        return True

    writable = readable

    def readinto(self, _: Any) -> Never:
        raise BionerError("standard input is closed; name a file to read")

    def write(self, _: Any) -> Never:
        raise BionerError("standard output is closed; redirect it to a file")


def replace_closed_streams() -> None:
    """Python leaves a closed stream as None, and gives its number to the next file opened."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            # This takes the stream's number, or a library's log could land in an output file.
            nowhere = io.FileIO(os.open(os.devnull, os.O_RDWR), "r+", closefd=False)
            os.set_inheritable(nowhere.fileno(), True)
            stream: Any = nowhere if name == "stderr" else _Closed()
            setattr(sys, name, io.TextIOWrapper(stream, errors="replace", write_through=True))
