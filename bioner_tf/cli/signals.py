"""Let `kill` and a closed terminal stop a command as Ctrl-C does, so that it leaves no drafts."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator

_STOPS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


class _Stopped(KeyboardInterrupt):
    """Its argument is the signal's number."""


@contextlib.contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """On SIGTERM or SIGHUP, run the block's clean-up code, and then die of that signal."""
    is_main = threading.current_thread() is threading.main_thread()  # No other may set handlers.
    # A signal that is ignored, as `nohup` ignores SIGHUP, stays so.
    taken = [each for each in _STOPS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    for each in taken:
        signal.signal(each, _stop)
    try:
        yield
    except _Stopped as stop:
        signal.signal(stop.args[0], signal.SIG_DFL)
        signal.raise_signal(stop.args[0])
        raise
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


def _stop(number: int, _: object) -> None:
    if not isinstance(sys.exception(), _Stopped):  # A second signal must not cut clean-up short.
        raise _Stopped(number)
