import itertools

import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.core.config import ModelConfig
from bioner_tf.core.documents import Sentence, Span
from bioner_tf.data.tags import iobes_tags
from bioner_tf.model.tag_head import TagHead
from bioner_tf.text.ragged import pad_rows
from bioner_tf.training.targets import Targets, encode_targets, tag_loss

TAGS = iobes_tags(["a", "b"])
OUTSIDE_A = ["O", "B-b", "I-b", "E-b", "S-b"]
PLAIN = Sentence(("x", "y"), (Span(0, 2, "b"),))
PARTIAL = Sentence(("x", "y", "z"), (Span(1, 2, "a"),), labels=frozenset("a"))
GUESSES = (Span(0, 1, "a"), Span(0, 2, "a"))
TAUGHT = Sentence(("x", "y", "z"), GUESSES, labels=frozenset("a"), probabilities=(0.2, 0.5))


def loss_of(head, emissions, sentences):
    (targets,) = encode_targets([sentences], TAGS)
    lengths = tf.constant([len(sentence.tokens) for sentence in sentences])
    starts = tf.cumsum(lengths, exclusive=True)
    padded = Targets(*(c if c is None else pad_rows(c, starts, lengths) for c in targets))
    return tag_loss(head, emissions, padded, lengths)


def chance(emissions, transitions, *allowed):
    """By enumeration, the probability that each token's tag is in its set. None allows all."""
    paths = np.array(list(itertools.product(range(len(TAGS)), repeat=len(allowed))))
    scores = emissions[range(len(allowed)), paths].sum(1)
    weights = np.exp(scores + transitions[paths[:, :-1], paths[:, 1:]].sum(1))
    fits = [
        all(own is None or TAGS[tag] in own for tag, own in zip(path, allowed, strict=True))
        for path in paths
    ]
    return weights[fits].sum() / weights.sum()


@pytest.mark.parametrize("crf", [True, False])
def test_each_kind_of_target_has_the_loss_that_enumeration_gives(crf):
    head = TagHead(ModelConfig(crf=crf, word_units=1), TAGS)
    emissions = np.float32(np.random.default_rng(0).normal(size=(4, 3, len(TAGS))))
    moves = head.transitions().numpy()
    plain = -np.log(chance(emissions[0], moves, ["B-b"], ["E-b"]))
    partial = -np.log(chance(emissions[1], moves, OUTSIDE_A, ["S-a"], OUTSIDE_A))
    terms = [
        (0.2, ["S-a"], None, None),
        (0.5, ["B-a"], None, None),
        (0.3, OUTSIDE_A, None, None),
        (0.5, None, ["E-a"], None),
        (0.5, None, OUTSIDE_A, None),
        (1.0, None, None, OUTSIDE_A),
    ]
    taught = -sum(share * np.log(chance(emissions[2], moves, *sets)) for share, *sets in terms)

    assert float(loss_of(head, emissions[:1, :2], [PLAIN])) == pytest.approx(plain, rel=1e-5)
    assert float(loss_of(head, emissions[:2], [PLAIN, PARTIAL])) == pytest.approx(
        plain + partial, 1e-5
    )
    mixed = loss_of(head, emissions, [PLAIN, PARTIAL, TAUGHT, Sentence(())])
    assert float(mixed) == pytest.approx(plain + partial + taught, rel=1e-5)


def test_the_gradient_leads_to_the_teachers_probabilities():
    head = TagHead(ModelConfig(word_units=1), TAGS)
    emissions = tf.Variable(tf.zeros([1, 3, len(TAGS)]))

    @tf.function(autograph=False)
    def descend():
        with tf.GradientTape() as tape:
            loss = loss_of(head, tf.convert_to_tensor(emissions), [TAUGHT])
        emissions.assign_sub(2 * tape.gradient(loss, emissions))

    for _ in range(300):
        descend()
    learnt = emissions[0].numpy(), head.transitions().numpy()
    assert chance(*learnt, ["S-a"], None, None) == pytest.approx(0.2, abs=0.01)
    assert chance(*learnt, None, ["E-a"], None) == pytest.approx(0.5, abs=0.01)
