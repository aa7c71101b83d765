"""Progress bars that only a person at a terminal sees."""

import sys

from rich.console import Console
from rich.progress import Progress


def progress_bars() -> Progress:
    """Bars on standard error, which vanish when the work is done."""
    return Progress(
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )
