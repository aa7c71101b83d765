"""Options that several commands share, and what they do."""

import argparse
import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.core.stage_names import STAGES, in_order
from bioner_tf.data import formats
from bioner_tf.data.formats.common.streams import find_encoding

if TYPE_CHECKING:
    from bioner_tf import Tagger


def add_format_option(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--format` and the other options about the input. See `read_options`."""
    _add_format_choice(
        parser, "--format", formats.READABLE, "of the input (default: by its name and content)"
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="of text input, such as cp1252 (default: UTF-8, or UTF-16 with a byte-order mark)",
    )
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        help="the column or field that holds the text (default: text, or the abstract)",
    )
    parser.add_argument(
        "--id-column",
        metavar="NAME",
        help="the column or field that names each document (default: id, or the PMID)",
    )


def read_options(args: argparse.Namespace) -> formats.ReadOptions:
    """The options about the input in `args`, to pass to any reader as its `format`."""
    if args.encoding:
        find_encoding(args.encoding)  # A mistyped name is refused once, before any work.
    return formats.ReadOptions(args.format, args.encoding, args.text_column, args.id_column)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--to` and `--output`, which `write_output` follows."""
    _add_format_choice(
        parser,
        "--to",
        formats.WRITABLE,
        "of the output (default: by the suffix of --output; terminal on a terminal; else jsonl)",
    )
    parser.add_argument(
        "--output",
        metavar="PATH",
        help="the file to write, or the folder for brat (default: standard output)",
    )


def add_model_option(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--model`."""
    parser.add_argument(
        "--model",
        metavar="MODEL",
        help="a folder from `bioner train`, or a bundled model's name: jnlpba or pubmed "
        "(default: jnlpba)",
    )


def add_chain_options(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--skip` and `--lexicon`, which `load_tagger` follows."""

    def stages(text: str) -> tuple[str, ...]:
        try:
            return in_order(text)
        except BionerError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    parser.add_argument(
        "--skip",
        type=stages,
        action="extend",
        default=[],
        metavar="STAGE,...",
        help=f"leave out these of the model's stages: {', '.join(STAGES)} (default: run all)",
    )
    parser.add_argument(
        "--lexicon",
        metavar="DIR",
        help="link entities with this folder from `bioner lexicon` (default: a model that links "
        "takes the one in your cache, if there is one)",
    )


def load_tagger(args: argparse.Namespace) -> Tagger:
    """Start TensorFlow, and open `args.model` with the stages that `args` ask for."""
    from bioner_tf import Tagger

    return Tagger.load(args.model, skip=args.skip, lexicon=args.lexicon)


def add_labels_option(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--labels`, the filter of predictions."""
    parser.add_argument(
        "--labels",
        action="append",
        metavar="LABEL,...",
        help="keep only entities of these types, and the relations between them (default: all)",
    )


def add_min_score_option(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--min-score`."""

    def probability(text: str) -> float:
        if not 0 <= float(text) <= 1:
            raise argparse.ArgumentTypeError(f"{text} is not a probability from 0 to 1")
        return float(text)

    parser.add_argument(
        "--min-score",
        type=probability,
        default=0.0,
        metavar="P",
        help="leave out predictions that are less probable (default: keep all)",
    )


def write_output(documents: Iterable[Document], args: argparse.Namespace) -> None:
    """Write `documents` as `--to` and `--output` say, and never over one of `args.inputs`."""
    format = formats.output_format(args.output, args.to)
    if formats.needs_tokens(format):
        documents = tokenised(documents)
    formats.write_documents(documents, args.output, format, args.inputs)


def tokenised(documents: Iterable[Document]) -> Iterator[Document]:
    """The `documents` with their sentences. TensorFlow is loaded only once one lacks them."""
    documents = iter(documents)
    for document in documents:
        if document.sentences is None:
            start_tensorflow()
            from bioner_tf.text.tokenizer import tokenize_documents

            yield from tokenize_documents(itertools.chain([document], documents))
        else:
            yield document


def _add_format_choice(
    parser: argparse.ArgumentParser, flag: str, choices: tuple[str, ...], purpose: str
) -> None:
    parser.add_argument(
        flag,
        type=lambda name: name.lower().replace("_", "-"),
        choices=choices,
        metavar="FORMAT",
        help=f"the format {purpose}: {', '.join(choices)}",
    )
