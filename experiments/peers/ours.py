"""Our own network on a peer's job. The comparison and the benchmark reach it only from here."""

import functools
import itertools
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.core.documents import Sentence, Span
from bioner_tf.data.scoring import score_tags
from bioner_tf.data.tags import parse_tag, tags_to_spans
from bioner_tf.layers import chain
from bioner_tf.layers.layouts import Packed
from bioner_tf.model.model import Model
from bioner_tf.model.network import Network
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.text.lookup import Batch, Lookup, Vocabulary, flatten
from bioner_tf.training.examples import Examples
from bioner_tf.training.job import Job as TrainingJob
from bioner_tf.training.loop import fit
from bioner_tf.training.step import TrainStep
from bioner_tf.training.targets import Targets, tag_loss
from bioner_tf.vectors.tables import WordVectors
from experiments.peers.job import Example, Job, Tokens, pad

type Arrays = Mapping[str, np.ndarray]


class Ours:
    """An untrained network with the ids and the settings of a job.

    Args:
        job: what the peers get too.
        changes: settings of the network that are to differ from the job's.
    """

    def __init__(self, job: Job, **changes: object) -> None:
        self._job = job
        labels = tuple(dict.fromkeys(parse_tag(tag)[1] for tag in job.tags[1:]))
        vocabulary = Vocabulary(tuple(job.words), "".join(job.characters), labels)
        self._network = Network(ModelConfig(**vars(job.model) | changes), vocabulary)
        self._model = Model(self._network, vocabulary)
        if job.model.pretrained_words:
            self._network.encoder.word_table.assign(job.vectors)

    # On first use, since a process that only trains or only tags must not hold both in memory.
    @functools.cached_property
    def _step(self) -> TrainStep:
        config = TrainConfig(**vars(self._job.training))
        return TrainStep(self._model, config)

    @functools.cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._model, is_final=True)

    @functools.cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self._model.vocabulary)

    def assign(self, weights: Arrays) -> None:
        """Give every weight its value in `weights`, by name."""
        for name, weight in self._network.named_weights().items():
            weight.assign(weights[name])

    def word_table(self) -> np.ndarray:
        """The table as the steps so far have left it."""
        self._step.settle()
        return self._network.encoder.word_table.numpy()

    def train(self, batches: Sequence[Sequence[Example]]) -> list[float]:
        """Take a step on each of the `batches`, and return the loss before each step."""
        return [self._step(self._to_sentences(batch)) for batch in batches]

    def tag(self, sentences: Sequence[Tokens]) -> list[list[Span]]:
        """The entities of each of the `sentences`."""
        return self._pipeline.predict(sentences)

    def outputs(self, examples: Sequence[Example]) -> dict[str, np.ndarray]:
        """The `examples`' log-likelihoods, and for each of their tokens its emissions and tag."""

        @tf.function(reduce_retracing=True, autograph=False)
        def run(batch: Batch, tags: tf.Tensor) -> dict[str, tf.Tensor]:
            emissions = self._network(batch, recurrence=Packed)
            transitions = self._network.tag_head.transitions()
            is_live = tf.sequence_mask(batch.lengths)
            return {
                "emissions": emissions[is_live],
                "log_likelihoods": chain.log_likelihood(
                    emissions, tags, batch.lengths, transitions
                ),
                "paths": self._network.tag_head.decode(emissions, batch.lengths)[is_live],
            }

        batches = itertools.batched(examples, self._job.training.batch_size, strict=False)
        parts = [run(*self._encode(batch)) for batch in batches]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def gradients(self, examples: Sequence[Example]) -> dict[str, np.ndarray]:
        """The gradient of the `examples`' mean loss, for each weight by name."""
        batch, tags = self._encode(examples)
        with tf.GradientTape() as tape:
            emissions = self._network(batch, recurrence=Packed, training=True)
            loss = tag_loss(self._network.tag_head, emissions, Targets(tags), batch.lengths)
            loss /= len(examples)
        gradients = tape.gradient(loss, self._network.named_weights())
        return {name: tf.convert_to_tensor(value).numpy() for name, value in gradients.items()}

    def learning_curve(self, epochs: int) -> list[dict[str, float]]:
        """Run the package's own training loop from the present weights, for so many `epochs`.

        Return each epoch's loss, and its F1 under the name of each held-out split.
        """
        job, test = self._job, self._job.splits["test"]
        config = TrainConfig(**vars(job.training) | {"epochs": epochs})
        gold = [[job.tags[tag] for tag in example.tags] for example in test]

        def measure(pipeline: Pipeline) -> dict[str, float]:
            found = pipeline.predict_tags(self._to_sentences(test))
            scores = score_tags(zip(gold, found, strict=True), config.tag_rule)
            return {"test_f1": scores.overall.f1}

        examples = Examples(
            *(self._to_sentences(job.splits[name]) for name in ("train", "validation"))
        )
        vectors = WordVectors(tuple(job.words), job.vectors[1:], "the job's", "")
        run = TrainingJob(examples, self._network.config, config, vectors, parent=self._model)
        with tempfile.TemporaryDirectory() as scratch:
            history = fit(run, Path(scratch, "model"), measure=measure).provenance["epochs"]
        return [
            {"loss": epoch["loss"], "validation": epoch["validation_f1"], "test": epoch["test_f1"]}
            for epoch in history
        ]

    def _encode(self, examples: Sequence[Example]) -> tuple[Batch, tf.Tensor]:
        tags = tf.constant(pad([example.tags for example in examples]))
        return self._lookup.batch(*flatten(self._to_sentences(examples))), tags

    def _to_sentences(self, examples: Sequence[Example]) -> list[Sentence]:
        return [
            Sentence(tuple(tokens), tags_to_spans(self._job.tags[tag] for tag in tags))
            for tokens, tags in examples
        ]
