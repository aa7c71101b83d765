"""Score the predictions in one file against the annotations of another."""

import argparse

from bioner_tf.cli import options, score_options
from bioner_tf.core.config import TAG_RULES
from bioner_tf.data.file_scoring import score_files
from bioner_tf.data.formats import read_gold, read_inputs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold", metavar="GOLD", help="the file or folder with the right annotations"
    )
    parser.add_argument("predicted", metavar="PREDICTED", help="the same text, with predictions")
    parser.add_argument(
        "--rule",
        choices=TAG_RULES,
        default="conlleval",
        help="how ill-formed tags in two CoNLL files count: conlleval repairs them, official "
        "counts as JNLPBA's script does, and strict ignores them (default: conlleval)",
    )
    options.add_format_option(parser)
    score_options.add_score_options(parser)


def run(args: argparse.Namespace) -> None:
    how = options.read_options(args)
    gold, predicted = read_gold(args.gold, how), list(read_inputs(args.predicted, how))
    scores = score_files(
        gold, predicted, args.predicted, args.rule, score_options.renames(args), args.labels
    )
    score_options.print_scores(scores, args)
