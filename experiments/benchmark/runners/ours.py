"""This project: the trainer's own step, and the tagging graph from tokens to spans."""

import importlib.metadata
from collections.abc import Sequence

from bioner_tf.core.runtime import start_tensorflow

start_tensorflow()
# ruff: noqa: E402

import tensorflow as tf

from bioner_tf.core.documents import Span
from experiments.peers.job import Job, Tokens
from experiments.peers.ours import Ours


class Runner:
    version = f"bioner-tf {importlib.metadata.version('bioner-tf')} on TensorFlow {tf.__version__}"

    def __init__(self, job: Job, intra_threads: int, inter_threads: int) -> None:
        tf.config.threading.set_intra_op_parallelism_threads(intra_threads)
        tf.config.threading.set_inter_op_parallelism_threads(inter_threads)
        self._ours = Ours(job)
        self.train = self._ours.train

    def tag(self, sentences: Sequence[Tokens], slots: int) -> list[list[Span]]:
        return self._ours.tag(sentences)
