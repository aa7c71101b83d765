import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.core.documents import Sentence
from bioner_tf.layers.layouts import Packed, Padded
from bioner_tf.text.lookup import Lookup, flatten
from bioner_tf.training.initial import initial_model
from bioner_tf.training.language_model import NextWord
from bioner_tf.training.step import TrainStep


@pytest.mark.parametrize("recurrence", [Packed, Padded])
def test_the_loss_is_that_of_guessing_each_neighbour_token_by_token(tiny_job, recurrence):
    job = tiny_job("best")
    shape = dataclasses.replace(job.model, dropout=0)
    model = initial_model(dataclasses.replace(job, model=shape))
    network, head = model.network.encoder, NextWord(model.network.config)
    sentences = [Sentence(("cells",)), *job.examples.train[:3]]
    batch = Lookup(model.vocabulary).batch(*flatten(sentences))
    vectors = network.vectors(batch.words)
    found = head.total_loss(network(batch, recurrence=recurrence, training=True), batch, vectors)

    table, encoder, expected = network.embed(batch.words, Packed), network.word_encoder, 0
    directions = zip(
        (encoder.forward, encoder.backward),
        head.queries,
        tf.split(head.keys(vectors), 2, 1),
        (1, -1),
        strict=True,
    )
    for lstm, query, keys, order in directions:
        for rows, length in zip(batch.rows.numpy(), batch.lengths.numpy(), strict=True):
            read = rows[:length][::order]
            states = lstm(tf.gather(table, read)[None])[0]
            log_p = tf.nn.log_softmax(query(states) @ tf.transpose(keys)).numpy()
            expected -= sum(log_p[place, row] for place, row in enumerate(read[1:]))
    assert float(found) == pytest.approx(expected, rel=1e-4)


def test_its_weights_learn_but_are_no_part_of_the_model(tiny_job):
    job = tiny_job("best", "glove-blstm")
    model = initial_model(job)
    step = TrainStep(model, job.train)
    before = [weight.numpy() for weight in step.weights.values()]
    step(job.examples.train[:8])
    assert len(step.weights) > len(model.network.trainable_weights)
    assert all(np.any(new != old) for new, old in zip(step.weights.values(), before, strict=True))


@pytest.mark.parametrize("recurrence", [Packed, Padded])
def test_the_best_recipe_trains_and_averages_on_two_devices(tiny_job, two_devices, recurrence):
    job = tiny_job("best", "glove-blstm")
    with two_devices.scope():
        model = initial_model(job)
        step = TrainStep(model, job.train, recurrence)
    losses = [step(job.examples.train[:8]) for _ in range(8)]
    assert losses[-1] < losses[0]
    latest = model.network.tag_head.dense.bias.numpy()
    assert 0 < np.abs(step.optimizer.averages["dense.bias"].numpy() - latest).max() < 0.1


def test_batches_of_fixed_shape_give_the_same_gradients(tiny_job):
    job = tiny_job("best")
    job = dataclasses.replace(job, model=dataclasses.replace(job.model, dropout=0))
    moments = []
    for recurrence in (Packed, Padded):
        model = initial_model(job)
        step = TrainStep(model, job.train, recurrence)
        step(job.examples.train[:7])
        moments.append([moment.numpy() for moment in step.optimizer.first.values()])
    for packed, padded in zip(*moments, strict=True):
        np.testing.assert_allclose(padded, packed, rtol=1e-3, atol=1e-6)
