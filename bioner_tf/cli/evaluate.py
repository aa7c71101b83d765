"""Score a model on an annotated file."""

import argparse
import logging
from pathlib import Path

from bioner_tf.cli import options
from bioner_tf.core.documents import Document
from bioner_tf.data.error_page import error_page
from bioner_tf.data.examples import UNREACHABLE, to_sentences
from bioner_tf.data.formats import read_annotated, refuse_own_input
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.data.scoring import score
from bioner_tf.files.output import write_text

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="an annotated file or folder")
    options.add_model_option(parser)
    options.add_min_score_option(parser)
    options.add_format_option(parser)
    options.add_json_option(parser)
    parser.add_argument(
        "--errors", type=Path, metavar="FILE", help="also write the mistakes as an HTML page"
    )


def run(args: argparse.Namespace) -> None:
    gold = read_annotated(args.gold, options.read_options(args))
    if args.errors:
        refuse_own_input(args.errors, [args.gold])
    from bioner_tf import Tagger

    tagger = Tagger.load(args.model)
    _report_unreachable(gold, tagger.labels, tagger.model.vocabulary.joiners)
    pairs = list(zip(gold, tagger.tag(gold, args.min_score), strict=True))
    entities = [(right.entities, found.entities) for right, found in pairs]
    options.print_scores(score([*entities, (unmatched(gold), [])]), args)
    if args.errors:
        write_text(args.errors, error_page(pairs))


def _report_unreachable(gold: list[Document], labels: tuple[str, ...], joiners: str) -> None:
    from bioner_tf.text.tokenizer import tokenize_documents

    entities = [entity for document in gold for entity in document.entities]
    if unknown := sorted({entity.label for entity in entities} - set(labels)):
        logger.warning("the model knows %s, but not %s", ", ".join(labels), ", ".join(unknown))
    if lost := sum(len(to_sentences(d)[1]) for d in tokenize_documents(gold, joiners)):
        logger.warning(UNREACHABLE, lost, len(entities), "gold")
