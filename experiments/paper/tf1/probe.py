"""Record what TensorFlow 1.14 computes from an epoch's weights, with dropout off."""

from pathlib import Path
from typing import List

import numpy as np
import tensorflow as tf
from absl import app, flags

from experiments.paper.tf1 import epochs
from experiments.paper.tf1.network import Arrays, Network
from experiments.peers.job import Job

FLAGS = flags.FLAGS


def _outputs(network: Network, job: Job) -> Arrays:
    examples = job.splits["test"][: FLAGS.sentences]
    emissions, log_likelihoods = [], []
    for start in range(0, len(examples), job.training.batch_size):
        batch = examples[start : start + job.training.batch_size]
        scores, values = network.session.run(
            [network.emissions, network.log_likelihoods], network.feed(batch)
        )
        emissions += [rows[: len(example.tokens)] for rows, example in zip(scores, batch)]
        log_likelihoods.append(values)
    return {
        "emissions": np.concatenate(emissions),
        "log_likelihoods": np.concatenate(log_likelihoods),
        "paths": np.concatenate(network.tag([example.tokens for example in examples])),
    }


def _learning(network: Network, job: Job) -> Arrays:
    batches = job.batches(1)[: FLAGS.steps]
    with network.session.graph.as_default():  # A table's gradient is sparse.
        dense = {name: tf.convert_to_tensor(value) for name, value in network.gradients.items()}
    gradients = network.session.run(dense, network.feed(batches[0]))
    losses = [network.train(batch, job.training.learning_rate, dropout=0) for batch in batches]
    return {
        "losses": losses,
        "table_after_steps": network.read(network.weights)["word_table"],
        **{f"gradients/{name}": gradients[name] for name in gradients},
    }


def main(_: List[str]) -> None:
    folder = Path(FLAGS.job)
    job = Job(folder)
    network = Network(job, job.training.seed)
    weights = np.load(str(epochs.epoch_folder(folder, FLAGS.epoch) / epochs.WEIGHTS_FILE))
    network.assign(network.weights, weights)
    np.savez(FLAGS.output, **_outputs(network, job), **_learning(network, job))


if __name__ == "__main__":
    flags.DEFINE_string("job", None, "The folder of a job whose model has a CRF.")
    flags.DEFINE_integer("epoch", None, "Whose weights to use.")
    flags.DEFINE_integer("sentences", None, "How many test sentences to run.")
    flags.DEFINE_integer("steps", None, "How many Adam steps to take.")
    flags.DEFINE_string("output", None, "The .npz file to write.")
    flags.mark_flags_as_required(["job", "epoch", "sentences", "steps", "output"])
    app.run(main)
