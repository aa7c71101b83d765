"""This project: the trainer's own step, and the tagging graph from tokens to spans."""

import functools
import importlib.metadata
from collections.abc import Sequence

from bioner_tf.core.runtime import start_tensorflow

start_tensorflow()
# ruff: noqa: E402

import tensorflow as tf

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.documents import Span
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.training.step import TrainStep
from experiments.peers import ours
from experiments.peers.job import Example, Job, Tokens


class Runner:
    version = f"bioner-tf {importlib.metadata.version('bioner-tf')} on TensorFlow {tf.__version__}"

    def __init__(self, job: Job, intra_threads: int, inter_threads: int) -> None:
        tf.config.threading.set_intra_op_parallelism_threads(intra_threads)
        tf.config.threading.set_inter_op_parallelism_threads(inter_threads)
        self._job = job
        self._model = ours.build_model(job)

    # A process either trains or tags, and its memory must not hold the other's state.
    @functools.cached_property
    def _step(self) -> TrainStep:
        config = TrainConfig(**vars(self._job.training))
        return TrainStep(self._model.network, self._model.vocabulary, config)

    @functools.cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._model, is_final=True)

    def train(self, batches: Sequence[Sequence[Example]]) -> None:
        for batch in batches:
            self._step(ours.to_sentences(batch, self._job))

    def tag(self, sentences: Sequence[Tokens], slots: int) -> list[list[Span]]:
        return self._pipeline.predict(sentences)
