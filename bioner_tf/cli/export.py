"""Write a model as a SavedModel, for TensorFlow Serving, GPUs and TPUs."""

import argparse
from pathlib import Path

from bioner_tf.cli import options
from bioner_tf.core.runtime import start_tensorflow


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_model_option(parser)
    parser.add_argument(
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="gets a new numbered folder; earlier versions stay",
    )


def run(args: argparse.Namespace) -> None:
    start_tensorflow()
    from bioner_tf.export.writing import export_model
    from bioner_tf.model.folder import load_model

    print(export_model(load_model(args.model), args.output))
