"""One update of the weights, on one device or several."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tensorflow as tf

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.documents import Sentence
from bioner_tf.layers.layouts import Padded, Recurrence, choose_recurrence
from bioner_tf.model.model import Model
from bioner_tf.text.lookup import Batch, Lookup, Spellings, flatten
from bioner_tf.text.ragged import pad_rows
from bioner_tf.text.static import pad_batch, pad_to
from bioner_tf.training.language_model import NextWord
from bioner_tf.training.optimizer import Adam
from bioner_tf.training.row_adam import RowAdam
from bioner_tf.training.targets import Targets, encode_targets, tag_loss

# XLA compiles once for each shape, so sizes are rounded up to multiples of these.
_WIDTH_STEP = 32
_WORDS_STEP = 512
_TABLE = "word_table"

type _Shard = tuple[Batch, Targets]


class TrainStep:
    """Call it with a batch of sentences: it updates the network and returns the batch's loss.

    Build the network, and this, inside the strategy's scope.

    Args:
        model: the one to train.
        config: the optimiser's settings and the batch size.
        recurrence: the way to run the LSTMs. By default, the one that suits the devices.
    """

    def __init__(
        self, model: Model, config: TrainConfig, recurrence: Recurrence | None = None
    ) -> None:
        self.network = network = model.network
        self._tags = model.vocabulary.tags
        self._next_word_weight = config.next_word_weight
        self._next_word = NextWord(network.config) if config.next_word_weight else None
        named = network.named_weights()
        if self._next_word is not None:
            named |= self._next_word.named_weights()
        self.weights = {name: weight.value for name, weight in named.items() if weight.trainable}
        self.optimizer = Adam(self.weights, config.learning_rate, config.averaged_steps)
        self._row_adam = None
        # `RowAdam` saves nothing where each step reads the whole table anyway: to average the
        # weights, or to sum the gradients of several devices.
        is_plain = not config.averaged_steps and not tf.distribute.has_strategy()
        if _TABLE in self.weights and is_plain:
            self._row_adam = RowAdam(self.weights[_TABLE], _TABLE, self.optimizer)

        self._strategy = tf.distribute.get_strategy()
        on_tpu = isinstance(self._strategy, tf.distribute.TPUStrategy)
        self._recurrence = recurrence or (Padded if on_tpu else choose_recurrence())
        self._replicas = self._strategy.num_replicas_in_sync
        self._rows_a_replica = -(-config.batch_size // self._replicas)
        with tf.device("CPU"):
            self._lookup = Lookup(model.vocabulary)
        self._look_up_alone = _for_any_size(self._look_up)
        self._update_alone = tf.function(self._update_replicas, autograph=False)
        self._whole_step = _for_any_size(
            lambda shards, count: self._update_replicas([self._look_up(*s) for s in shards], count)
        )

    def __call__(self, sentences: Sequence[Sentence]) -> float:
        # The paper's loss is a mean over sentences with a CRF, and over tokens without.
        size = len(sentences) if self.network.config.crf else sum(len(s.tokens) for s in sentences)
        count = tf.constant(size, tf.float32)
        # An empty sentence stands in where a short batch leaves a replica nothing.
        parts = [sentences[i :: self._replicas] or [Sentence(())] for i in range(self._replicas)]
        targets = encode_targets(parts, self._tags)
        shards = [(*flatten(part), own) for part, own in zip(parts, targets, strict=True)]
        if self._recurrence is not Padded:
            return float(self._whole_step(shards, count))
        static = self._to_static([self._look_up_alone(*shard) for shard in shards])
        return float(self._update_alone(static, count))

    def settle(self) -> None:
        """Call this before you read the weights or change the learning rate."""
        if self._row_adam is not None:
            self._row_adam.settle()

    def state(self) -> dict[str, Any]:
        """Every variable that training changes, by name."""
        # A dropout rate of 0 has no seed.
        seeds = dict(zip(["dropout_seed"], self.network.encoder.dropout.variables, strict=False))
        weights = {f"weights/{name}": weight for name, weight in self.weights.items()}
        return weights | self.optimizer.state() | seeds

    def _look_up(self, tokens: Spellings, lengths: tf.Tensor, targets: Targets) -> _Shard:
        starts = tf.cumsum(lengths, exclusive=True)
        padded = (c if c is None else pad_rows(c, starts, lengths) for c in targets)
        return self._lookup.batch(tokens, lengths), Targets(*padded)

    def _to_static(self, shards: list[_Shard]) -> list[_Shard]:
        def rounded(sizes: Iterable[int], step: int) -> int:
            return -(-max(sizes) // step) * step

        tables = [batch.words.char_ids.shape for batch, _ in shards]
        words = rounded((count for count, _ in tables), _WORDS_STEP)
        characters = rounded((width for _, width in tables), _WIDTH_STEP)
        width = rounded((batch.rows.shape[1] for batch, _ in shards), _WIDTH_STEP)
        shape = self._rows_a_replica, width
        return [
            (
                pad_batch(batch, shape, (words, characters)),
                Targets(*(c if c is None else pad_to(c, (*shape, *c.shape[2:])) for c in targets)),
            )
            for batch, targets in shards
        ]

    def _update_replicas(self, shards: list[_Shard], count: tf.Tensor) -> tf.Tensor:
        inputs = self._strategy.experimental_distribute_values_from_function(
            lambda context: shards[context.replica_id_in_sync_group]
        )
        losses = self._strategy.run(self._update_replica, (inputs, count))
        return self._strategy.reduce("SUM", losses, axis=None)

    def _update_replica(self, shard: _Shard, count: tf.Tensor) -> tf.Tensor:
        batch, targets = shard
        encoder, head = self.network.encoder, self.network.tag_head
        if self._row_adam is not None:
            rows, places = tf.unique(batch.words.word_ids)
            self._row_adam.catch_up(rows)
        with tf.GradientTape() as tape:
            states = encoder(batch, recurrence=self._recurrence, training=True)
            objective = loss = tag_loss(head, head(states=states), targets, batch.lengths) / count
            if self._next_word is not None:
                guesses = self._next_word.total_loss(states, batch, encoder.vectors(batch.words))
                objective += self._next_word_weight * guesses / count
        gradients = tape.gradient(objective, self.weights)
        if self._row_adam is not None:
            by_word = gradients.pop(_TABLE).values
            self._row_adam.apply(rows, tf.math.unsorted_segment_sum(by_word, places, tf.size(rows)))
        self.optimizer.apply(gradients)
        return loss


def _for_any_size(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as a graph for each kind of targets, whatever the count of tokens."""

    def spec(value: Any) -> tf.TensorSpec | None:
        if value is None:
            return None
        return tf.TensorSpec([None, *value.shape[1:]][: len(value.shape)], value.dtype)

    graphs: dict[tuple[bool, ...], Any] = {}

    def call(*inputs: Any) -> Any:
        kind = tuple(value is None for value in tf.nest.flatten(inputs))
        if kind not in graphs:
            traced = tf.function(function, autograph=False)
            graphs[kind] = traced.get_concrete_function(*tf.nest.map_structure(spec, inputs))
        return graphs[kind](*inputs)

    return call
