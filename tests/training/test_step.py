import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.core.config import FULL_MODEL
from bioner_tf.layers.layouts import Packed, Padded
from bioner_tf.training import step as step_module
from bioner_tf.training.initial import initial_model
from bioner_tf.training.optimizer import Adam
from bioner_tf.training.step import TrainStep


@pytest.mark.parametrize("variant", ["blstm", FULL_MODEL])
def test_steps_change_every_weight_and_trace_once(tiny_job, variant, monkeypatch):
    traces, real_loss = [], step_module.tag_loss
    monkeypatch.setattr(step_module, "tag_loss", lambda *a: traces.append(1) or real_loss(*a))
    job = tiny_job("paper", variant)
    model = initial_model(job)
    before = model.network.get_weights()
    step = TrainStep(model, job.train)
    step(job.examples.train[:8])
    for weight, old in zip(model.network.weights, before, strict=True):
        assert (weight.numpy() != old).any(), weight.path
    for start in range(20):
        step(job.examples.train[start : start + 1 + start % 7])
    assert len(traces) == 1


@pytest.mark.parametrize(("variant", "recurrence"), [("blstm", Padded), (FULL_MODEL, Packed)])
def test_two_devices_give_the_loss_and_gradients_of_one(tiny_job, two_devices, variant, recurrence):
    job = tiny_job("paper", variant)
    job = dataclasses.replace(job, model=dataclasses.replace(job.model, dropout=0))

    def run(strategy, recurrence):
        with strategy.scope():
            model = initial_model(job)
            step = TrainStep(model, job.train, recurrence)
        # The second batch leaves one replica nothing. Adam's first moment sums the gradients.
        losses = [step(job.examples.train[:7]), step(job.examples.train[7:8])]
        step.settle()
        return [losses, *(moment.numpy() for moment in step.optimizer.first.values())]

    for one, mirrored in zip(
        run(tf.distribute.get_strategy(), Packed), run(two_devices, recurrence), strict=True
    ):
        np.testing.assert_allclose(mirrored, one, rtol=1e-3, atol=1e-5)


def test_fused_adam_equals_stock_adam_also_on_unused_rows():
    ours, stock = (keras.Variable(np.ones((3, 2), np.float32)) for _ in range(2))
    fused, adam = Adam({"table": ours.value}, 0.1), keras.optimizers.Adam(0.1, epsilon=1e-8)
    for row in (0, 1, 0):
        gradient = tf.IndexedSlices(tf.constant([[1.0, -1e-7]] * 2), tf.constant([row] * 2), [3, 2])
        fused.apply({"table": gradient})
        adam.apply([tf.convert_to_tensor(gradient)], [stock])
    np.testing.assert_allclose(ours, stock, rtol=1e-5)
    assert ours.numpy()[0, 0] < 0.8
