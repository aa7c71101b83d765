"""Dropout that spends one random byte on each value, not four."""

import keras
import tensorflow as tf


class ByteDropout(keras.layers.Dropout):
    """Rates are rounded to a multiple of 1/256, which leaves the paper's 0.5 exact."""

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        threshold = min(round(256 * self.rate), 255)
        if not training or not threshold:
            return inputs
        kept = tf.cast(self._noise(tf.shape(inputs)) >= threshold, inputs.dtype)
        return inputs * (kept * (256 / (256 - threshold)))

    def _noise(self, shape: tf.Tensor) -> tf.Tensor:
        size = tf.reduce_prod(shape)
        seed = tf.cast(self.seed_generator.next(), tf.int32)
        if replica := tf.distribute.get_replica_context():  # Replicas share one generator.
            seed += tf.stack([tf.cast(replica.replica_id_in_sync_group, tf.int32), 0])
        words = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32)
        return tf.reshape(tf.reshape(tf.bitcast(words, tf.uint8), [-1])[:size], shape)
