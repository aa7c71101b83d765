"""The paper's own stack."""

from typing import List, Sequence

import tensorflow as tf

from experiments.paper.tf1.network import Network
from experiments.peers.job import Example, Job, Tokens


class Runner:
    version = f"TensorFlow {tf.__version__}"

    def __init__(self, job: Job, intra_threads: int, inter_threads: int) -> None:
        self._job = job
        self._network = Network(job, job.training.seed, intra_threads, inter_threads)

    def train(self, batches: Sequence[Sequence[Example]]) -> None:
        for batch in batches:
            self._network.train(batch, self._job.training.learning_rate, self._job.model.dropout)

    def tag(self, sentences: Sequence[Tokens], slots: int) -> List[List[int]]:
        return self._network.tag(sentences, slots)
