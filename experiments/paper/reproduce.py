"""Run Table 2's variants and seeds, one run a core, and draw the table. Run again, it resumes."""

import dataclasses
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pooch
from absl import flags

from bioner_tf.core.config import VARIANTS, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import usable_cores
from bioner_tf.files.output import write_text
from experiments.datasets import downloads, jnlpba
from experiments.harness import results
from experiments.paper.report.rows import TABLE_2
from experiments.paper.report.table2 import draw_table

logger = logging.getLogger("bioner_tf.reproduce")

FLAGS = flags.FLAGS

# For the estimate alone: an epoch on one core of a recent server, and a usual run's length.
_EPOCH_MINUTES = 1.25
_USUAL_EPOCHS = 30
_RUN_BYTES = 2 * 2**30


@dataclasses.dataclass(frozen=True)
class Run:
    variant: str
    seed: int
    epochs: int
    vectors: Path | None  # None stands for Stanford's
    folder: Path

    @property
    def result(self) -> Path:
        return self.folder / f"{self.variant}-{self.seed}.json"

    @property
    def log(self) -> Path:
        return self.result.with_suffix(".log")


def define_flags(runs: int, output: str) -> None:
    """The flags of every script that queues runs."""
    flags.DEFINE_integer("runs", runs, "Seeds for each row, counted from 1.", lower_bound=1)
    flags.DEFINE_integer("epochs", TrainConfig.epochs, "The most a run takes.", lower_bound=1)
    flags.DEFINE_string("output", output, "Gets a folder for each choice of vectors and epochs.")
    flags.DEFINE_bool("missing", False, "Take committed runs as done.")


def main() -> None:
    if unknown := set(FLAGS.variants) - set(VARIANTS):
        raise BionerError(f"no variant is named {min(unknown)}; choose from {', '.join(VARIANTS)}")
    source, vectors = "glove", None
    if FLAGS.vectors:
        vectors = Path(FLAGS.vectors)
        if not vectors.is_file():
            raise BionerError(
                "no such file; name a vector file, or give `make` VECTORS=stand-in", FLAGS.vectors
            )
        # By content, so that other vectors never meet these results.
        source = f"{vectors.name.split('.')[0]}-{pooch.file_hash(FLAGS.vectors)[:8]}"
    folder = Path(FLAGS.output, f"{source}-{FLAGS.epochs}-epochs")
    plan = [
        Run(variant, seed, FLAGS.epochs, vectors, folder)
        for seed in range(1, FLAGS.runs + 1)
        for variant in dict.fromkeys(FLAGS.variants)
    ]
    if FLAGS.missing:
        plan = prefer_committed(plan, TABLE_2)
    finish(plan)

    table = draw_table([results.read_result(run.result) for run in plan])
    print(table, end="")
    write_text(folder / "table2.md", table)
    logger.info("wrote %s", folder / "table2.md")


def prefer_committed(plan: list[Run], experiment: str) -> list[Run]:
    """The plan, with each run that is committed pointing at that result."""
    committed = (dataclasses.replace(run, folder=results.COMMITTED / experiment) for run in plan)
    return [
        done if done.result.exists() else run for run, done in zip(plan, committed, strict=True)
    ]


def finish(plan: list[Run]) -> None:
    """Start or resume each run that has no result file, and wait for them all."""
    if not (waiting := [run for run in plan if not run.result.exists()]):
        return
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    workers = max(1, min(usable_cores(), len(waiting), memory // _RUN_BYTES))
    epochs = min(max(run.epochs for run in waiting), _USUAL_EPOCHS)
    minutes = -(-len(waiting) // workers) * epochs * _EPOCH_MINUTES
    folders = " and ".join(dict.fromkeys(str(run.folder) for run in waiting))
    logger.info(
        "%d of %d runs to go, %d at a time: expect about %d h %02d min. Logs are in %s",
        *(len(waiting), len(plan), workers, *divmod(round(minutes), 60), folders),
    )
    # Fetch once, and fail once, before any run starts.
    jnlpba.train_file(), jnlpba.test_file()
    if any(VARIANTS[run.variant].pretrained_words and not run.vectors for run in waiting):
        downloads.glove_file()
    _run_all(waiting, workers)


def _run_all(waiting: list[Run], workers: int) -> None:
    running: dict[Path, subprocess.Popen[bytes]] = {}
    # A plain kill must end the runs too, or they would keep their folders locked.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                run = waiting.pop(0)
                running[run.log] = _start(run, usable_cores() // workers)
            time.sleep(1)
            for log, process in list(running.items()):
                if process.poll() is None:
                    continue
                del running[log]
                if process.returncode:
                    last = "".join(log.read_text(errors="replace").splitlines()[-1:])
                    raise BionerError(
                        f"the run ended with status {process.returncode}: {last}", log
                    )
                logger.info("finished %s", log.with_suffix(""))
    finally:
        for process in running.values():
            process.terminate()
            process.wait()


def _start(run: Run, cores: int) -> subprocess.Popen[bytes]:
    command = [
        *(sys.executable, "-m", "experiments.train"),
        f"--flagfile={results.ROOT}/experiments/flags/{run.variant}.flags",
        *(f"--seed={run.seed}", f"--epochs={run.epochs}", f"--output={run.folder}"),
        *([f"--vectors={run.vectors}"] if run.vectors else []),
    ]
    # One thread an op, whatever the machine, keeps the sums in one order and so the results alike.
    settings = {"TF_NUM_INTEROP_THREADS": str(cores), "TF_NUM_INTRAOP_THREADS": "1"}
    settings["CUDA_VISIBLE_DEVICES"] = ""  # The first run would take all of a GPU's memory.
    run.folder.mkdir(parents=True, exist_ok=True)
    with run.log.open("ab") as output:
        return subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | settings)
