"""Start TensorFlow quietly, with threads that suit many small ops."""

import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Iterator

from bioner_tf.core.errors import BionerError

# Each batch in flight holds about 150 MB.
_MAX_THREADS = 8
_running_in: int | None = None  # the id of the process in which TensorFlow's threads were started


class LibraryError(BionerError, ImportError):
    """TensorFlow, or a library that it needs, does not import."""


def usable_cores() -> int:
    """How many cores this process may run on."""
    return os.process_cpu_count() or 1


def tagging_threads() -> int:
    """How many calls of a graph are worth running at once."""
    return min(usable_cores(), _MAX_THREADS)


def claim_tensorflow() -> None:
    """Raise `BionerError` if this process was forked from one that had run TensorFlow.

    Call it before running TensorFlow. A fork has none of TensorFlow's threads, so it would wait for
    them for ever.
    """
    global _running_in
    _running_in = _running_in or os.getpid()
    if _running_in != os.getpid():
        raise BionerError(
            "TensorFlow cannot run in a process that was forked after a Tagger was loaded; "
            'start the workers with "spawn", as in multiprocessing.get_context("spawn").Pool(), '
            'or multiprocess.set_start_method("spawn", force=True) before datasets.map'
        )


@contextlib.contextmanager
def reporting_imports() -> Iterator[None]:
    """Turn whatever an import raises into a one-line `LibraryError` that names the cause."""
    try:
        yield
    except LibraryError:
        raise
    except Exception as error:
        # TensorFlow pastes the traceback of a native library's fault into an error of its own.
        cause = error.__context__ if error.__context__ and "Traceback" in str(error) else error
        message = " ".join(f"{type(cause).__name__}: {cause}".split())
        raise LibraryError(
            f"TensorFlow does not import ({message:.300}); "
            "install bioner-tf into a new environment, to get versions that work together"
        ) from error


def start_tensorflow() -> None:
    """Call before importing TensorFlow. A program that imported it first keeps its own set-up."""
    if sys.modules.get("tensorflow"):
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # The two directions of an LSTM run side by side faster than one op runs on two threads.
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(usable_cores()))
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max(1, usable_cores() // 2)))
    # TensorFlow's native libraries write to standard error before they read the log level.
    with contextlib.ExitStack() as stack, open(os.devnull, "w") as nowhere:  # noqa: PTH123
        original = os.dup(2)
        stack.callback(os.close, original)
        stack.callback(os.dup2, original, 2)
        os.dup2(nowhere.fileno(), 2)
        if gc.isenabled():  # The import makes many objects, and hardly any garbage.
            gc.disable()
            stack.callback(gc.enable)
        with reporting_imports():
            importlib.import_module("tensorflow")
        # Each garbage collection that searches TensorFlow's objects takes a quarter of a second.
        # Freezing hides them from the collector. Where the program does not use freezing itself,
        # we unfreeze again, which leaves them in the oldest and least often searched generation.
        freezes = gc.get_freeze_count() > 0
        gc.freeze()
        if not freezes:
            gc.unfreeze()
