"""Settings for an interpreter that runs nothing but our command."""

import atexit
import gc
import sys

# TensorFlow and Keras import these wherever they are installed, which takes a second.
_UNUSED_BY_COMMANDS = ("matplotlib", "pandas", "scipy", "sklearn")


def dedicate_process() -> None:
    """Tune an interpreter that runs nothing but our command. A user's program is left alone."""
    for name in _UNUSED_BY_COMMANDS:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]  # so importing it fails
    # The garbage collector skips frozen objects. This tells `start_tensorflow` to freeze more.
    gc.freeze()
    # Otherwise the interpreter would search all the graphs for garbage before it exits.
    atexit.register(gc.freeze)
