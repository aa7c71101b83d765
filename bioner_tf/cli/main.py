"""Parse the command line, run one subcommand, and turn its faults into one line."""

import argparse
import contextlib
import importlib
import importlib.metadata
import logging
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bioner_tf.cli.signals import cleaning_up_on_signals
from bioner_tf.cli.standard_streams import replace_closed_streams
from bioner_tf.core.errors import BionerError
from bioner_tf.core.process import dedicate_process

# Each module has `configure(parser)` and `run(args)`, and imports anything slow inside `run`.
COMMANDS = (
    "tag",
    "relate",
    "train",
    "evaluate",
    "score",
    "summarize",
    "convert",
    "link",
    "lexicon",
    "vectors",
    "export",
    "serve",
    "bulk",
)


class _StoreOnce(argparse.Action):
    """Refuses a second value, with which argparse would silently replace the first."""

    _filled: argparse.Namespace | None = None

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if self._filled is namespace:
            parser.exit(2, f"bioner: {option_string} is given twice; give it once\n")
        self._filled = namespace
        setattr(namespace, self.dest, values)


def build_parser() -> argparse.ArgumentParser:
    """The parser of `bioner`. What it returns has `run`, the subcommand's function."""
    parser = argparse.ArgumentParser(
        prog="bioner", description="Find biomedical named entities with a BiLSTM-CRF."
    )
    release = importlib.metadata.version("bioner-tf")
    parser.add_argument("--version", action="version", version=f"%(prog)s {release}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"bioner_tf.cli.{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        for action in (None, "store"):  # None is an option that names no action.
            subparser.register("action", action, _StoreOnce)
        module.configure(subparser)
        subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run `bioner`, and return its exit status.

    Args:
        argv: the arguments. Without them, this process is the command, and its own are used.
    """
    if argv is None:
        replace_closed_streams()
        dedicate_process()

    def command() -> int | None:
        args = build_parser().parse_args(argv)
        return args.run(args)

    return report_faults(command)


def report_faults(job: Callable[[], int | None]) -> int:
    """Run a job with its log on standard error, and return its exit status.

    Args:
        job: returns a status, or None for success.
    """
    logging.basicConfig(format="bioner: %(message)s", force=True)
    logging.getLogger("bioner_tf").setLevel(logging.INFO)
    try:
        with _flushing_output(), cleaning_up_on_signals():
            return job() or 0
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BionerError as error:
        print(f"bioner: {error}", file=sys.stderr)
    except OSError as error:
        print(
            f"bioner: {BionerError(error.strerror or str(error), error.filename)}", file=sys.stderr
        )
    return 1


@contextlib.contextmanager
def _flushing_output() -> Iterator[None]:
    """Meet a full disk or a closed pipe now. At exit, Python would print it as an exception."""
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            sys.stdout.close()  # It raises the fault again, and drops what could not be written.
