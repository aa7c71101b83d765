"""Run a job in TensorFlow 1.14 from the project's own environment, and score its epochs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bioner_tf.data.scoring import Scores, score_tags
from experiments.harness.results import ROOT
from experiments.paper.tf1 import epochs
from experiments.peers import environments
from experiments.peers.job import Job

JOBS_FOLDER = ROOT / "runs/compare/tf1"


class Epoch(NamedTuple):
    loss: float
    validation: Scores
    test: Scores


def train_until(folder: Path, epoch: int) -> None:
    if epochs.finished_epochs(folder) < epoch:
        environments.run("tf1", "experiments.paper.tf1.train", job=folder, until_epoch=epoch)


def initial_weights(folder: Path) -> dict[str, np.ndarray]:
    path = folder / "initial-weights.npz"
    environments.run(
        "tf1", "experiments.paper.tf1.train", job=folder, until_epoch=0, initial_weights=path
    )
    return dict(np.load(path))


def read_epoch(folder: Path, job: Job, epoch: int) -> Epoch:
    """The loss and scores of a finished epoch. Tags count as in JNLPBA's official script."""
    outcome = json.loads((epochs.epoch_folder(folder, epoch) / epochs.OUTCOME_FILE).read_text())

    def names(path: Sequence[int]) -> list[str]:
        return [job.tags[tag] for tag in path]

    def scores(split: str) -> Scores:
        paths = zip((gold.tags for gold in job.splits[split]), outcome[split], strict=True)
        return score_tags(((names(gold), names(found)) for gold, found in paths), "official")

    return Epoch(outcome["loss"], *map(scores, epochs.HELD_OUT))


def run_recipe(folder: Path) -> tuple[int, Epoch]:
    """Train until the job's patience or its epochs run out; return the best on validation."""
    job = Job(folder)
    best_number, best = 0, None
    for number in range(1, job.training.epochs + 1):
        train_until(folder, number)
        epoch = read_epoch(folder, job, number)
        if best is None or epoch.validation.overall.f1 > best.validation.overall.f1:
            best_number, best = number, epoch
        elif number - best_number >= job.training.patience:
            break
    return best_number, best
