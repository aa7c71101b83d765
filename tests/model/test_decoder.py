import dataclasses
import itertools

import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.data.tags import spans_to_tags, tags_to_spans
from bioner_tf.model.decoder import Decoder
from bioner_tf.training.initial import initial_model

LENGTHS = np.int32([4, 1, 0, 3] * 4)


def random_emissions(model):
    shape = (len(LENGTHS), LENGTHS.max(), len(model.vocabulary.tags))
    return np.float32(2 * np.random.default_rng(0).normal(size=shape))


@pytest.mark.parametrize("variant", ["blstm", "blstm-crf"])
def test_ill_formed_paths_become_entities_by_the_one_rule(tiny_job, variant):
    model = initial_model(tiny_job("paper", variant))
    emissions, names = random_emissions(model), np.array(model.vocabulary.tags)
    raw = model.network.tag_head.decode(emissions, LENGTHS).numpy()
    rewritten = Decoder(model).tags(emissions, LENGTHS).numpy()
    assert (raw != rewritten).any()
    for path, tags in zip(raw, rewritten, strict=True):
        assert list(names[tags]) == spans_to_tags(tags_to_spans(names[path]), len(path), "iobes")


@pytest.mark.parametrize(("recipe", "variant"), [("text", "blstm-crf"), ("paper", "blstm")])
def test_a_score_is_the_probability_of_that_exact_entity(tiny_job, recipe, variant):
    model = initial_model(tiny_job(recipe, variant))
    emissions, names = random_emissions(model), model.vocabulary.tags
    transitions = model.network.tag_head.transitions().numpy()
    tags = Decoder(model).tags(emissions, LENGTHS)
    scores = Decoder(model).scores(emissions, LENGTHS, tags).numpy()
    assert not scores[tags.numpy() == 0].any()

    legal = {length: [] for length in LENGTHS}
    for length, paths in legal.items():
        for path in itertools.product(range(len(names)), repeat=length):
            spans = tags_to_spans(written := [names[tag] for tag in path])
            if spans_to_tags(spans, length, "iobes") == written:
                paths.append((list(path), spans))
    checked = set()
    for row, length in enumerate(LENGTHS):
        weights = [
            (
                np.exp(emissions[row, range(length), p].sum() + transitions[p[:-1], p[1:]].sum()),
                spans,
            )
            for p, spans in legal[length]
        ]
        for span in tags_to_spans(names[tag] for tag in tags[row].numpy()):
            expected = sum(w for w, spans in weights if span in spans) / sum(w for w, _ in weights)
            np.testing.assert_allclose(scores[row, span.start : span.end], expected, atol=1.1e-4)
            checked.add(span.end - span.start)
    assert len(checked) > 1

    halved = Decoder(dataclasses.replace(model, calibration=(0.5, -1.0)))
    odds = np.sqrt(scores / (1 - scores)) * np.exp(-1)
    found = halved.scores(emissions, tf.constant(LENGTHS), tags)
    np.testing.assert_allclose(found, odds / (1 + odds), atol=1e-4)
