"""Training runs, one a core. Run again, the queue skips finished ones and resumes the others."""

import dataclasses
import hashlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from absl import flags

from bioner_tf.core.config import VARIANTS, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import usable_cores
from bioner_tf.files.stored import file_sha256
from experiments.datasets import downloads, jnlpba
from experiments.harness import results
from experiments.paper.report.rows import PLAN, settings

logger = logging.getLogger("bioner_tf.reproduce")

# In a folder of runs: the names of the files that their vectors were trained on, one a line.
TEXT_FILE = "text.txt"

# For the estimate alone: an epoch on one core of a recent server, and a usual run's length.
_EPOCH_MINUTES = 1
_USUAL_EPOCHS = 25
_RUN_BYTES = 2 * 2**30
_WITHOUT_GLOVE = "To use the stand-in vectors instead, run: make reproduce VECTORS=stand-in"


@dataclasses.dataclass(frozen=True)
class Run:
    """One seed of one variant. Its log, result file and model go into `folder`."""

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


@dataclasses.dataclass(frozen=True)
class Options:
    """The flags of every script that queues runs."""

    runs: int | None
    epochs: int
    output: str
    missing: bool

    @staticmethod
    def define(output: str) -> None:
        """Define the flags, with `output` as the default folder."""
        flags.DEFINE_integer("runs", None, "Seeds a row, in place of the plan's.", lower_bound=1)
        flags.DEFINE_integer("epochs", TrainConfig.epochs, "The most a run takes.", lower_bound=1)
        flags.DEFINE_string(
            "output", output, "Gets a folder for each choice of vectors and epochs."
        )
        flags.DEFINE_bool("missing", False, "Take committed runs as done.")

    @classmethod
    def from_flags(cls) -> Self:
        return cls(*(flags.FLAGS[field.name].value for field in dataclasses.fields(cls)))

    def folder(self, source: str) -> Path:
        """Where the runs on the vectors that `source` names go."""
        return Path(self.output, f"{source}-{self.epochs}-epochs")

    def plan(self, experiment: str, source: str, vectors: Path | None) -> list[Run]:
        """The runs of an experiment, seed by seed, so that an early stop leaves some of each row.

        Args:
            experiment: a key of `PLAN`.
            source: names the vectors by their content, so that other ones never meet these runs.
            vectors: the file, which need not exist yet. None stands for Stanford's.
        """
        plan = []
        for variant, seeds in PLAN[experiment].items():
            for seed in range(1, (self.runs or seeds) + 1):
                run = Run(variant, seed, self.epochs, vectors, self.folder(source))
                committed = dataclasses.replace(run, folder=results.COMMITTED / experiment)
                plan.append(committed if self.missing and committed.result.exists() else run)
        return sorted(plan, key=lambda run: run.seed)


def digest(files: Iterable[str | Path]) -> str:
    """A short checksum of the content of the `files`."""
    hashes = [file_sha256(file) for file in files]
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:8]


def is_done(plan: Iterable[Run]) -> bool:
    """Whether every run of the `plan` has its result file."""
    return all(run.result.exists() for run in plan)


def read_finished(path: Path) -> results.Result:
    """The result file at `path`, with the names of the text behind its vectors if we made them."""
    result = results.read_result(path)
    if (text := path.with_name(TEXT_FILE)).exists():
        result["vectors"]["text"] = text.read_text("utf-8").splitlines()
    return result


def finish(plan: list[Run]) -> None:
    """Start or resume each run that has no result file, and wait for them all."""
    for run in plan:
        if (
            run.result.exists()
            and settings(results.read_result(run.result))["tag_rule"] != "official"
        ):
            message = "its runs are of the frozen reading; move it away to run the present recipe"
            raise BionerError(message, run.folder)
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
        try:
            downloads.glove_file()
        except BionerError as error:
            raise BionerError(f"{error}. {_WITHOUT_GLOVE}") from None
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
    variables = {"TF_NUM_INTEROP_THREADS": str(cores), "TF_NUM_INTRAOP_THREADS": "1"}
    variables["CUDA_VISIBLE_DEVICES"] = ""  # The first run would take all of a GPU's memory.
    run.folder.mkdir(parents=True, exist_ok=True)
    with run.log.open("ab") as output:
        return subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | variables)
