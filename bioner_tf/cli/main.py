"""Parse the command line, run one subcommand, and turn its faults into one line."""

import argparse
import importlib
import importlib.metadata
import logging
import signal
import sys
from collections.abc import Callable, Sequence

from bioner_tf.core.errors import BionerError
from bioner_tf.core.process import dedicate_process

# Each module has `configure(parser)` and `run(args)`, and imports anything slow inside `run`.
COMMANDS = ("tag", "train", "evaluate", "score", "convert", "vectors", "export", "serve", "bulk")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bioner", description="Find biomedical named entities with a BiLSTM-CRF."
    )
    release = importlib.metadata.version("bioner-tf")
    parser.add_argument("--version", action="version", version=f"%(prog)s {release}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"bioner_tf.cli.{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.configure(subparser)
        subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        dedicate_process()
    args = build_parser().parse_args(argv)
    return report_faults(lambda: args.run(args))


def report_faults(job: Callable[[], int | None]) -> int:
    """Run a job with its log on standard error, and return its exit status."""
    logging.basicConfig(format="bioner: %(message)s", force=True)
    logging.getLogger("bioner_tf").setLevel(logging.INFO)
    try:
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
