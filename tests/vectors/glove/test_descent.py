import math

import numpy as np
from pytest import approx

from bioner_tf.vectors.glove.counts import PAIR
from bioner_tf.vectors.glove.descent import descend


def update(word, context, count, x_max, start=1):
    weights = np.array([[word], [context]], np.float32)
    squares = np.full_like(weights, start)
    loss = descend(np.array([(0, 0, count)], PAIR), weights, squares, x_max)
    return loss, weights[:, 0], squares[:, 0]


def test_one_update_worked_by_hand():
    # The error is 1*3 + 2*-1 + 0.5 + 2.5 - ln 1 = 4, the weight (1/16)^0.75 = 1/8, the slope 0.5.
    # So the word's steps are 0.05 * 0.5 * (3, -1), and all steps are divided by sqrt(4).
    loss, weights, squares = update([1, 2, 0.5], [3, -1, 2.5], count=1, x_max=16.0, start=4)
    assert loss == approx(1)
    assert weights == approx(np.array([[0.9625, 2.0125, 0.25], [2.9875, -1.025, 2.25]]))
    assert squares == approx(4 + np.array([[0.075, 0.025, 0.5], [0.025, 0.05, 0.5]]) ** 2)


def test_the_weight_stops_at_one_and_only_vector_gradients_are_clipped():
    error = 400 - math.log(1000)
    loss, weights, _ = update([20, 0], [20, 0], count=1000, x_max=100.0)
    assert loss == approx(error**2 / 2)
    assert weights == approx(np.array([[20 - 0.05 * 100, -error]] * 2))
