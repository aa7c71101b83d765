"""The same network from stock Keras 3 layers, on padded batches. Keras has no CRF."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from experiments.peers.job import Example, Job, Tokens, map_by_length, pad, unpad


class PaddedTagger(keras.Model):
    def __init__(self, job: Job) -> None:
        super().__init__()
        model = job.model
        self.words = layers.Embedding(len(job.words) + 1, model.word_dim, weights=job.vectors)
        if model.characters:
            self.characters = layers.Embedding(len(job.characters) + 1, model.char_dim)
            self.character_lstm = layers.Bidirectional(layers.LSTM(model.char_units))
        self.dropout = layers.Dropout(model.dropout)
        self.word_lstm = layers.Bidirectional(layers.LSTM(model.word_units, return_sequences=True))
        self.scores = layers.Dense(len(job.tags))

    def call(self, inputs: Sequence[tf.Tensor], training: bool = False) -> tf.Tensor:
        words, lengths, *spellings = inputs
        features = self.words(words)
        if spellings:
            features = tf.concat([features, self._spell(*spellings)], axis=-1)
        features = self.dropout(features, training=training)
        hidden = self.word_lstm(features, mask=tf.sequence_mask(lengths))
        return self.scores(self.dropout(hidden, training=training))

    def _spell(self, characters: tf.Tensor, word_lengths: tf.Tensor) -> tf.Tensor:
        shape = tf.shape(characters)
        embedded = self.characters(tf.reshape(characters, [-1, shape[2]]))
        mask = tf.sequence_mask(tf.reshape(word_lengths, [-1]))
        states = self.character_lstm(embedded, mask=mask)
        return tf.reshape(states, [shape[0], shape[1], states.shape[-1]])


class Runner:
    version = f"Keras {keras.__version__} on TensorFlow {tf.__version__}"

    def __init__(self, job: Job, intra_threads: int, inter_threads: int) -> None:
        tf.config.threading.set_intra_op_parallelism_threads(intra_threads)
        tf.config.threading.set_inter_op_parallelism_threads(inter_threads)
        self._job = job
        self._model = PaddedTagger(job)
        self._optimizer = keras.optimizers.Adam(job.training.learning_rate)
        sample = self._encode([["a"]])
        self._model(sample)
        # Unknown dimensions, so that no new shape of batch costs another trace.
        inputs = [tf.TensorSpec([None] * array.ndim, tf.int32) for array in sample]
        self._traced_step = tf.function(self._step, input_signature=[inputs, inputs[0]])
        self._traced_best = tf.function(self._best, input_signature=[inputs])

    def _encode(self, sentences: Sequence[Tokens]) -> list[np.ndarray]:
        return [array for array in self._job.encode(sentences) if array is not None]

    def _step(self, inputs: Sequence[tf.Tensor], tags: tf.Tensor) -> None:
        with tf.GradientTape() as tape:
            scores = self._model(inputs, training=True)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tags, scores)
            loss = tf.reduce_mean(tf.boolean_mask(losses, tf.sequence_mask(inputs[1])))
        weights = self._model.trainable_weights
        self._optimizer.apply(tape.gradient(loss, weights), weights)

    def _best(self, inputs: Sequence[tf.Tensor]) -> tf.Tensor:
        return tf.argmax(self._model(inputs), axis=-1)

    def train(self, batches: Sequence[Sequence[Example]]) -> None:
        for batch in batches:
            sentences, tags = zip(*batch, strict=True)
            self._traced_step(self._encode(sentences), pad(tags))

    def tag(self, sentences: Sequence[Tokens], slots: int) -> list[list[int]]:
        def decode(batch: Sequence[Tokens]) -> list[list[int]]:
            return unpad(self._traced_best(self._encode(batch)).numpy(), batch)

        return map_by_length(decode, sentences, slots)
