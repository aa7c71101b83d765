"""Score the entities of one annotated file against those of another."""

import argparse
import logging

from bioner_tf.cli import options
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_annotated, read_inputs
from bioner_tf.data.formats.alignment import align
from bioner_tf.data.formats.records import origin_of
from bioner_tf.data.scoring import score

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the file or folder with the right entities")
    parser.add_argument("predicted", metavar="PREDICTED", help="the same text, with predictions")
    options.add_format_option(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    gold = read_annotated(args.gold, args.format)
    predicted = list(read_inputs(args.predicted, args.format))
    unscored = {entity.score is None for each in predicted for entity in each.entities}
    if len(unscored) > 1:
        raise BionerError(
            "holds annotations without a score beside its predictions, as a tagged gold file does; "
            "use `bioner evaluate`, or tag into another format",
            args.predicted,
        )
    scores = score([align(gold, predicted)])
    options.print_scores(scores, args)
    # CoNLL's predictions have a column of their own.
    may_be_gold = unscored == {True} and origin_of(predicted[0]).format != "conll"
    if may_be_gold and scores.overall.recall == 1 and args.gold != args.predicted:
        logger.warning(
            "%s holds every gold entity; if it is the gold file after tagging, which keeps them, "
            "these are not the model's scores: use `bioner evaluate`",
            args.predicted,
        )
