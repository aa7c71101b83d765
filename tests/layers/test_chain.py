import itertools

import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.data.tags import iobes_tags
from bioner_tf.layers import chain
from bioner_tf.layers.crf import IobesRules

TAGS = 3


def case(seed, lengths, scale=1.0):
    rng = np.random.default_rng(seed)
    shape = (len(lengths), max(*lengths, 1))
    emissions = np.float32(scale * rng.normal(size=(*shape, TAGS)))
    transitions = np.float32(scale * rng.normal(size=(TAGS, TAGS)))
    return emissions, np.int32(rng.integers(TAGS, size=shape)), np.int32(lengths), transitions


def enumerate_paths(emissions, transitions):
    """Every path of one unpadded row, its probability, and log Z, in float64."""
    emissions, transitions = np.float64(emissions), np.float64(transitions)
    paths = list(itertools.product(range(TAGS), repeat=len(emissions)))
    scores = np.array(
        [
            sum(emissions[t, y] for t, y in enumerate(path))
            + sum(transitions[a, b] for a, b in itertools.pairwise(path))
            for path in paths
        ],
        np.float64,
    )
    log_z = np.logaddexp.reduce(scores)
    return paths, scores - log_z, log_z


def counts(path, shape):
    emitted, moved = np.zeros(shape), np.zeros((TAGS, TAGS))
    emitted[range(len(path)), list(path)] = 1
    for a, b in itertools.pairwise(path):
        moved[a, b] += 1
    return emitted, moved


@tf.function(
    input_signature=[
        tf.TensorSpec([None, None, TAGS]),
        tf.TensorSpec([None, None], tf.int32),
        tf.TensorSpec([None], tf.int32),
        tf.TensorSpec([TAGS, TAGS]),
    ]
)
def everything(emissions, tags, lengths, transitions):
    with tf.GradientTape() as tape:
        tape.watch([emissions, transitions])
        likelihood = chain.log_likelihood(emissions, tags, lengths, transitions)
        weighted = likelihood * tf.range(1.0, 1.0 + tf.cast(tf.size(lengths), tf.float32))
    passed = chain.messages(emissions, lengths, transitions)
    return {
        "likelihood": likelihood,
        "gradients": tape.gradient(weighted, [emissions, transitions]),
        "log_z": passed.log_partition,
        "best": chain.viterbi(emissions, lengths, transitions),
        "terms": chain.stretch_terms(passed, tags, transitions),
        "is_scalable": passed.is_scalable,
    }


@pytest.mark.parametrize("scale", [1.0, 8.0, 1000.0])
@pytest.mark.parametrize("lengths", [[1], [1, 1], [0], [1, 3], [4, 0, 2, 5]])
def test_equals_enumeration(lengths, scale):
    for seed in range(3):
        emissions, tags, lengths, transitions = inputs = case(seed, lengths, scale)
        found = tf.nest.map_structure(lambda t: t.numpy(), everything(*inputs))
        close = {"rtol": 1e-5, "atol": 2e-5 * scale}
        d_emissions, d_transitions = np.zeros_like(emissions), np.zeros_like(transitions)
        for row, length in enumerate(lengths):
            paths, log_p, log_z = enumerate_paths(emissions[row, :length], transitions)
            gold = tuple(tags[row, :length])
            np.testing.assert_allclose(found["log_z"][row], log_z, **close)
            np.testing.assert_allclose(found["likelihood"][row], log_p[paths.index(gold)], **close)
            assert tuple(found["best"][row, :length]) == paths[np.argmax(log_p)]
            assert not found["best"][row, length:].any()
            for path, p in zip(paths, np.exp(log_p), strict=True):
                emitted, moved = counts(path, emissions[row].shape)
                d_emissions[row] += (row + 1) * ((path == gold) - p) * emitted
                d_transitions += (row + 1) * ((path == gold) - p) * moved
            marginals, links = (terms[row] for terms in found["terms"])
            for a, b in itertools.combinations(range(length + 1), 2):
                expected = np.logaddexp.reduce(log_p[[path[a:b] == gold[a:b] for path in paths]])
                np.testing.assert_allclose(
                    marginals[b - 1] + links[a + 1 : b].sum(), expected, **close
                )
        np.testing.assert_allclose(found["gradients"][0], d_emissions, atol=1e-4)
        np.testing.assert_allclose(found["gradients"][1], d_transitions, atol=1e-4)


def test_the_cases_above_take_both_routes():
    assert everything(*case(0, [4, 5], scale=1.0))["is_scalable"]
    assert not everything(*case(0, [4, 5], scale=1000.0))["is_scalable"]


def test_constraints_and_padding_keep_to_the_quick_route():
    emissions, transitions = IobesRules(iobes_tags(["gene"])).apply(
        tf.zeros([2, 4, 5]), tf.constant([2, 4]), tf.zeros([5, 5])
    )
    passed = chain.messages(emissions, tf.constant([2, 4]), transitions)
    assert passed.is_scalable
    # Two tokens have five legal paths: OO, OS, SO, SS and BE.
    assert float(passed.log_partition[0]) == pytest.approx(np.log(5))


def test_the_padding_may_hold_anything():
    emissions, tags, lengths, transitions = case(1, [2, 5, 0])
    clean = everything(emissions, tags, lengths, transitions)
    padding = np.arange(5) >= lengths[:, None]
    emissions[padding], tags[padding] = np.nan, 0
    dirty = everything(emissions, tags, lengths, transitions)
    for key in ("likelihood", "gradients", "best"):
        tf.nest.map_structure(np.testing.assert_array_equal, clean[key], dirty[key])


def test_a_long_sentence_keeps_its_length_and_precision():
    emissions, tags, lengths, _ = case(2, [700, 130])
    found = everything(emissions, tags, lengths, np.zeros((TAGS, TAGS), np.float32))
    log_p = np.take_along_axis(tf.nn.log_softmax(np.float64(emissions)).numpy(), tags[..., None], 2)
    np.testing.assert_allclose(found["likelihood"], [log_p[0].sum(), log_p[1, :130].sum()], 1e-5)
    np.testing.assert_array_equal(found["best"][0], emissions[0].argmax(-1))
