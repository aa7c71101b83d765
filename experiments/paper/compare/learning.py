"""Comparison 3: from the same start, on the same batches, both learn alike."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.paper.compare.checks import Check
from experiments.paper.compare.function import to_our_layout
from experiments.paper.tf1 import driver
from experiments.paper.tf1.epochs import HELD_OUT
from experiments.peers.job import Job
from experiments.peers.ours import Ours

EPOCHS = 5
# The two draw different dropout masks, so these allow for that noise.
_F1_POINTS = 1.5
_LOSS_SHARE = 0.05

# Each epoch's "loss", and its F1 under the name of each held-out split.
Curve = Sequence[Mapping[str, float]]


def our_curve(folder: Path) -> Curve:
    ours = Ours(Job(folder))
    # TensorFlow 1.14's initial values, so that the luck of the draw is not compared.
    ours.assign(to_our_layout(driver.initial_weights(folder), forget_bias=1))
    return ours.learning_curve(EPOCHS)


def their_curve(folder: Path) -> Curve:
    driver.train_until(folder, EPOCHS)
    job = Job(folder)
    return [
        {"loss": epoch.loss, **{split: getattr(epoch, split).overall.f1 for split in HELD_OUT}}
        for epoch in (driver.read_epoch(folder, job, number) for number in range(1, EPOCHS + 1))
    ]


def compare(ours: Curve, theirs: Curve) -> dict[str, Any]:
    pairs = list(zip(ours, theirs, strict=True))

    def points(split: str) -> float:
        return 100 * statistics.fmean(abs(mine[split] - other[split]) for mine, other in pairs)

    share = float(np.max([abs(mine["loss"] / other["loss"] - 1) for mine, other in pairs]))
    checks = [
        Check(f"{name} F1, mean gap in points", points(name), _F1_POINTS) for name in HELD_OUT
    ]
    checks.append(Check("training loss, relative gap in the worst epoch", share, _LOSS_SHARE))
    return {"ours": ours, "tf1": theirs, "checks": checks}
