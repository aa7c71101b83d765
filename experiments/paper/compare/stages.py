"""The three comparisons, and the publishing of their results."""

import functools
import shutil
from pathlib import Path

from bioner_tf.core.config import FULL_MODEL, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.files.output import atomic_path, write_text
from experiments.harness import results
from experiments.paper.compare import report
from experiments.paper.compare.checks import Check
from experiments.paper.tf1 import driver, epochs
from experiments.peers import prepare
from experiments.peers.machine import hardware

WORK_FOLDER = results.ROOT / "runs/compare"
# The quickest first, and `function` after the stage that trains its weights.
STAGES = ("crf", "learning", "function")


@functools.cache
def _job(path: str | None) -> tuple[Path, results.Result]:
    """The folder of the full model's job, and what a result says of its word table."""
    splits = prepare.jnlpba_splits()
    vectors = prepare.corpus_vectors(path, splits)
    folder = prepare.write_job(driver.JOBS_FOLDER, FULL_MODEL, TrainConfig(), splits, vectors)
    return folder, {"vectors": vectors.name, "trained_table": True}


def _run(stage: str, vectors: str | None, sentences: int | None) -> results.Result:
    from experiments.paper.compare import crf, function, learning

    if stage == "crf":
        return crf.compare()
    folder, table = _job(vectors)
    if stage == "learning":
        return table | learning.compare(learning.our_curve(folder), learning.their_curve(folder))
    driver.train_until(folder, 1)
    return table | function.compare(folder, epochs.finished_epochs(folder), sentences)


def _publish() -> None:
    paths = {stage: WORK_FOLDER / f"{stage}.json" for stage in STAGES}
    if not all(path.exists() for path in paths.values()):
        return
    finished = {stage: results.read_result(path) for stage, path in paths.items()}
    if not all(Check(*check).holds for result in finished.values() for check in result["checks"]):
        return
    for path in paths.values():
        with atomic_path(report.RESULTS_FOLDER / path.name) as draft:
            shutil.copyfile(path, draft)
    report.plot(finished["learning"], report.PLOT_FILE)
    write_text(report.REPORT_FILE, report.render(finished))


def compare(vectors: str | None, stages: list[str], sentences: int | None) -> None:
    """The arguments are the flags of `experiments.compare`."""
    origin = {"commit": results.current_commit(), "hardware": hardware()}
    start_tensorflow()
    failed = []
    for stage in ["function"] if sentences else filter(stages.__contains__, STAGES):
        result = origin | _run(stage, vectors, sentences)
        print(report.SECTIONS[stage](result), end="\n\n", flush=True)
        failed += [f"{stage}: {check.title}" for check in result["checks"] if not check.holds]
        if sentences is None:
            results.write_result(WORK_FOLDER / f"{stage}.json", result)
    if failed:
        raise BionerError(f"these differences exceed their bounds: {'; '.join(failed)}")
    if sentences is None:
        _publish()
