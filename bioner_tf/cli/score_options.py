"""The options that `bioner evaluate` and `bioner score` share, and what they do."""

import argparse
import json

from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.evaluation import Evaluation


def add_score_options(parser: argparse.ArgumentParser) -> None:
    """Give `parser` `--map`, `--labels` and `--json`."""
    parser.add_argument(
        "--map",
        type=parse_renames,
        action="extend",
        default=[],
        metavar="OLD=NEW,...",
        help="rename labels on both sides, such as protein=Gene,DNA=Gene (default: only give "
        "BioRED's and other common corpora's labels the names that pubmed uses)",
    )
    parser.add_argument(
        "--labels",
        type=_names,
        action="extend",
        default=[],
        metavar="LABEL,...",
        help="count only these labels (default: all, except those that BC5CDR, NCBI-disease or "
        "DrugProt does not mark)",
    )
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")


def print_scores(scores: Evaluation, args: argparse.Namespace) -> None:
    """Print `scores` as tables, or as JSON if `args.json` is set."""
    print(json.dumps(scores.as_json(), indent=1) if args.json else printable(scores.table()))


def _names(text: str) -> list[str]:
    if not (names := [name for each in text.split(",") if (name := each.strip())]):
        raise argparse.ArgumentTypeError("name at least one label")
    return names


def parse_renames(text: str) -> list[tuple[str, str]]:
    """The old and new names in the `text` of a `--map`."""
    pairs = [(old.strip(), new.strip()) for old, _, new in (e.partition("=") for e in _names(text))]
    if not all(map(all, pairs)):
        raise argparse.ArgumentTypeError(f"write {text!r:.80} as OLD=NEW, such as protein=Gene")
    return pairs


def renames(args: argparse.Namespace) -> dict[str, str]:
    """Each label's new name, from all the `--map` options in `args`."""
    chosen: dict[str, str] = {}
    for old, new in args.map:
        if chosen.setdefault(old, new) != new:
            raise BionerError(f"--map gives {old!r:.80} two new names; keep one")
    return chosen
