"""Train a model on annotated corpora, or go on with an interrupted run."""

import argparse

from bioner_tf.cli import options
from bioner_tf.cli.score_options import parse_renames, renames
from bioner_tf.core.config import RECIPES, VARIANTS, TrainConfig
from bioner_tf.core.corpus import Corpus
from bioner_tf.core.stage_names import STAGES
from bioner_tf.data.formats import read_annotated
from bioner_tf.training.devices import STRATEGIES
from bioner_tf.training.run import train


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--train",
        action="append",
        default=[],
        metavar="FILE",
        help="an annotated file or folder; repeat it for corpora that mark different types",
    )
    add(
        "--soft",
        action="append",
        default=[],
        metavar="FILE",
        help="as --train, for a teacher's output, whose scores are learnt as probabilities",
    )
    add("--output", required=True, metavar="DIR", help="the model's folder")
    add("--dev", metavar="FILE", help="for validation (default: the recipe splits --train)")
    add(
        "--vectors",
        metavar="FILE",
        help="GloVe or word2vec vectors, also in .gz or .zip (default: the bundled model's)",
    )
    add("--frozen-vectors", action="store_true", help="do not train them, as `paper` would")
    add("--recipe", choices=RECIPES, default=RECIPES[0], help="default: %(default)s")
    add("--variant", choices=VARIANTS, metavar="NAME", help=f"{', '.join(VARIANTS)} (default)")
    add(
        "--epochs",
        type=int,
        default=TrainConfig.epochs,
        metavar="N",
        help="at most this many (default: %(default)s)",
    )
    add("--seed", type=int, default=TrainConfig.seed, metavar="N", help="default: %(default)s")
    add(
        "--from",
        dest="parent",
        metavar="MODEL",
        help="fine-tune this model: a folder, or a bundled model's name, such as jnlpba",
    )
    add(
        "--map",
        type=parse_renames,
        action="extend",
        default=[],
        metavar="OLD=NEW,...",
        help="rename labels, such as protein=Gene (default: where the corpora or the --from model "
        "have different names for one of pubmed's types, give it one name)",
    )
    add(
        "--stages",
        metavar="STAGE,...",
        help=f"what the model runs after the entities, of {', '.join(STAGES)} (default: those of "
        "the --from model, and relate if the corpora have relations)",
    )
    add("--strategy", choices=STRATEGIES, help="train on all local GPUs, or on a TPU")
    options.add_format_option(parser)
    parser.set_defaults(refuse=parser.error)


def run(args: argparse.Namespace) -> None:
    if not args.train + args.soft:
        args.refuse("the following arguments are required: --train")
    format = options.read_options(args)
    taught = [Corpus(read_annotated(path, format), soft=True) for path in args.soft]
    names = ("dev", "vectors", "frozen_vectors", "recipe", "variant", "epochs", "seed", "parent")
    chosen = {name: getattr(args, name) for name in (*names, "strategy", "stages")}
    done = train(
        [*args.train, *taught], args.output, format=format, renames=renames(args), **chosen
    )
    source = f"{done.vectors}, covering {done.coverage:.0%} of the tokens"
    related = "" if done.relation_f1 is None else f"; related pairs F1 {100 * done.relation_f1:.2f}"
    print(
        f"{done.folder}: validation F1 {100 * done.validation_f1:.2f} at epoch {done.best_epoch} "
        f"of {done.epochs}{related}; word vectors: {source if done.vectors else 'learned'}"
    )
