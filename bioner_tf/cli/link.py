"""Give identifiers to the mentions that a file already has."""

import argparse

from bioner_tf.cli import options
from bioner_tf.data.formats import read_inputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for standard input"
    )
    parser.add_argument(
        "--model",
        default="pubmed",
        metavar="MODEL",
        help="whose learnt names to use: a folder, or a bundled model's name (default: pubmed)",
    )
    parser.add_argument(
        "--lexicon",
        metavar="DIR",
        help="a folder from `bioner lexicon` (default: the one in your cache, if there is one)",
    )
    options.add_format_option(parser)
    options.add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    from bioner_tf.stages.relinking import link_mentions

    documents = read_inputs(args.inputs, options.read_options(args))
    options.write_output(link_mentions(documents, args.model, args.lexicon), args)
