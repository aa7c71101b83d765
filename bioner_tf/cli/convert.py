"""Convert documents and their annotations to another format."""

import argparse

from bioner_tf.cli import options
from bioner_tf.data.formats import read_inputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for standard input"
    )
    options.add_format_option(parser)
    options.add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    options.write_output(read_inputs(args.inputs, options.read_options(args)), args)
