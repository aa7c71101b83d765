"""The network in TensorFlow 1.14, with that library's default initial values throughout."""

from typing import Dict, List, Sequence, Tuple

import numpy as np
import tensorflow as tf

from experiments.peers.job import Example, Job, Tokens, map_by_length, pad, unpad

Arrays = Dict[str, np.ndarray]

# This release warns that nearly every call is deprecated in the next one.
tf.compat.v1.logging.set_verbosity(tf.compat.v1.logging.ERROR)


def _bidirectional_lstm(name: str, inputs: tf.Tensor, lengths: tf.Tensor, units: int) -> Tuple:
    forward, backward = (tf.nn.rnn_cell.LSTMCell(units) for _ in range(2))
    return tf.nn.bidirectional_dynamic_rnn(
        forward, backward, inputs, sequence_length=lengths, dtype=tf.float32, scope=name
    )


class Network:
    """A graph and its session. `seed` sets the initial values and the dropout."""

    def __init__(self, job: Job, seed: int, intra_threads: int = 0, inter_threads: int = 0) -> None:
        self._job = job
        graph = tf.Graph()
        with graph.as_default():
            tf.set_random_seed(seed)
            self._add_placeholders()
            self.emissions = self._emissions()
            self._add_loss()
            self.weights = tf.trainable_variables()
            # The table's gradient is sparse, and yet this Adam moves all its rows at each step.
            optimizer = tf.train.AdamOptimizer(self._learning_rate)
            # Unlike `tf.gradients`, this keeps an update from racing with the backward pass.
            pairs = optimizer.compute_gradients(self.loss, self.weights)
            self.gradients = {weight.op.name: gradient for gradient, weight in pairs}
            self._step = optimizer.apply_gradients(pairs)
            self.optimizer_state = optimizer.variables()
            initializer = tf.global_variables_initializer()
        threads = tf.ConfigProto(
            intra_op_parallelism_threads=intra_threads, inter_op_parallelism_threads=inter_threads
        )
        self.session = tf.Session(graph=graph, config=threads)
        self.session.run(
            initializer, {self._vectors: job.vectors} if job.model.pretrained_words else {}
        )

    def _add_placeholders(self) -> None:
        self._words = tf.placeholder(tf.int32, [None, None])
        self._lengths = tf.placeholder(tf.int32, [None])
        self._characters = tf.placeholder(tf.int32, [None, None, None])
        self._word_lengths = tf.placeholder(tf.int32, [None, None])
        self._tags = tf.placeholder(tf.int32, [None, None])
        self._dropout = tf.placeholder_with_default(0.0, [])
        self._learning_rate = tf.placeholder(tf.float32, [])
        if (
            self._job.model.pretrained_words
        ):  # Fed once, since a constant would be copied into the graph.
            self._vectors = tf.placeholder(tf.float32, self._job.vectors.shape)

    def _word_features(self) -> tf.Tensor:
        if self._job.model.pretrained_words:
            table = tf.get_variable("word_table", initializer=self._vectors)
        else:
            shape = [len(self._job.words) + 1, self._job.model.word_dim]
            table = tf.get_variable("word_table", shape)
        return tf.nn.embedding_lookup(table, self._words)

    def _character_features(self) -> tf.Tensor:
        model = self._job.model
        table = tf.get_variable("character_table", [len(self._job.characters) + 1, model.char_dim])
        shape = tf.shape(self._characters)
        spellings = tf.nn.embedding_lookup(table, tf.reshape(self._characters, [-1, shape[2]]))
        lengths = tf.reshape(self._word_lengths, [-1])
        _, states = _bidirectional_lstm("characters", spellings, lengths, model.char_units)
        joined = tf.concat([state.h for state in states], axis=-1)
        return tf.reshape(joined, [shape[0], shape[1], 2 * model.char_units])

    def _emissions(self) -> tf.Tensor:
        features = self._word_features()
        if self._job.model.characters:
            features = tf.concat([features, self._character_features()], axis=-1)
        features = tf.nn.dropout(features, rate=self._dropout)
        outputs, _ = _bidirectional_lstm(
            "words", features, self._lengths, self._job.model.word_units
        )
        hidden = tf.nn.dropout(tf.concat(outputs, axis=-1), rate=self._dropout)
        return tf.layers.dense(hidden, len(self._job.tags), name="scores")

    def _add_loss(self) -> None:
        if self._job.model.crf:
            self.log_likelihoods, self._transitions = tf.contrib.crf.crf_log_likelihood(
                self.emissions, self._tags, self._lengths
            )
            self.loss = -tf.reduce_mean(self.log_likelihoods)
        else:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
                labels=self._tags, logits=self.emissions
            )
            self.loss = tf.reduce_mean(tf.boolean_mask(losses, tf.sequence_mask(self._lengths)))

    def _feed_tokens(self, sentences: Sequence[Tokens]) -> Dict:
        batch = self._job.encode(sentences)
        feed = {self._words: batch.words, self._lengths: batch.lengths}
        if self._job.model.characters:
            feed[self._characters] = batch.characters
            feed[self._word_lengths] = batch.word_lengths
        return feed

    def feed(self, examples: Sequence[Example]) -> Dict:
        """The inputs of a labelled batch, with dropout off."""
        sentences, tags = zip(*examples)
        return {**self._feed_tokens(sentences), self._tags: pad(tags)}

    def train(self, examples: Sequence[Example], learning_rate: float, dropout: float) -> float:
        """Take one step, and return the loss before it."""
        feed = {**self.feed(examples), self._learning_rate: learning_rate, self._dropout: dropout}
        return float(self.session.run([self._step, self.loss], feed)[1])

    def _decode(self, sentences: Sequence[Tokens]) -> List[List[int]]:
        feed = self._feed_tokens(sentences)
        if not self._job.model.crf:
            return unpad(self.session.run(self.emissions, feed).argmax(axis=-1), sentences)
        emissions, transitions = self.session.run([self.emissions, self._transitions], feed)
        return [
            list(map(int, tf.contrib.crf.viterbi_decode(scores[: len(row)], transitions)[0]))
            for scores, row in zip(emissions, sentences)
        ]

    def tag(self, sentences: Sequence[Tokens], slots: int = 1000) -> List[List[int]]:
        """The best tag ids of each sentence, from batches of `slots` padded tokens."""
        return map_by_length(self._decode, sentences, slots)

    def read(self, variables: Sequence[tf.Variable]) -> Arrays:
        return self.session.run({variable.op.name: variable for variable in variables})

    def assign(self, variables: Sequence[tf.Variable], values: Arrays) -> None:
        for variable in variables:
            variable.load(values[variable.op.name], self.session)
