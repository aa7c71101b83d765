"""Settings for an interpreter that runs nothing but our command."""

import atexit
import gc
import sys

# TensorFlow and Keras import these wherever they are installed, which takes a second.
_UNUSED_BY_COMMANDS = ("matplotlib", "pandas", "scipy", "sklearn")


class _Refusal:
    """Makes those imports fail. None in `sys.modules` would do so too, but not inside pyarrow."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in _UNUSED_BY_COMMANDS:
            raise ModuleNotFoundError(f"the command does without {name}", name=name)


def dedicate_process() -> None:
    """Tune an interpreter that runs nothing but our command. A user's program is left alone."""
    sys.meta_path.insert(0, _Refusal())
    # The garbage collector skips frozen objects. This tells `start_tensorflow` to freeze more.
    gc.freeze()
    # Otherwise the interpreter would search all the graphs for garbage before it exits.
    atexit.register(gc.freeze)
