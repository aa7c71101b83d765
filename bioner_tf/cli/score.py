"""Score the entities of one annotated file against those of another."""

import argparse

from bioner_tf.cli import options
from bioner_tf.core.config import TAG_RULES
from bioner_tf.data.file_scoring import score_files
from bioner_tf.data.formats import read_annotated, read_inputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the file or folder with the right entities")
    parser.add_argument("predicted", metavar="PREDICTED", help="the same text, with predictions")
    parser.add_argument(
        "--rule",
        choices=TAG_RULES,
        default="conlleval",
        help="how ill-formed tags in two CoNLL files count: conlleval repairs them, official "
        "counts as JNLPBA's script does, and strict ignores them (default: conlleval)",
    )
    options.add_format_option(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    how = options.read_options(args)
    gold, predicted = read_annotated(args.gold, how), list(read_inputs(args.predicted, how))
    options.print_scores(score_files(gold, predicted, args.predicted, args.rule), args)
