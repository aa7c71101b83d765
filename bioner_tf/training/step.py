"""One update of the weights, on one device or several."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.documents import Sentence
from bioner_tf.data.tags import spans_to_tags
from bioner_tf.layers.layouts import Kernel, Padded, choose_kernel
from bioner_tf.model.network import Network
from bioner_tf.text.lookup import Batch, Lookup, Vocabulary
from bioner_tf.text.ragged import pad_rows
from bioner_tf.text.static import pad_batch, pad_to
from bioner_tf.training.language_model import NextWord
from bioner_tf.training.optimizer import FusedAdam
from bioner_tf.training.row_adam import RowAdam

# XLA compiles once for each shape, so sizes are rounded up to multiples of these.
_WIDTH_STEP = 32
_WORDS_STEP = 512


class TrainStep:
    """Call it with a batch of sentences: it updates the network and returns the batch's loss.

    Build the network, and this, inside the strategy's scope.
    """

    def __init__(
        self,
        network: Network,
        vocabulary: Vocabulary,
        config: TrainConfig,
        kernel: Kernel | None = None,
    ) -> None:
        self.network = network
        self._next_word_weight = config.next_word_weight
        self._next_word = NextWord(network) if config.next_word_weight else None
        self.weights = network.trainable_weights
        if self._next_word is not None:
            self.weights += self._next_word.trainable_weights
        self.optimizer = FusedAdam(config.learning_rate, config.averaged_steps)
        self.optimizer.build(self.weights)
        self._strategy = tf.distribute.get_strategy()
        on_tpu = isinstance(self._strategy, tf.distribute.TPUStrategy)
        self._kernel = kernel or (Padded if on_tpu else choose_kernel())
        self._replicas = self._strategy.num_replicas_in_sync
        self._row_adam = None
        # An average reads every row at every step, and replicas sum whole gradients.
        is_plain = not config.averaged_steps and not tf.distribute.has_strategy()
        if (table := network.word_table).trainable and is_plain:
            self._row_adam = RowAdam(table.value, self.optimizer.moments(table), self.optimizer)
        self._rows_a_replica = -(-config.batch_size // self._replicas)
        self._tag_ids = {tag: index for index, tag in enumerate(vocabulary.tags)}
        with tf.device("CPU"):
            self._lookup = Lookup(vocabulary)
        flat = [tf.TensorSpec([None], dtype) for dtype in (tf.string, tf.int32, tf.int32)]
        self._encode = tf.function(self._look_up, input_signature=flat, autograph=False)
        self._update = tf.function(self._update_replicas, autograph=False)
        self._whole_step = tf.function(
            lambda *inputs: self._update_replicas(
                [self._look_up(*shard) for shard in inputs[0]], inputs[1]
            ),
            input_signature=[[flat] * self._replicas, tf.TensorSpec([])],
            autograph=False,
        )

    def __call__(self, sentences: Sequence[Sentence]) -> float:
        # The paper's loss is a mean over sentences with a CRF, and over tokens without.
        count = len(sentences) if self.network.config.crf else sum(len(s.tokens) for s in sentences)
        shards = [self._flatten(sentences[i :: self._replicas]) for i in range(self._replicas)]
        if self._kernel is not Padded:
            return float(self._whole_step(shards, np.float32(count)))
        static = self._to_static([self._encode(*shard) for shard in shards])
        return float(self._update(static, tf.constant(count, tf.float32)))

    def settle(self) -> None:
        """Call this before you read the weights or change the learning rate."""
        if self._row_adam is not None:
            self._row_adam.settle()

    def _flatten(self, sentences: Sequence[Sentence]) -> list[Any]:
        tokens = list(itertools.chain.from_iterable(s.tokens for s in sentences))
        tags = (spans_to_tags(s.spans, len(s.tokens), "iobes") for s in sentences)
        tag_ids = [self._tag_ids[tag] for row in tags for tag in row]
        # The empty last row stands in where a short batch leaves a replica nothing.
        lengths = [len(s.tokens) for s in sentences] or [0]
        return [
            tf.constant(tokens, tf.string),
            np.array(tag_ids, np.int32),
            np.array(lengths, np.int32),
        ]

    def _look_up(
        self, tokens: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor
    ) -> tuple[Batch, tf.Tensor]:
        starts = tf.cumsum(lengths, exclusive=True)
        return self._lookup.batch(tokens, lengths), pad_rows(tags, starts, lengths)

    def _to_static(self, shards: list[tuple[Batch, tf.Tensor]]) -> list[tuple[Batch, tf.Tensor]]:
        def rounded(sizes: Iterable[int], step: int) -> int:
            return -(-max(sizes) // step) * step

        tables = [batch.words.char_ids.shape for batch, _ in shards]
        words = rounded((count for count, _ in tables), _WORDS_STEP)
        characters = rounded((width for _, width in tables), _WIDTH_STEP)
        shape = self._rows_a_replica, rounded((tags.shape[1] for _, tags in shards), _WIDTH_STEP)
        return [
            (pad_batch(batch, shape, (words, characters)), pad_to(tags, shape))
            for batch, tags in shards
        ]

    def _update_replicas(
        self, shards: list[tuple[Batch, tf.Tensor]], count: tf.Tensor
    ) -> tf.Tensor:
        inputs = self._strategy.experimental_distribute_values_from_function(
            lambda context: shards[context.replica_id_in_sync_group]
        )
        losses = self._strategy.run(self._update_replica, (inputs, count))
        return self._strategy.reduce("SUM", losses, axis=None)

    def _update_replica(self, shard: tuple[Batch, tf.Tensor], count: tf.Tensor) -> tf.Tensor:
        batch, tags = shard
        if self._row_adam is not None:
            rows, places = tf.unique(batch.words.word_ids)
            self._row_adam.catch_up(rows)
        with tf.GradientTape() as tape:
            states, layout = self.network.training_states(batch, self._kernel)
            emissions = self.network.score_states(states, layout)
            objective = loss = self.network.total_loss(emissions, tags, batch.lengths) / count
            if self._next_word is not None:
                vectors = self.network.vectors(batch.words)
                guesses = self._next_word.total_loss(states, layout, batch, vectors)
                objective += self._next_word_weight * guesses / count
        updates = list(zip(tape.gradient(objective, self.weights), self.weights, strict=True))
        if self._row_adam is not None:
            table = self.network.word_table
            (slices,) = (gradient for gradient, weight in updates if weight is table)
            summed = tf.math.unsorted_segment_sum(slices.values, places, tf.size(rows))
            self._row_adam.apply(rows, summed)
            updates = [(gradient, weight) for gradient, weight in updates if weight is not table]
        self.optimizer.apply_gradients(updates)
        return loss
