"""Start TensorFlow quietly, with threads that suit many small ops."""

import atexit
import contextlib
import gc
import importlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bioner_tf.errors import BionerError, unwritable

STRATEGIES = ("mirrored", "tpu")
# TensorFlow and Keras import these wherever they are installed, which takes a second.
_UNUSED_BY_COMMANDS = ("matplotlib", "pandas", "scipy", "sklearn")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def dedicate_process() -> None:
    """Tune an interpreter that runs nothing but our command. A user's program is left alone."""
    for name in _UNUSED_BY_COMMANDS:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]  # so importing it fails
    gc.freeze()  # and so `start_tensorflow` freezes TensorFlow's objects
    # Or the interpreter would spend its last moments searching the graphs for garbage.
    atexit.register(gc.freeze)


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


@contextlib.contextmanager
def tensorflow_writing(folder: Path) -> Iterator[None]:
    """TensorFlow's own file code raises no OSError, and buries the cause in its message."""
    import tensorflow as tf

    try:
        yield
    except tf.errors.OpError as error:
        words = re.sub(r"{{.*?}} | \[Op:.*", "", error.message.partition("\n")[0])
        raise unwritable(folder, words.rpartition("; ")[2]) from None


def make_strategy(name: str | None) -> Any:
    """The `tf.distribute` strategy of that name, or None for a single device."""
    import tensorflow as tf

    if name != "tpu":
        return tf.distribute.MirroredStrategy() if name else None
    if not tf.config.list_physical_devices("TPU"):
        raise BionerError("TensorFlow sees no TPU; run on a TPU VM, or leave out --strategy")
    # "local" is a TPU VM's own chips; without it the resolver would ask the cloud for one.
    resolver = tf.distribute.cluster_resolver.TPUClusterResolver("local")
    tf.config.experimental_connect_to_cluster(resolver)
    tf.tpu.experimental.initialize_tpu_system(resolver)
    return tf.distribute.TPUStrategy(resolver)
