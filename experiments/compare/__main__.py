"""Run the comparisons with TensorFlow 1.14 and tensorflow-addons; fail if one does not hold.

Each stage keeps its result under runs/compare/. Once all three are there and hold, they replace
the committed results and docs/comparison.md.
"""

import functools
import shutil
from pathlib import Path
from typing import NamedTuple

from absl import flags

from bioner_tf.core.config import FULL_MODEL, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import start_tensorflow
from bioner_tf.files.output import atomic_path, write_text
from bioner_tf.vectors.tables import WordVectors
from experiments import results, script
from experiments.compare import report
from experiments.compare.checks import Check
from experiments.peers import options, prepare
from experiments.peers.machine import hardware
from experiments.tf1 import driver, epochs

FLAGS = flags.FLAGS
WORK_FOLDER = results.ROOT / "runs/compare"


class Inputs(NamedTuple):
    splits: prepare.Splits
    vectors: WordVectors
    folder: Path


@functools.cache
def _inputs() -> Inputs:
    splits = prepare.jnlpba_splits()
    vectors = prepare.corpus_vectors(FLAGS.vectors, splits)
    folder = prepare.write_job(driver.JOBS_FOLDER, FULL_MODEL, TrainConfig(), splits, vectors)
    return Inputs(splits, vectors, folder)


def _crf() -> results.Result:
    from experiments.compare import crf

    return crf.compare()


def _learning() -> results.Result:
    from experiments.compare import learning

    splits, vectors, folder = _inputs()
    ours = learning.our_curve(splits, TrainConfig(), vectors, folder)
    return {"vectors": vectors.name, **learning.compare(ours, learning.their_curve(folder))}


def _function() -> results.Result:
    from experiments.compare import function

    _, vectors, folder = _inputs()
    driver.train_until(folder, 1)
    epoch = epochs.finished_epochs(folder)
    return {"vectors": vectors.name, **function.compare(folder, epoch, FLAGS.sentences)}


# The quickest first, and `function` after the stage that trains its weights.
STAGES = {"crf": _crf, "learning": _learning, "function": _function}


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


def main() -> None:
    origin = {"commit": results.current_commit(), "hardware": hardware()}
    start_tensorflow()
    failed = []
    for stage in ["function"] if FLAGS.sentences else filter(FLAGS.stages.__contains__, STAGES):
        result = origin | STAGES[stage]()
        print(report.SECTIONS[stage](result), end="\n\n", flush=True)
        failed += [f"{stage}: {check.title}" for check in result["checks"] if not check.holds]
        if FLAGS.sentences is None:
            results.write_result(WORK_FOLDER / f"{stage}.json", result)
    if failed:
        raise BionerError(f"these differences exceed their bounds: {'; '.join(failed)}")
    if FLAGS.sentences is None:
        _publish()


if __name__ == "__main__":
    options.define_vectors()
    options.define_choices("stages", list(STAGES))
    flags.DEFINE_integer(
        "sentences",
        None,
        "Try only `function`, on so many test sentences; keep nothing.",
        lower_bound=1,
    )
    script.run(main)
