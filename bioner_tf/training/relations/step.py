"""One update of a relation head."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from bioner_tf.model.readouts import Readouts
from bioner_tf.model.relations.features import Inputs
from bioner_tf.model.relations.head import HeadConfig, Logits, RelationHead, input_specs
from bioner_tf.training.relations.examples import Batch

# What the head reads of the forward state, the backward state and the word's vector.
_NARROW = (12, 12, 24)
_LEARNING_RATE = 0.004
_WARM_UP_STEPS = 40
_WEIGHT_DECAY = 0.1
# A pair's meetings alone must tell whether it is related, which makes the best one its evidence.
_EVIDENCE_WEIGHT = 0.2
# Added to a batch's number of pairs, so that a few do not weigh as much as many.
_USUAL_PAIRS = 300


class RelationStep:
    """Learns a head, and with it which of the states' principal components the head reads.

    Args:
        config: the head's shape.
        principal: made the batches' states.
        allowed: as in `RelationPart`.
        steps: how often it will be called. The learning rate falls to 0 over these.
    """

    def __init__(
        self, config: HeadConfig, principal: Readouts, allowed: np.ndarray, steps: int
    ) -> None:
        self.head = RelationHead(config)
        self._principal, self._allowed = principal, allowed
        self._narrowing = [
            keras.Variable(np.eye(wide.shape[1], min(size, wide.shape[1]), dtype=np.float32) / 2)
            for wide, size in zip(principal, _NARROW, strict=True)
        ]
        schedule = keras.optimizers.schedules.CosineDecay(
            0.0,
            max(steps - _WARM_UP_STEPS, 1),
            warmup_target=_LEARNING_RATE,
            warmup_steps=_WARM_UP_STEPS,
        )
        self._optimizer = keras.optimizers.AdamW(schedule, _WEIGHT_DECAY, beta_2=0.98)
        self._traced: Callable[..., tf.Tensor] | None = None

    def __call__(self, batch: Batch, corpus: int) -> float:
        """Learn from a `batch` of the `corpus` with this number, and return its loss."""
        allowed = self._allowed[corpus, *batch.labels.T]
        others = [tf.constant(each) for each in (batch.targets & allowed, allowed, corpus)]
        inputs = Inputs(*map(tf.constant, batch.inputs))
        if self._traced is None:
            self.head.call(self._narrowed(inputs))  # builds the layers
            self._optimizer.build(self._weights())
            flags = tf.TensorSpec([None, allowed.shape[1]], tf.bool)
            specs = input_specs(inputs), flags, flags, tf.TensorSpec([], tf.int32)
            self._traced = tf.function(self._update, autograph=False).get_concrete_function(*specs)
        return float(self._traced(inputs, *others))

    def readouts(self) -> Readouts:
        """Those that lead from the encoder's states straight to what the head reads."""
        pairs = zip(self._principal, self._narrowing, strict=True)
        return Readouts(*(wide @ narrow.numpy() for wide, narrow in pairs))

    def _weights(self) -> list[keras.Variable]:
        return [*self.head.named_weights().values(), *self._narrowing]

    def _narrowed(self, inputs: Inputs) -> Inputs:
        widths = [matrix.shape[0] for matrix in self._narrowing]
        parts = tf.split(tf.cast(inputs.states, tf.float32), widths, 1)
        products = [tf.matmul(*pair) for pair in zip(parts, self._narrowing, strict=True)]
        return inputs._replace(states=tf.concat(products, 1))

    def _update(
        self, inputs: Inputs, targets: tf.Tensor, allowed: tf.Tensor, corpus: tf.Tensor
    ) -> tf.Tensor:
        with tf.GradientTape() as tape:
            inputs = self._narrowed(inputs)
            # Each member has its own loss, so that none leans on the others.
            logits = [member.call(inputs, training=True) for member in self.head.members]
            loss = tf.add_n([_loss(own, targets, allowed, corpus) for own in logits])
        weights = self._weights()
        self._optimizer.apply(tape.gradient(loss, weights), weights)
        return loss


def _loss(logits: Logits, targets: tf.Tensor, allowed: tf.Tensor, corpus: tf.Tensor) -> tf.Tensor:
    related = tf.cast(tf.reduce_any(targets, 1), tf.float32)
    counts = tf.cast(tf.reduce_any(allowed, 1), tf.float32)  # A corpus is silent on the others.
    own = tf.reduce_sum(logits.pairs * tf.one_hot(corpus, logits.pairs.shape[1])[:, None], 1)
    kinds = tf.nn.log_softmax(tf.where(allowed, own[:, 1:], -30.0))
    shares = tf.cast(targets, tf.float32)
    shares /= tf.maximum(tf.reduce_sum(shares, 1, keepdims=True), 1.0)
    losses = tf.nn.sigmoid_cross_entropy_with_logits(related, own[:, 0])
    losses -= tf.reduce_sum(shares * kinds, 1)
    losses += _EVIDENCE_WEIGHT * tf.nn.sigmoid_cross_entropy_with_logits(related, logits.said)
    return tf.reduce_sum(losses * counts) / (tf.reduce_sum(counts) + _USUAL_PAIRS)
