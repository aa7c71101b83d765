"""Adam for a large table of which each batch reads a few rows.

TensorFlow 1 decays the moments of every row at every step, so a row keeps moving after the batch
that used it. Doing so takes a pass over the whole table. But without a gradient, all that a row
does follows from its two moments, so its missed steps can be taken at once, when it is next read.
"""

import tensorflow as tf

from bioner_tf.training.optimizer import BETA_1, BETA_2, EPSILON, Adam

# The first moment shrinks by 0.9 a step. After this many, its steps vanish in float32.
_MOVING_STEPS = 192


class RowAdam:
    """Gives a table the values that dense Adam would, touching only the rows that are read.

    For each batch call `catch_up`, compute the gradient, and call `apply` before the optimiser's
    own step. Call `settle` before anything else reads the table or the learning rate changes.

    Args:
        table: `[rows, width]`.
        name: under which the optimiser keeps the table's moments.
        optimizer: also gives the learning rate and the count of steps.
    """

    def __init__(self, table: tf.Variable, name: str, optimizer: Adam) -> None:
        self._variables = (table, optimizer.first[name], optimizer.second[name])
        self._optimizer = optimizer
        # The steps that each row has missed. All are 0 once settled, so no checkpoint holds them.
        self._missed = tf.Variable(tf.zeros(table.shape[0]), trainable=False)

    def catch_up(self, rows: tf.Tensor) -> None:
        """Take the steps that these distinct rows have missed."""
        values, first, second = (tf.gather(variable, rows) for variable in self._variables)
        missed = tf.gather(self._missed, rows)[:, None]
        later = tf.range(1.0, _MOVING_STEPS + 1)
        rates = self._rate(tf.cast(self._optimizer.steps, tf.float32) - missed + later)
        weights = tf.where(later <= missed, rates * BETA_1**later, 0.0)
        # The j-th step is weights[j] * first / (shrinkage[j] * sqrt(second) + epsilon). The
        # shrinkage is within a few percent of 1, so its mean gives their sum to five digits.
        total = tf.reduce_sum(weights, 1, keepdims=True)
        unshrunk = tf.reduce_sum(weights / BETA_2 ** (later / 2), 1, keepdims=True)
        shrinkage = tf.math.divide_no_nan(total, unshrunk)
        values -= total * first / (shrinkage * tf.sqrt(second) + EPSILON)
        self._store(rows, values, first * BETA_1**missed, second * BETA_2**missed)

    def apply(self, rows: tf.Tensor, gradient: tf.Tensor) -> None:
        """Take one step, given the gradient of the rows that have just caught up."""
        values, first, second = (tf.gather(variable, rows) for variable in self._variables)
        first += (gradient - first) * (1 - BETA_1)
        second += (tf.square(gradient) - second) * (1 - BETA_2)
        rate = self._rate(tf.cast(self._optimizer.steps + 1, tf.float32))
        self._missed.assign_add(tf.ones_like(self._missed))
        self._store(rows, values - rate * first / (tf.sqrt(second) + EPSILON), first, second)

    def settle(self) -> None:
        """Bring every row up to date."""
        self.catch_up(tf.range(self._missed.shape[0]))

    def _rate(self, step: tf.Tensor) -> tf.Tensor:
        return self._optimizer.learning_rate * tf.sqrt(1 - BETA_2**step) / (1 - BETA_1**step)

    def _store(self, rows: tf.Tensor, *values: tf.Tensor) -> None:
        for variable, value in zip(self._variables, values, strict=True):
            variable.scatter_update(tf.IndexedSlices(value, rows))
        self._missed.scatter_update(tf.IndexedSlices(tf.zeros_like(rows, tf.float32), rows))
