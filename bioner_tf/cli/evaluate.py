"""Score a model on an annotated file."""

import argparse
import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bioner_tf.cli import options, score_options
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import RELATE
from bioner_tf.data.error_page import error_page
from bioner_tf.data.evaluation import annotated_stages, evaluate
from bioner_tf.data.examples import UNREACHABLE, to_sentences
from bioner_tf.data.formats import read_gold, refuse_own_input
from bioner_tf.data.label_matching import LabelMatch, entity_labels
from bioner_tf.files.output import write_text
from bioner_tf.files.stored import DEFAULT_MODEL, RELATIONS

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="an annotated file or folder")
    options.add_model_option(parser)
    options.add_chain_options(parser)
    options.add_min_score_option(parser)
    options.add_format_option(parser)
    score_options.add_score_options(parser)
    parser.add_argument(
        "--errors", type=Path, metavar="FILE", help="also write the mistakes as an HTML page"
    )


def run(args: argparse.Namespace) -> None:
    documents = read_gold(args.gold, options.read_options(args))
    if args.errors:
        refuse_own_input(args.errors, [args.gold])
    tagger = options.load_tagger(args)
    stages = tagger.stages
    kinds = _relation_labels(tagger.model.parts) if RELATE in stages else ()
    match = LabelMatch.of(documents, tagger.labels, score_options.renames(args), args.labels, kinds)
    gold = list(map(match.document, documents))
    if entity_labels(documents):
        labels = [*dict.fromkeys(filter(None, map(match.label, tagger.labels)))]
        _report_unreachable(gold, labels, tagger.model.vocabulary.joiners)
    elif not annotated_stages(gold).intersection(stages):
        raise BionerError(
            "has nothing that this model finds; for abbreviations, give --model pubmed", args.gold
        )
    # A stage may keep or use what a document has already, so it must see only the text.
    texts = (replace(each, entities=(), abbreviations=(), relations=()) for each in gold)
    predicted = map(match.document, tagger.tag(texts, args.min_score))
    pairs = list(zip(gold, predicted, strict=True))
    scores = evaluate(pairs, stages, match.notes)
    score_options.print_scores(scores, args)
    if args.errors:
        model, corpus = (
            Path(each).absolute().name for each in (args.model or DEFAULT_MODEL, args.gold)
        )
        write_text(args.errors, error_page(pairs, scores, model=model, corpus=corpus))


def _relation_labels(parts: Mapping[str, bytes]) -> tuple[str, ...]:
    from bioner_tf.model.relations.part import RelationPart

    return RelationPart.of(parts[RELATIONS]).config.kinds


def _report_unreachable(gold: list[Document], labels: list[str], joiners: str) -> None:
    from bioner_tf.text.tokenizer import tokenize_documents

    entities = [entity for document in gold for entity in document.entities]
    if unknown := sorted({entity.label for entity in entities} - set(labels)):
        logger.warning(
            "the model knows %s, but not %s; see --map and --labels",
            ", ".join(labels) or "other labels",
            ", ".join(unknown),
        )
    if lost := sum(len(to_sentences(d)[1]) for d in tokenize_documents(gold, joiners)):
        logger.warning(UNREACHABLE, lost, len(entities), "gold")
