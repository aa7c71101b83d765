"""Tag many files on all cores or on a cluster, and resume where a run was stopped."""

import argparse
import importlib.util
from typing import Any

from bioner_tf.cli import options
from bioner_tf.core.errors import BionerError
from bioner_tf.stages.selection import chosen_labels


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder, or a pattern in quotes"
    )
    parser.add_argument(
        "--output", required=True, metavar="DIR", help="the folder for a JSONL file per input"
    )
    options.add_model_option(parser)
    options.add_chain_options(parser)
    options.add_labels_option(parser)
    options.add_min_score_option(parser)
    options.add_format_option(parser)
    parser.epilog = (
        "Any other option, after the inputs, goes to Apache Beam: "
        "for example --direct_num_workers=4 or --runner=FlinkRunner."
    )
    _keep_unknown_options(parser)


def run(args: argparse.Namespace) -> None:
    if importlib.util.find_spec("apache_beam") is None:
        raise BionerError('bulk needs an extra; in the checkout, run: pip install ".[bulk]"')
    from bioner_tf.bulk.folder import ERRORS
    from bioner_tf.bulk.job import run_job
    from bioner_tf.bulk.model import StoredModel
    from bioner_tf.bulk.pipeline import use_options
    from bioner_tf.bulk.task import Settings

    workers = use_options(args.beam_flags)  # First, since they may give access to a model's URL.
    model = StoredModel.find(args.model, args.skip, args.lexicon)
    labels = chosen_labels(args.labels, model.labels)
    settings = Settings(model, options.read_options(args), args.min_score, labels)
    counts = run_job(args.inputs, args.output, settings, args.beam_flags, workers)
    print(
        f"files: {counts.files:,} ({counts.skipped:,} finished earlier)\n"
        f"records: {counts.tagged + counts.refused:,} read = "
        f"{counts.tagged:,} tagged + {counts.refused:,} refused"
    )
    if counts.refused:
        raise BionerError(f"{counts.refused:,} refused; see {args.output.rstrip('/')}/{ERRORS}")


def _keep_unknown_options(parser: argparse.ArgumentParser) -> None:
    """argparse cannot let one subcommand alone take options that it does not know."""
    parse = parser.parse_known_args

    def parse_all(*arguments: Any) -> tuple[argparse.Namespace, list[str]]:
        args, unknown = parse(*arguments)
        # Beam has `--labels` too, for a Dataflow job's: `team=ner`, or a JSON object.
        beams = [each for each in args.labels or () if "=" in each or each.startswith("{")]
        args.labels = [each for each in args.labels or () if each not in beams] or None
        args.beam_flags = [*unknown, *(f"--labels={each}" for each in beams)]
        return args, []

    parser.parse_known_args = parse_all  # type: ignore[assignment, method-assign]
