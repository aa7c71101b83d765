"""Find the entities in text, files or folders, and with pubmed their concepts and relations."""

import argparse
import dataclasses
import itertools
import logging
import os
import sys
from collections.abc import Iterable, Iterator

from bioner_tf.cli import options
from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import output_format, read_inputs
from bioner_tf.files.finding import local_matches

logger = logging.getLogger(__name__)

_TABLES = ("csv", "tsv", "xlsx", "parquet")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="a file, a folder, or a pattern in quotes (default: standard input)",
    )
    parser.add_argument("--text", help="tag this text instead")
    options.add_model_option(parser)
    options.add_chain_options(parser)
    options.add_labels_option(parser)
    options.add_min_score_option(parser)
    options.add_format_option(parser)
    options.add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.text is not None:
        if args.inputs:
            raise BionerError("give --text or input files, not both; put the text in quotes")
        documents = iter([Document("1", args.text)])
    elif args.inputs or not sys.stdin.isatty():
        args.inputs = args.inputs or ["-"]
        if _looks_like_text(args.inputs[0]):
            raise BionerError(
                "no such file; to tag this text, put --text before it", args.inputs[0]
            )
        documents = read_inputs(args.inputs, options.read_options(args))
    else:
        raise BionerError('nothing to tag; name a file, or give --text "..."')
    options.write_output(_tagged(documents, args), args)


def _looks_like_text(name: str) -> bool:
    return " " in name and not os.path.lexists(name) and not local_matches(name)


def _tagged(documents: Iterator[Document], args: argparse.Namespace) -> Iterator[Document]:
    # A mistake in the input or output shows before TensorFlow's slow start.
    first = list(itertools.islice(documents, 1))
    tagger = options.load_tagger(args)
    tagged = tagger.tag(itertools.chain(first, documents), args.min_score, labels=args.labels)
    if output_format(args.output, args.to) in _TABLES:
        tagged = _for_a_table(tagged)
    yield from _counted(tagged) if args.output else tagged


def _for_a_table(documents: Iterable[Document]) -> Iterator[Document]:
    """A table's writer would warn of the abbreviations, which have already shaped the entities."""
    is_said = False
    for document in documents:
        annotated = tuple(each for each in document.relations if each.score is None)
        if len(annotated) < len(document.relations) and not is_said:
            is_said = True
            logger.warning(
                "this table has no relations; for those, write .jsonl and run `bioner summarize`, "
                "or save their time with --skip relate"
            )
        yield dataclasses.replace(document, abbreviations=(), relations=annotated)


def _counted(documents: Iterable[Document]) -> Iterator[Document]:
    from bioner_tf.core.progress import progress_bars

    with progress_bars() as bars:
        task = bars.add_task("tagging", total=None)
        for count, document in enumerate(documents, 1):
            bars.update(task, description=f"{count:,} documents tagged")
            yield document
