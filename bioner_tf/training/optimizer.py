"""Adam as TensorFlow 1 ran it, with an optional moving average of the weights."""

from collections.abc import Mapping
from typing import Any

import tensorflow as tf

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Adam:
    """Updates each weight in one fused op, and keeps its state under the weights' names.

    As in TensorFlow 1, the moments of a table's unused rows decay too, and those rows move. Build
    it in the same `tf.distribute` scope as the weights.

    Args:
        weights: by name.
        learning_rate: the first; assign to the attribute of that name to change it.
        averaged_steps: keep in `averages` a moving average over about this many steps.
    """

    def __init__(
        self, weights: Mapping[str, tf.Variable], learning_rate: float, averaged_steps: int = 0
    ) -> None:
        def zeros() -> dict[str, tf.Variable]:
            return {n: tf.Variable(tf.zeros(w.shape), trainable=False) for n, w in weights.items()}

        self._weights = weights
        self._averaged_steps = averaged_steps
        self.learning_rate = tf.Variable(learning_rate, dtype=tf.float32, trainable=False)
        self.steps = tf.Variable(0, dtype=tf.int64, trainable=False)
        self.first, self.second = zeros(), zeros()
        self.averages = zeros() if averaged_steps else {}

    def state(self) -> dict[str, tf.Variable]:
        """All that a checkpoint must hold, but for the weights themselves."""
        groups = {"first": self.first, "second": self.second, "averages": self.averages}
        named = {f"{group}/{n}": v for group, own in groups.items() for n, v in own.items()}
        return named | {"steps": self.steps}

    def apply(self, gradients: Mapping[str, Any]) -> None:
        """Take one step with these weights' gradients, summed over the replicas."""
        dense = {name: tf.convert_to_tensor(gradient) for name, gradient in gradients.items()}
        tf.distribute.get_replica_context().merge_call(self._apply_everywhere, (dense,))

    def _apply_everywhere(self, strategy: Any, gradients: Mapping[str, Any]) -> None:
        pairs = [(gradient, self._weights[name]) for name, gradient in gradients.items()]
        summed = strategy.extended.batch_reduce_to("SUM", pairs)
        for name, gradient in zip(gradients, summed, strict=True):
            own = (gradient, self.first[name], self.second[name], self.averages.get(name))
            strategy.extended.update(self._weights[name], self._step, own)
        self.steps.assign_add(1)

    def _step(self, weight: Any, gradient: Any, first: Any, second: Any, average: Any) -> None:
        done = tf.cast(self.steps, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=weight.handle,
            m=first.handle,
            v=second.handle,
            beta1_power=BETA_1 ** (done + 1),
            beta2_power=BETA_2 ** (done + 1),
            lr=self.learning_rate,
            beta1=BETA_1,
            beta2=BETA_2,
            epsilon=EPSILON,
            grad=gradient,
        )
        if average is not None:
            # A fixed momentum would leave a short run with mostly its initial values.
            window = tf.clip_by_value(done / 4, 1, self._averaged_steps)
            average.assign(average + (weight - average) / window)
