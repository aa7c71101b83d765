"""What every experiment script does around its `main`."""

import inspect
import sys
from collections.abc import Callable

from absl import app, flags, logging

from bioner_tf.cli.main import report_faults

# The command, in this interpreter.
BIONER = (sys.executable, "-m", "bioner_tf")


def run(main: Callable[..., int | None]) -> None:
    """Parse the flags and call `main`. A fault ends with one line and a non-zero status.

    Args:
        main: each of its parameters gets the value of the flag of that name.
    """

    def checked(arguments: list[str]) -> int:
        if arguments[1:]:
            raise app.UsageError(f"unexpected arguments: {' '.join(arguments[1:])}")
        logging.set_verbosity(logging.WARNING)  # TensorFlow narrates each export below this.
        values = {name: flags.FLAGS[name].value for name in inspect.signature(main).parameters}
        return report_faults(lambda: main(**values))

    sys.exit(app.run(checked))
