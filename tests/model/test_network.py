import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.core.config import FULL_MODEL, VARIANTS, ModelConfig, TrainConfig, recipe
from bioner_tf.core.documents import Sentence
from bioner_tf.layers.dropout import ByteDropout
from bioner_tf.layers.layouts import Packed, Padded
from bioner_tf.model.network import Network
from bioner_tf.text.lookup import Lookup, Vocabulary, flatten
from bioner_tf.training.initial import initial_model
from bioner_tf.training.targets import Targets, tag_loss


def test_the_paper_recipe_is_table_1():
    shape, config = recipe("paper")
    assert (shape, config) == (ModelConfig(), TrainConfig())
    assert (shape.word_dim, shape.char_dim, shape.char_units, shape.word_units) == (
        300,
        100,
        100,
        300,
    )
    assert (config.learning_rate, config.decay, shape.dropout) == (0.001, 0.9, 0.5)
    assert (config.batch_size, config.epochs, config.patience) == (40, 50, 10)
    assert (config.validation_share, config.split_by) == (0.2, "sentences")
    assert not shape.constrained
    assert not shape.splits_tokens


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_has_the_parts_that_its_name_says(tiny_job, variant):
    weights = initial_model(tiny_job("paper", variant)).network.named_weights()
    assert ("transitions" in weights) == ("crf" in variant)
    assert ("char_table" in weights) == ("char" in variant)
    assert weights["word_table"].trainable


@pytest.mark.parametrize("variant", ["blstm", FULL_MODEL])
def test_both_recurrences_give_the_same_emissions_and_gradients(tiny_job, variant):
    job = tiny_job("paper", variant)
    model = initial_model(dataclasses.replace(job, model=dataclasses.replace(job.model, dropout=0)))
    network = model.network
    rows = [("IL-2", "binds", "IL-2", "未知"), (), ("monocytes",), ("", "in")]
    tokens, lengths = flatten(list(map(Sentence, rows)))
    batch = Lookup(model.vocabulary).batch(tokens, lengths)
    tags = tf.reshape(tf.range(16) % network.tag_head.tag_count, [4, 4])

    def run(recurrence):
        with tf.GradientTape() as tape:
            emissions = network(batch, recurrence=recurrence, training=True)
            loss = tag_loss(network.tag_head, emissions, Targets(tags), batch.lengths)
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, network.trainable_weights))
        encoder, head = network.encoder, network.tag_head
        projected = encoder.word_encoder.project(encoder.embed(batch.words, recurrence), recurrence)
        quick = encoder.read_projected(projected, batch.rows, lengths, recurrence, head.readouts())
        np.testing.assert_allclose(head.join(quick), emissions, atol=1e-6)
        return [emissions, *gradients]

    for packed, padded in zip(run(Packed), run(Padded), strict=True):
        assert np.any(padded)
        np.testing.assert_allclose(packed, padded, atol=1e-5)


def test_the_named_weights_are_all_the_weights(tiny_job):
    network = initial_model(tiny_job()).network
    assert sorted(map(id, network.named_weights().values())) == sorted(map(id, network.weights))


def test_dropout_keeps_half_anew_each_time_and_keeps_the_mean():
    keras.utils.set_random_seed(0)
    dropout, ones = ByteDropout(0.5), tf.ones([333, 301])
    first, second = dropout(ones, training=True).numpy(), dropout(ones, training=True).numpy()
    assert set(np.unique(first)) == {0, 2}
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert (first == second).mean() == pytest.approx(0.5, abs=0.01)
    np.testing.assert_array_equal(dropout(ones), ones)


def test_replicas_drop_different_values(two_devices):
    with two_devices.scope():
        dropout = ByteDropout(0.5)
    dropped = two_devices.run(lambda: dropout(tf.ones([100]), training=True))
    assert not np.array_equal(*two_devices.experimental_local_results(dropped))


def test_tables_and_transitions_start_glorot_uniform_as_in_tensorflow_1():
    keras.utils.set_random_seed(0)
    vocabulary = Vocabulary(tuple(map(str, range(50))), "abcdefghij", tuple("vwxyz"))
    weights = Network(ModelConfig(pretrained_words=False), vocabulary).named_weights()
    for name in ("word_table", "char_table", "dense.kernel", "transitions"):
        limit = np.sqrt(6 / sum(weights[name].shape))
        assert 0.97 * limit < np.abs(weights[name]).max() <= limit
    assert not np.any(weights["dense.bias"])
