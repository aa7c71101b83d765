"""Comparison 1: with TensorFlow 1.14's trained weights, our network computes what that does."""

import itertools
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.paper.compare.checks import TOLERANCE, Check, relative_difference
from experiments.paper.tf1 import epochs
from experiments.peers import environments
from experiments.peers.job import Example, Job
from experiments.peers.ours import Arrays, Ours

_STEPS = 20
# Adam divides each gradient by its own size, which magnifies rounding in the smallest ones.
_LOSS_TOLERANCE = 1e-3
_MOVEMENT_TOLERANCE = 1e-2
_SAME_LAYOUT = {
    "word_table": "word_table",
    "character_table": "char_table",
    "scores/kernel": "dense.kernel",
    "scores/bias": "dense.bias",
    "transitions": "transitions",
}
_LSTMS = {
    f"{scope}/{short}/lstm_cell": f"{encoder}.{direction}"
    for scope, encoder in (("characters", "chars"), ("words", "words"))
    for short, direction in (("fw", "forward"), ("bw", "backward"))
}


def to_our_layout(arrays: Arrays, forget_bias: float) -> dict[str, np.ndarray]:
    """Rename and rearrange weights, or with a `forget_bias` of 0 their gradients.

    `LSTMCell` stacks the input and recurrent kernels, puts the candidate before the forget gate,
    and adds its forget bias at each step, where Keras stores it.
    """

    def reordered(gates: np.ndarray, added_to_forget: float = 0) -> np.ndarray:
        entry, candidate, forget, output = np.split(gates, 4, axis=-1)
        return np.concatenate([entry, forget + added_to_forget, candidate, output], axis=-1)

    converted = {new: arrays[old] for old, new in _SAME_LAYOUT.items() if old in arrays}
    for old, new in _LSTMS.items():
        kernel = reordered(arrays[f"{old}/kernel"])
        units = kernel.shape[1] // 4
        converted[f"{new}.kernel"] = kernel[:-units]
        converted[f"{new}.recurrent_kernel"] = kernel[-units:]
        converted[f"{new}.bias"] = reordered(arrays[f"{old}/bias"], forget_bias)
    return converted


def _mean_moves(examples: Sequence[Example], tag_count: int) -> np.ndarray:
    """How often each gold tag follows each other one, in the mean sentence.

    The transitions' gradient is the expected count less this. Once trained the two nearly cancel,
    and against what is left TensorFlow 1.14's own rounding exceeds the tolerance.
    """
    counts = np.zeros((tag_count, tag_count))
    for example in examples:
        for move in itertools.pairwise(example.tags):
            counts[move] += 1
    return counts / len(examples)


def _times_read(job: Job, batches: Sequence[Sequence[Example]]) -> np.ndarray:
    """For each row of the word table, how many of the batches hold its word."""
    counts = Counter(w for batch in batches for w in {w for each in batch for w in each.tokens})
    return np.array([0, *(counts[word] for word in job.words)])


def table_checks(
    ours: np.ndarray, theirs: np.ndarray, times_read: np.ndarray, steps: int
) -> list[Check]:
    """Compare how far Adam moved the word table, apart for the rows that sat out some steps.

    Args:
        ours: our table after the steps, less the table before them.
        theirs: the same in TensorFlow 1.14.
        times_read: for each row, in how many steps it had a gradient.
        steps: how many were taken.
    """

    def gap(rows: np.ndarray) -> float:
        # By norm: where a single gradient is nearly zero, rounding decides the sign of its step.
        return float(np.linalg.norm((ours - theirs)[rows]) / np.linalg.norm(theirs[rows]))

    groups = {"every step": times_read == steps, "some steps": (times_read % steps) > 0}
    checks = [
        Check(f"movement of the {rows.sum():,} rows read in {name}", gap(rows), _MOVEMENT_TOLERANCE)
        for name, rows in groups.items()
    ]
    strays = (ours != theirs)[times_read == 0].any(axis=1).sum()
    return [*checks, Check("unread rows that differ", int(strays), 0)]


def _probe(folder: Path, **options: int) -> Arrays:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "probe.npz")
        environments.run("tf1", "experiments.paper.tf1.probe", job=folder, output=output, **options)
        return dict(np.load(output))


def compare(folder: Path, epoch: int, sentences: int | None) -> dict[str, Any]:
    job = Job(folder)
    examples = job.splits["test"][:sentences]
    batches = job.batches(1)[:_STEPS]
    theirs = _probe(folder, epoch=epoch, sentences=len(examples), steps=_STEPS)
    their_gradients = to_our_layout(
        {name.removeprefix("gradients/"): array for name, array in theirs.items()}, forget_bias=0
    )

    weights = dict(np.load(epochs.epoch_folder(folder, epoch) / epochs.WEIGHTS_FILE))
    transplant = Ours(job, dropout=0.0)
    transplant.assign(to_our_layout(weights, forget_bias=1))
    outputs = transplant.outputs(examples)
    gradients = transplant.gradients(batches[0])
    losses = transplant.train(batches)
    moved = transplant.word_table() - weights["word_table"]
    they_moved = theirs["table_after_steps"] - weights["word_table"]

    def difference(name: str) -> float:
        return relative_difference(outputs[name], theirs[name])

    owners = np.repeat(np.arange(len(examples)), [len(example.tokens) for example in examples])
    other_paths = len(set(owners[outputs["paths"] != theirs["paths"]]))
    gold_moves = _mean_moves(batches[0], len(job.tags))
    moves = [side.pop("transitions") + gold_moves for side in (gradients, their_gradients)]
    of_table = [side.pop("word_table") for side in (gradients, their_gradients)]
    worst_gradient = np.max(
        [relative_difference(gradients[n], their_gradients[n]) for n in gradients]
    )
    worst_loss = np.abs(losses / theirs["losses"] - 1).max()
    return {
        "epoch": epoch,
        "sentences": len(examples),
        "tokens": len(owners),
        "losses": {"ours": losses, "tf1": theirs["losses"].tolist()},
        "checks": [
            Check("emissions", difference("emissions"), TOLERANCE),
            Check("log-likelihoods", difference("log_likelihoods"), TOLERANCE),
            Check("sentences with another Viterbi path", other_paths, 0),
            Check(
                "gradient of the transitions, as expected counts",
                relative_difference(*moves),
                TOLERANCE,
            ),
            Check("gradient of the word table", relative_difference(*of_table), TOLERANCE),
            Check(
                f"gradients, worst of {len(gradients)} other weights",
                float(worst_gradient),
                TOLERANCE,
            ),
            Check(f"loss, worst of {_STEPS} Adam steps", float(worst_loss), _LOSS_TOLERANCE),
            *table_checks(moved, they_moved, _times_read(job, batches), len(batches)),
        ],
    }
