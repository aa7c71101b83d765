"""Adam as TensorFlow 1 ran it, with an optional moving average of the weights."""

from collections.abc import Sequence

import keras
import tensorflow as tf


class FusedAdam(keras.optimizers.Adam):
    """Keras's Adam with TensorFlow 1's epsilon, in one pass over each weight.

    As in TensorFlow 1, the moments of a table's unused rows decay too, and those rows move.
    """

    def __init__(self, learning_rate: float, averaged_steps: int = 0) -> None:
        super().__init__(learning_rate, epsilon=1e-8, use_ema=averaged_steps > 0)
        self._averaged_steps = averaged_steps

    def moments(self, variable: keras.Variable) -> tuple[tf.Variable, tf.Variable]:
        index = self._get_variable_index(variable)
        return self._momentums[index].value, self._velocities[index].value

    def _update_model_variables_moving_average(self, variables: Sequence[keras.Variable]) -> None:
        # Keras's fixed momentum would leave a short run with mostly its initial values.
        steps = tf.clip_by_value(tf.cast(self.iterations, tf.float32) / 4, 1, self._averaged_steps)
        for variable, average in zip(variables, self._model_variables_moving_average, strict=True):
            average.assign(average + (variable - average) / steps)

    def update_step(
        self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor
    ) -> None:
        first, second = self.moments(variable)
        step = tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=first.handle,
            v=second.handle,
            beta1_power=tf.pow(self.beta_1, step),
            beta2_power=tf.pow(self.beta_2, step),
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=tf.convert_to_tensor(gradient),
        )
