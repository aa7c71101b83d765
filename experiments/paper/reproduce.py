"""Table 2's runs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from bioner_tf.core.config import VARIANTS
from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import write_text
from bioner_tf.files.stored import file_sha256
from experiments.harness import results
from experiments.paper import queue
from experiments.paper.report.rows import TABLE_2
from experiments.paper.report.table2 import draw_table

logger = logging.getLogger("bioner_tf.reproduce")


def reproduce(options: queue.Options, variants: Sequence[str], vectors: str | None) -> None:
    """Finish the runs, and print and write their table.

    Args:
        options: how many runs, how long, and where.
        variants: the rows to run.
        vectors: a vector file, or None for Stanford's.
    """
    if unknown := set(variants) - set(VARIANTS):
        raise BionerError(f"no variant is named {min(unknown)}; choose from {', '.join(VARIANTS)}")
    source, path = "glove", None
    if vectors:
        if not (path := Path(vectors)).is_file():
            message = "no such file; name a vector file, or give `make` VECTORS=stand-in"
            raise BionerError(message, path)
        source = f"{path.name.split('.')[0]}-{file_sha256(vectors)[:8]}"
    plan = [run for run in options.plan(TABLE_2, source, path) if run.variant in variants]
    queue.finish(plan)

    table = draw_table([results.read_result(run.result) for run in plan])
    print(table, end="")
    write_text(page := options.folder(source) / "table2.md", table)
    logger.info("wrote %s", page)
