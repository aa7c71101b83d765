import itertools
import subprocess
import sys

import keras
import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.data.tags import iobes_tags, spans_to_tags, tags_to_spans
from bioner_tf.layers import CRF, CharEncoder, CRFLoss, WordEncoder

TAGS = iobes_tags(["DNA", "RNA"])


def tagger(kernel="auto"):
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input((None, None), dtype="int32"),
            CharEncoder(5, char_dim=4, units=4, kernel=kernel),
            WordEncoder(6, kernel=kernel),
            keras.layers.Dense(3),
            CRF(),
        ]
    )
    optimizer = keras.optimizers.Adam(0.05)
    model.compile(optimizer, CRFLoss(), metrics=["accuracy"], jit_compile=kernel == "padded")
    return model


def examples():
    """Words of two characters, padded on the left; the first character decides the tag."""
    rng = np.random.default_rng(0)
    mask = np.arange(6) >= rng.integers(0, 6, (32, 1))
    spellings = rng.integers(1, 4, (32, 6, 2)) * mask[..., None]
    return np.int32(spellings), np.maximum(spellings[..., 0] - 1, 0), mask


@pytest.mark.parametrize("kernel", ["packed", "padded"])
def test_the_layers_learn_through_fit(kernel):
    spellings, tags, mask = examples()
    model = tagger(kernel)
    before = model.get_weights()
    history = model.fit(spellings, tags, epochs=30, verbose=0).history
    assert history["accuracy"][-1] == pytest.approx(1)
    assert 0 < history["loss"][-1] < history["loss"][0] / 10
    assert all((old != new).any() for old, new in zip(before, model.get_weights(), strict=True))
    predicted = model.predict(spellings, verbose=0)
    np.testing.assert_array_equal(predicted.argmax(-1)[mask], tags[mask])
    assert not predicted[~mask].any()


def test_a_saved_model_predicts_and_trains_on_in_a_new_process(tmp_path):
    spellings, tags, _ = examples()
    model = tagger()
    model.train_on_batch(spellings, tags)
    model.save(tmp_path / "model.keras")
    np.savez(tmp_path / "data.npz", x=spellings, y=tags)
    program = """
import keras, numpy as np, bioner_tf.layers
model, data = keras.saving.load_model("model.keras"), np.load("data.npz")
predicted = model(data["x"])
model.train_on_batch(data["x"], data["y"])
np.savez("out.npz", predicted=predicted, transitions=model.get_weights()[-1])
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    loaded = np.load(tmp_path / "out.npz")
    np.testing.assert_array_equal(loaded["predicted"], model(spellings))
    model.train_on_batch(spellings, tags)
    np.testing.assert_allclose(loaded["transitions"], model.get_weights()[-1], atol=1e-6)


def test_a_model_exports(tmp_path):
    spellings, _, _ = examples()
    model = tagger()
    expected = model(spellings)
    model.export(str(tmp_path), verbose=False)
    loaded = tf.saved_model.load(tmp_path)
    np.testing.assert_array_equal(loaded.serve(spellings), expected)


def test_fit_on_two_devices_gives_the_loss_of_one(two_devices):
    spellings, tags, _ = examples()
    with two_devices.scope():
        model = tagger()
    losses = [m.fit(spellings, tags, verbose=0).history["loss"] for m in (model, tagger())]
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)


def test_the_loss_is_the_weighted_mean_over_sentences():
    crf, emissions = CRF(), tf.random.stateless_normal([2, 3, 4], [0, 1])
    tags, mask = np.array([[1, 2, -100], [0, 3, 3]]), tf.constant([[1, 1, 0], [1, 1, 1]]) > 0
    alone = [
        -crf.log_likelihood(emissions[:1, :2], tags[:1, :2])[0],
        -crf.log_likelihood(emissions[1:], tags[1:])[0],
    ]
    loss = CRFLoss()(tags, crf(emissions, mask=mask), sample_weight=np.array([1.0, 3.0]))
    assert float(loss) == pytest.approx(float(alone[0] + 3 * alone[1]) / 2, rel=1e-5)


def test_misuse_is_named():
    crf, emissions = CRF(), tf.zeros([1, 2, 3])
    with pytest.raises(ValueError, match="output of a CRF layer"):
        CRFLoss()(np.zeros((1, 2)), emissions)
    with pytest.raises(tf.errors.InvalidArgumentError, match="computed in the same"):
        tf.function(CRFLoss().__call__)(tf.zeros([1, 2]), crf(emissions))
    with pytest.raises(ValueError, match="tag ids of shape"):
        CRFLoss()(np.zeros((1, 2, 3)), crf(emissions))
    with pytest.raises(ValueError, match="one sample weight for each"):
        CRFLoss()(np.zeros((1, 2)), crf(emissions), np.ones((1, 2)))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"must lie in \[0, 3\)"):
        crf.log_likelihood(emissions, [[0, 3]])


@pytest.mark.parametrize("length", [1, 2, 4])
def test_constraints_give_the_distribution_over_legal_paths(length):
    def is_legal(path):
        names = [TAGS[tag] for tag in path]
        return spans_to_tags(tags_to_spans(names), length, "iobes") == names

    paths = np.array(list(filter(is_legal, itertools.product(range(len(TAGS)), repeat=length))))
    emissions = 3 * tf.random.stateless_normal([8, length, len(TAGS)], [length, 0]).numpy()
    crf = CRF(TAGS)
    best, marginals = crf(emissions).numpy().argmax(-1), crf.marginals(emissions)
    moves = crf.transitions.numpy()[paths[:, :-1], paths[:, 1:]].sum(1)
    for row, scores in enumerate(emissions):
        p = np.exp(np.float64(scores[range(length), paths].sum(1) + moves))
        np.testing.assert_array_equal(best[row], paths[p.argmax()])
        expected = np.tensordot(p / p.sum(), np.eye(len(TAGS))[paths], 1)
        np.testing.assert_allclose(marginals[row], expected, atol=1e-5)


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision_leaves_the_crf_in_float32(policy):
    spellings, tags, _ = examples()
    expected = tagger().train_on_batch(spellings, tags)[0]
    keras.config.set_dtype_policy(policy)
    try:
        model = tagger()
        assert model.layers[-2].compute_dtype != "float32"
        assert model(spellings).dtype == tf.float32
        assert model.train_on_batch(spellings, tags)[0] == pytest.approx(expected, rel=0.02)
    finally:
        keras.config.set_dtype_policy("float32")
