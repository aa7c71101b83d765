"""Find the relations among the mentions that files already have."""

import argparse
import itertools
from collections.abc import Iterator

from bioner_tf.cli import options
from bioner_tf.core.documents import Document
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import read_inputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="an annotated or tagged file, a folder, a pattern in quotes, or - for standard input",
    )
    parser.add_argument(
        "--model",
        default="pubmed",
        metavar="MODEL",
        help="a folder that `bioner train` made from a corpus with relations (default: pubmed)",
    )
    options.add_min_score_option(parser)
    options.add_format_option(parser)
    options.add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    options.write_output(_related(args), args)


def _related(args: argparse.Namespace) -> Iterator[Document]:
    documents = read_inputs(args.inputs, options.read_options(args))
    # A mistake in the input or output shows before TensorFlow's slow start.
    first = list(itertools.islice(documents, 1))
    start_tensorflow()
    from bioner_tf.stages.given_mentions import relate_mentions

    yield from relate_mentions(itertools.chain(first, documents), args.model, args.min_score)
