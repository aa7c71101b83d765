import numpy as np
import tensorflow as tf

from bioner_tf.training.optimizer import Adam
from bioner_tf.training.row_adam import RowAdam


def test_rows_that_catch_up_equal_dense_adam():
    random = np.random.default_rng(0)
    start = random.normal(0, 0.1, (40, 6)).astype(np.float32)
    # From rows in most batches to rows that wait for hundreds of steps, and gradients from far
    # above epsilon to below it.
    chances, scales = np.geomspace(0.9, 0.002, 40), np.geomspace(1, 1e-9, 6)
    table = tf.Variable(start)
    clock = Adam({"table": table}, 0.001)
    adam = RowAdam(table, "table", clock)

    @tf.function(
        input_signature=[tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, 6])], autograph=False
    )
    def step(rows, gradient):
        adam.catch_up(rows)
        seen = tf.gather(table, rows)
        adam.apply(rows, gradient)
        clock.steps.assign_add(1)
        return seen

    dense, m, v, rate = start.astype(np.float64), 0.0, 0.0, 0.001
    for number in range(1, 801):
        is_used = random.random(40) < chances
        gradient = random.normal(size=(40, 6)) * scales * is_used[:, None]
        seen = step(np.flatnonzero(is_used), gradient[is_used])
        np.testing.assert_allclose(seen, dense[is_used], atol=2e-6)
        m, v = 0.9 * m + 0.1 * gradient, 0.999 * v + 0.001 * gradient**2
        dense -= rate * np.sqrt(1 - 0.999**number) / (1 - 0.9**number) * m / (np.sqrt(v) + 1e-8)
        if number % 400 == 0:
            adam.settle()
            clock.learning_rate.assign(rate := 0.9 * rate)

    assert np.abs(dense - start).max() > 0.02
    np.testing.assert_allclose(table, dense, atol=2e-6)
    np.testing.assert_allclose(clock.second["table"], v, rtol=1e-4)
