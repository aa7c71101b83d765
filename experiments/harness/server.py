"""Run `bioner serve` as a process of its own, on a free loopback port."""

import contextlib
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import NamedTuple

from bioner_tf.core.errors import BionerError
from experiments.harness.script import BIONER


class Server(NamedTuple):
    url: str
    pid: int


@contextlib.contextmanager
def running_server(model: str | None) -> Iterator[Server]:
    """What it logs once it is ready goes to this process's standard error."""
    command = [*BIONER, "serve", "--port=0"]
    command += [f"--model={model}"] if model else []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        relay = threading.Thread(target=shutil.copyfileobj, args=(process.stderr, sys.stderr))
        try:
            line = url = ""
            for line in process.stderr:  # A note, such as that there is no lexicon, may come first.
                if url := line.partition("serving on ")[2].strip():
                    break
            relay.start()
            if not url:
                raise BionerError(f"the server did not start: {line.strip()}")
            yield Server(url, process.pid)
        finally:
            process.terminate()
            if relay.is_alive():
                relay.join()
