"""The Beam pipeline and its options."""

import argparse
import collections
import difflib
import logging
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, StandardOptions

from bioner_tf.bulk.task import Group, Work
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import usable_cores

# Beam's own default, DirectRunner, first tries to download Prism.
LOCAL_RUNNER = "FnApiRunner"
_OWN_OPTIONS = (
    "--output",
    "--model",
    "--skip",
    "--lexicon",
    "--labels",
    "--min-score",
    "--format",
    "--encoding",
    "--text-column",
    "--id-column",
)

logger = logging.getLogger(__name__)


def use_options(flags: Sequence[str]) -> int | None:
    """Check Beam's options, and give them to its file systems.

    Args:
        flags: the command's arguments that bioner itself does not know.

    Returns:
        How many local workers to start, or None where the options leave that to Beam.
    """
    # Half as many workers as cores fill them all, since each tags on several threads.
    options = PipelineOptions([f"--direct_num_workers={usable_cores() // 2 + 1}", *flags])
    unknown: list[str] = []

    def set_aside_unknown(parser: argparse.ArgumentParser) -> None:
        parser.usage = argparse.SUPPRESS  # It would put 150 lines before a one-line error.
        unknown.extend(parser.parse_known_args(flags)[1])

    values = options.get_all_options(
        add_extra_args_fn=set_aside_unknown, retain_unknown_options=True
    )
    for flag in unknown:
        if meant := difflib.get_close_matches(flag.partition("=")[0], _OWN_OPTIONS, 1, 0.8):
            raise BionerError(f"neither bioner nor Beam knows {flag!r}; did you mean {meant[0]}?")
        # A cluster's job server has options that only it knows.
        if not (values["runner"] and flag.startswith("--")):
            raise BionerError(
                f"neither bioner nor Beam knows {flag!r}; "
                "name the inputs together, and Beam's options after them as --name=value"
            )
        logger.warning("neither bioner nor Beam knows %r; it goes to the runner", flag)
    given = collections.Counter(flag.partition("=")[0] for flag in flags if flag.startswith("--"))
    for flag, count in given.items():
        if count > 1 and isinstance(values.get(flag[2:]), str | int | float):  # Lists may repeat.
            raise BionerError(f"{flag} is given twice; give it once")
    if values["direct_num_workers"] < 0:
        raise BionerError("--direct_num_workers cannot be negative")
    FileSystems.set_options(options)
    if values["runner"] or values["direct_running_mode"] != "in_memory":
        return None
    return values["direct_num_workers"] or usable_cores()


def run_pipeline(work: Work, groups: Sequence[Group], flags: Sequence[str]) -> None:
    """Run the pipeline to its end, and turn any runner's failure into one line.

    Args:
        work: what to do with each group.
        groups: the pipeline's elements.
        flags: Beam's options.
    """
    options = PipelineOptions(flags)
    standard = options.view_as(StandardOptions)
    standard.runner = standard.runner or LOCAL_RUNNER
    if standard.runner == LOCAL_RUNNER:  # It logs a traceback for each fault that it raises.
        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    try:
        with beam.Pipeline(options=options) as pipeline:
            # Whole files are dealt out: gzip cannot be split, and no text needs a shuffle.
            _ = pipeline | "Files" >> beam.Create(groups) | beam.Map(work)
    except BionerError as error:
        raise BionerError(str(error).partition(" [while running ")[0]) from None
    except Exception as error:  # Each runner has its own kinds, such as DataflowRuntimeException.
        # A distant worker's fault arrives as the text of its traceback.
        lines = str(error).strip().splitlines() or [repr(error)]
        cause = lines[-1] if "Traceback" in str(error) else " ".join(lines)
        raise BionerError(
            f"the pipeline failed: {cause}; mend that, and run again to resume"
        ) from None
