"""What every experiment script does around its `main`."""

import sys
from collections.abc import Callable

from absl import app, logging

from bioner_tf.cli.main import report_faults

# The command, in this interpreter.
BIONER = (sys.executable, "-m", "bioner_tf")


def run(main: Callable[[], int | None]) -> None:
    """Parse the flags, and end with one line and a non-zero status on a fault."""

    def checked(arguments: list[str]) -> int:
        if arguments[1:]:
            raise app.UsageError(f"unexpected arguments: {' '.join(arguments[1:])}")
        logging.set_verbosity(logging.WARNING)  # TensorFlow narrates each export below this.
        return report_faults(main)

    sys.exit(app.run(checked))
