"""Summarise tagged documents: their concepts, how these are related, and the evidence."""

import argparse

from bioner_tf.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a tagged file, a folder such as a bulk job's, a pattern, or - for standard input",
    )
    parser.add_argument(
        "--output",
        action="append",
        required=True,
        metavar="FILE",
        help="a report (.html), a workbook (.xlsx), a table (.csv) or a network for Cytoscape "
        "(.graphml); give it again for each further file",
    )
    parser.add_argument(
        "--table",
        type=str.lower,
        metavar="NAME",
        help="the one that a .csv file holds: concepts, relations, co-occurrences, evidence or "
        "years (default: the first three together)",
    )
    options.add_min_score_option(parser)
    options.add_format_option(parser)


def run(args: argparse.Namespace) -> None:
    from bioner_tf.reports import summarize

    format = options.read_options(args)
    summarize(args.inputs, args.output, min_score=args.min_score, table=args.table, format=format)
