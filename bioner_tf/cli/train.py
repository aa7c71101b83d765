"""Train a model on an annotated corpus, or go on with an interrupted run."""

import argparse
import dataclasses
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from bioner_tf.cli import options
from bioner_tf.core.config import FULL_MODEL, RECIPES, VARIANTS, TrainConfig, recipe
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.data.formats import read_annotated
from bioner_tf.files.stored import model_folder
from bioner_tf.training.devices import STRATEGIES, make_strategy

if TYPE_CHECKING:
    from bioner_tf.model.folder import Model
    from bioner_tf.training.corpus import Corpus
    from bioner_tf.vectors.tables import WordVectors

logger = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--train", required=True, metavar="FILE", help="an annotated file or folder")
    add("--output", required=True, type=Path, metavar="DIR", help="the model's folder")
    add("--dev", metavar="FILE", help="for validation (default: the recipe splits --train)")
    add(
        "--vectors",
        type=Path,
        metavar="FILE",
        help="GloVe or word2vec vectors, also in .gz or .zip (default: the bundled model's)",
    )
    add("--recipe", choices=RECIPES, default=RECIPES[0], help="default: %(default)s")
    add("--variant", choices=VARIANTS, metavar="NAME", help=f"{', '.join(VARIANTS)} (default)")
    add(
        "--epochs", type=int, metavar="N", help=f"at most this many (default: {TrainConfig.epochs})"
    )
    add("--seed", type=int, metavar="N", help=f"default: {TrainConfig.seed}")
    add(
        "--from",
        dest="parent",
        type=model_folder,
        metavar="MODEL",
        help="fine-tune this model folder, or `bundled`",
    )
    add("--strategy", choices=STRATEGIES, help="train on all local GPUs, or on a TPU")
    options.add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    if args.parent and args.variant:
        raise BionerError("--from keeps that model's shape; leave out --variant")
    if args.parent and args.parent.resolve() == args.output.resolve():
        raise BionerError("fine-tuning writes a new model; name another --output", args.output)
    shape, config = recipe(args.recipe, args.variant or FULL_MODEL)
    chosen = {name: getattr(args, name) for name in ("epochs", "seed")}
    config = dataclasses.replace(config, **{k: v for k, v in chosen.items() if v is not None})
    documents = read_annotated(args.train, args.format)
    held_out = read_annotated(args.dev, args.format) if args.dev else None

    start_tensorflow()
    strategy = make_strategy(args.strategy)
    from bioner_tf.model.folder import load_model
    from bioner_tf.training.corpus import prepare_corpus
    from bioner_tf.training.job import Job, coverage
    from bioner_tf.training.loop import train

    parent = None
    if args.parent:
        parent = load_model(args.parent)
        shape = parent.network.config
    if args.vectors and not shape.pretrained_words:
        raise BionerError("this variant learns its own word table; leave out --vectors")
    if shape.pretrained_words and not (args.vectors or parent):
        config = dataclasses.replace(config, adapts_case=True)  # as the bundled vectors need
    corpus = prepare_corpus(documents, held_out, config, shape.splits_tokens)
    vectors = _vectors(args.vectors, parent, corpus, config) if shape.pretrained_words else None
    model = train(Job(corpus, shape, config, vectors, parent=parent), args.output, strategy)

    epochs, best = model.provenance["epochs"], model.provenance["best_epoch"]
    f1, source = epochs[best - 1]["validation_f1"], "learned"
    if vectors:
        source = f"{vectors.name}, covering {coverage(model, corpus):.0%} of the tokens"
    print(
        f"{args.output}: validation F1 {100 * f1:.2f} at epoch {best} of {len(epochs)}; "
        f"word vectors: {source}"
    )
    if not f1:
        logger.warning("the model finds no validation entity; train anew, longer or on more text")


def _vectors(
    path: Path | None, parent: Model | None, corpus: Corpus, config: TrainConfig
) -> WordVectors:
    from bioner_tf.model.folder import load_model
    from bioner_tf.training.job import corpus_vectors, vectors_of

    if path is None:
        return vectors_of(parent or load_model())
    if parent and parent.vocabulary.lower_case:  # The new words are looked up as its own are.
        config = dataclasses.replace(config, adapts_case=True)
    vectors = corpus_vectors(path, corpus, config)
    if parent and (known := vectors_of(parent)).sha256 != vectors.sha256:
        raise BionerError(
            f"the --from model was trained on other vectors, {known.name}; leave out --vectors",
            path,
        )
    return vectors
