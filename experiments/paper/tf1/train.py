"""Train a job in TensorFlow 1.14 up to an epoch, going on from the last finished one."""

import fcntl
import json
import sys
from pathlib import Path
from typing import List

import numpy as np
from absl import app, flags

from experiments.paper.tf1 import epochs
from experiments.paper.tf1.network import Network
from experiments.peers.job import JOB_FILE, Job

FLAGS = flags.FLAGS

_BATCHES_PER_PROGRESS_LINE = 20


def _fit(network: Network, job: Job, epoch: int) -> float:
    learning_rate = job.training.learning_rate * job.training.decay ** (epoch - 1)
    batches = job.batches(epoch)
    losses = []
    for number, batch in enumerate(batches, 1):
        losses.append(network.train(batch, learning_rate, job.model.dropout))
        if number % _BATCHES_PER_PROGRESS_LINE == 0 or number == len(batches):
            progress = f"epoch {epoch}, batch {number} of {len(batches)}"
            print(f"TF 1.14: {progress}, loss {np.mean(losses):.3f}", file=sys.stderr, flush=True)
    return float(np.mean(losses))


def _new_network(job: Job, epoch: int) -> Network:
    # A graph's random state cannot be saved. With a graph and a seed for each epoch, a resumed run
    # drops the same units as an unbroken one.
    return Network(job, 1000 * job.training.seed + epoch, FLAGS.threads, FLAGS.threads)


def _run_epoch(job: Job, folder: Path, epoch: int) -> None:
    network = _new_network(job, epoch)
    state = {epochs.WEIGHTS_FILE: network.weights, epochs.OPTIMIZER_FILE: network.optimizer_state}
    previous = epochs.epoch_folder(folder, epoch - 1)
    if epoch > 1:
        for name, variables in state.items():
            network.assign(variables, np.load(str(previous / name)))

    outcome = {"loss": _fit(network, job, epoch)}
    for split in epochs.HELD_OUT:
        sentences = [example.tokens for example in job.splits[split]]
        outcome[split] = network.tag(sentences)

    draft = folder / "unfinished-epoch"
    draft.mkdir(exist_ok=True)
    for name, variables in state.items():
        np.savez(str(draft / name), **network.read(variables))
    (draft / epochs.OUTCOME_FILE).write_text(json.dumps(outcome))
    draft.rename(epochs.epoch_folder(folder, epoch))
    if epoch > 1:
        (previous / epochs.OPTIMIZER_FILE).unlink()
    network.session.close()


def main(_: List[str]) -> None:
    folder = Path(FLAGS.job)
    with (folder / JOB_FILE).open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(f"Waiting for another process that trains {folder}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        job = Job(folder)
        if FLAGS.initial_weights:
            network = _new_network(job, 1)
            np.savez(FLAGS.initial_weights, **network.read(network.weights))
        for epoch in range(epochs.finished_epochs(folder) + 1, FLAGS.until_epoch + 1):
            _run_epoch(job, folder, epoch)


if __name__ == "__main__":
    flags.DEFINE_string("job", None, "The job's folder.")
    flags.DEFINE_integer("until_epoch", None, "The last epoch to train.")
    flags.DEFINE_integer("threads", 0, "Threads in and between operations; 0 is one a core.")
    flags.DEFINE_string("initial_weights", None, "Also write the first epoch's start to this file.")
    flags.mark_flags_as_required(["job", "until_epoch"])
    app.run(main)
