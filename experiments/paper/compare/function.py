"""Comparison 1: with TensorFlow 1.14's trained weights, our network computes what that does."""

import itertools
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from bioner_tf.core.config import TrainConfig
from bioner_tf.layers import chain
from bioner_tf.layers.layouts import Packed
from bioner_tf.text.lookup import Batch, Lookup
from bioner_tf.training.step import TrainStep
from experiments.paper.compare.checks import TOLERANCE, Check, relative_difference
from experiments.paper.tf1 import epochs
from experiments.peers import environments, ours
from experiments.peers.job import Example, Job, pad

Arrays = Mapping[str, np.ndarray]

_STEPS = 20
# Adam divides each gradient by its own size, which magnifies rounding in the smallest ones.
_LOSS_TOLERANCE = 1e-3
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


class Transplant:
    """Our network on the packed kernel, with TensorFlow 1.14's weights and no dropout."""

    def __init__(self, job: Job, weights: Arrays) -> None:
        self._job = job
        model = ours.build_model(job, dropout=0.0)
        self._network, self._vocabulary = model.network, model.vocabulary
        self._lookup = Lookup(self._vocabulary)
        named = self._network.named_weights().items()
        self._weights = {name: weight for name, weight in named if weight.trainable}
        converted = to_our_layout(weights, forget_bias=1)
        for name, weight in self._weights.items():
            weight.assign(converted[name])

    def _encode(self, examples: Sequence[Example]) -> tuple[Batch, tf.Tensor]:
        sentences, tags = zip(*examples, strict=True)
        tokens = tf.constant(list(itertools.chain(*sentences)))
        return self._lookup.batch(tokens, np.int32(list(map(len, sentences)))), tf.constant(
            pad(tags)
        )

    def outputs(self, examples: Sequence[Example]) -> dict[str, np.ndarray]:
        """Emissions and paths have a row for each token of all the sentences."""

        @tf.function(reduce_retracing=True, autograph=False)
        def run(batch: Batch, tags: tf.Tensor) -> dict[str, tf.Tensor]:
            emissions = self._network.emissions(batch, Packed)
            transitions = self._network.tag_transitions()
            is_live = tf.sequence_mask(batch.lengths)
            return {
                "emissions": emissions[is_live],
                "log_likelihoods": chain.log_likelihood(
                    emissions, tags, batch.lengths, transitions
                ),
                "paths": self._network.decode(emissions, batch.lengths)[is_live],
            }

        size = self._job.training.batch_size
        parts = [run(*self._encode(examples[i : i + size])) for i in range(0, len(examples), size)]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def gradients(self, examples: Sequence[Example]) -> dict[str, np.ndarray]:
        batch, tags = self._encode(examples)
        with tf.GradientTape() as tape:
            emissions = self._network.score_states(*self._network.training_states(batch, Packed))
            loss = self._network.total_loss(emissions, tags, batch.lengths) / len(examples)
        gradients = tape.gradient(loss, self._weights)
        return {name: tf.convert_to_tensor(value).numpy() for name, value in gradients.items()}

    def losses(self, batches: Sequence[Sequence[Example]]) -> list[float]:
        step = TrainStep(self._network, self._vocabulary, TrainConfig(**vars(self._job.training)))
        return [step(ours.to_sentences(batch, self._job)) for batch in batches]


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

    transplant = Transplant(job, np.load(epochs.epoch_folder(folder, epoch) / epochs.WEIGHTS_FILE))
    outputs = transplant.outputs(examples)
    gradients = transplant.gradients(batches[0])
    losses = transplant.losses(batches)

    def difference(name: str) -> float:
        return relative_difference(outputs[name], theirs[name])

    owners = np.repeat(np.arange(len(examples)), [len(example.tokens) for example in examples])
    other_paths = len(set(owners[outputs["paths"] != theirs["paths"]]))
    gold_moves = _mean_moves(batches[0], len(job.tags))
    moves = [side.pop("transitions") + gold_moves for side in (gradients, their_gradients)]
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
            Check(
                f"gradients, worst of {len(gradients)} other weights",
                float(worst_gradient),
                TOLERANCE,
            ),
            Check(f"loss, worst of {_STEPS} Adam steps", float(worst_loss), _LOSS_TOLERANCE),
        ],
    }
