"""Build the index of names and identifiers that linking uses."""

import argparse
import itertools
import os
from pathlib import Path
from typing import TYPE_CHECKING

from bioner_tf.core.errors import BionerError
from bioner_tf.core.labels import pubmed_label
from bioner_tf.core.printable import printable

if TYPE_CHECKING:
    from bioner_tf.lexicon.sources.reading import Source


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a file of MeSH, NCBI Gene, HGNC, NCBI Taxonomy, Cellosaurus, Mondo or ChEBI; or "
        "LABEL=FILE for an OBO ontology or your own table (default: download the standard "
        "vocabularies)",
    )
    parser.add_argument(
        "--standard",
        action="store_true",
        help="include the standard vocabularies beside the files that you name",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="the folder to build it in (default: your cache, where tagging finds it by itself)",
    )


def run(args: argparse.Namespace) -> None:
    from bioner_tf.lexicon.building import build_lexicon
    from bioner_tf.lexicon.folder import default_folder, version_of
    from bioner_tf.lexicon.publishers import standard_sources

    named = [_source(argument) for argument in args.files]
    standard = standard_sources() if args.standard or not named else ()
    folder = args.output or default_folder()
    counts = build_lexicon(itertools.chain(named, standard), folder)
    for label, count in counts.items():
        print(f"{count:>11,}  {printable(label)}")
    print(f"lexicon {version_of(folder)} is in {folder}")


def _source(argument: str) -> Source:
    from bioner_tf.lexicon.sources.reading import Source

    label, is_labelled, name = argument.partition("=")
    if os.path.lexists(argument) or not is_labelled:
        source = Source(Path(argument))
    elif label.strip() and name:
        # A shell does not expand the ~ of Chemical=~/drugs.csv.
        source = Source(Path(name).expanduser(), pubmed_label(label.strip()), is_own=True)
    else:
        raise BionerError("write LABEL=FILE, as in Chemical=drugs.csv", argument)
    if not source.path.is_file():
        cause = "this is a folder; name its files" if source.path.is_dir() else "no such file"
        raise BionerError(cause, source.path)
    return source
