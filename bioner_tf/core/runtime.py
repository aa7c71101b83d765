"""Start TensorFlow quietly, with threads that suit many small ops."""

import contextlib
import gc
import importlib
import os
import sys


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def start_tensorflow() -> None:
    """Call before importing TensorFlow. A program that imported it first keeps its own set-up."""
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # The two directions of an LSTM run side by side faster than one op runs on two threads.
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(usable_cores()))
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(max(1, usable_cores() // 2)))
    # Its native libraries log to the descriptor while they load, before they read the level.
    with contextlib.ExitStack() as stack, open(os.devnull, "w") as nowhere:  # noqa: PTH123
        original = os.dup(2)
        stack.callback(os.close, original)
        stack.callback(os.dup2, original, 2)
        os.dup2(nowhere.fileno(), 2)
        if gc.isenabled():  # The import makes many objects, and hardly any garbage.
            gc.disable()
            stack.callback(gc.enable)
        importlib.import_module("tensorflow")
        # Searching its objects takes a quarter of a second each time. A program that freezes
        # objects gets these frozen too; in any other they go straight to the oldest generation.
        freezes = gc.get_freeze_count() > 0
        gc.freeze()
        if not freezes:
            gc.unfreeze()
