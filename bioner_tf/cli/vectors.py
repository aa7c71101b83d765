"""Train GloVe word vectors on your own text."""

import argparse
import dataclasses
import importlib.util
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_tf.cli import options
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data import formats
from bioner_tf.data.examples import to_sentences
from bioner_tf.vectors.glove.config import GloveConfig

_SETTINGS = {
    "dimensions": "the length of a vector",
    "min_count": "leave out words that occur less often",
    "window": "how many words on each side are a word's context",
    "iterations": "passes over the co-occurrence counts",
    "x_max": "the count from which a pair has full weight",
    "seed": "of the initial values and the order of pairs",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or - for standard input"
    )
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="the GloVe text file to write; .gz compresses it",
    )
    options.add_format_option(parser)
    for name, default in dataclasses.asdict(GloveConfig()).items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=type(default),
            default=default,
            metavar="N",
            help=f"{_SETTINGS[name]} (default: {default:g})",
        )


def run(args: argparse.Namespace) -> None:
    config = GloveConfig(**{name: getattr(args, name) for name in _SETTINGS})
    inputs = formats.input_files(args.inputs, args.format)
    if args.output.suffix.lower() == ".zip" or args.output.is_dir():
        raise BionerError("name a text file, such as vectors.txt or vectors.txt.gz", args.output)
    formats.refuse_own_input(args.output, inputs)
    if importlib.util.find_spec("numba") is None:
        raise BionerError('vectors need an extra; in the checkout, run: pip install ".[vectors]"')
    from bioner_tf.vectors.glove.trainer import train_glove
    from bioner_tf.vectors.tables import format_values, write_vectors

    # Lazy, so that an output that cannot be written is found before the training, not after it.
    def rows() -> Iterator[tuple[str, bytes]]:
        documents = formats.read_inputs(inputs, options.read_options(args))
        words, table = train_glove(_lines(documents), config)
        yield from zip(words, map(format_values, table), strict=True)

    write_vectors(args.output, rows())


def _lines(documents: Iterable[Document]) -> Iterator[list[str]]:
    """Each sentence's tokens, spelled as the tagger will look them up."""
    from bioner_tf.text.folding import fold

    for document in options.tokenised(documents):
        for sentence in to_sentences(document)[0]:
            yield [fold(token) for token in sentence.tokens]
