import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from bioner_tf.export.loading import Export
from bioner_tf.export.writing import export_model
from bioner_tf.model import word_cache
from bioner_tf.model.folder import load_model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.model.word_cache import WordCache


def numbers(words):
    values = tf.strings.to_number(words)[:, None] * tf.ones([1, 3])
    return values, -values


def test_only_new_words_are_computed_until_it_is_full(monkeypatch):
    monkeypatch.setattr(word_cache, "CACHE_BYTES", 4 * 2 * 3 * 4)  # four words
    cache, computed = WordCache(3), []

    def compute(places):
        new = tf.gather(words, places)
        computed.append(list(map(int, new.numpy())))
        return numbers(new)

    for call in ("12", "213", "31", "", "4567", "7654321"):
        words = tf.constant(list(call), tf.string)
        np.testing.assert_array_equal(cache.get(words, compute), numbers(words))
    assert computed == [[1, 2], [3], [4, 5, 6, 7], [7, 6, 5]]


def test_threads_that_fill_it_together_get_the_right_rows():
    cache, random = WordCache(3), np.random.default_rng(0)

    @tf.function(autograph=False)
    def get(words):
        return cache.get(words, lambda places: numbers(tf.gather(words, places)))

    get = get.get_concrete_function(tf.TensorSpec([None], tf.string))
    calls = [tf.as_string(random.choice(3000, 50, replace=False)) for _ in range(200)]
    with ThreadPoolExecutor(8) as pool:
        for words, rows in zip(calls, pool.map(get, calls), strict=True):
            np.testing.assert_array_equal(rows, numbers(words))


def test_its_memory_goes_with_it():
    cache = WordCache(3)
    handle = cache._tables[0].resource_handle
    cache.get(tf.constant(["1"]), lambda _: numbers(["1"]))
    assert tf.raw_ops.LookupTableSizeV2(table_handle=handle) == 1
    del cache
    gc.collect()
    assert tf.raw_ops.LookupTableSizeV2(table_handle=handle) == 0


@pytest.mark.parametrize("repeats", [1, 100])
def test_a_cold_and_a_warm_cache_give_the_entities_of_none(trained_folder, repeats):
    model = load_model(trained_folder)
    cached, plain = Pipeline(model, is_final=True), Pipeline(model)
    for text in ("IL-2 activates T cells.", "T cells make IL-4.", "T cells make IL-2."):
        expected = list(plain.tag_text([text] * repeats).records())
        assert expected
        found = list(cached.tag_text([text] * repeats).records())
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_two_exports_share_no_words(export, trained_folder, tmp_path):
    model = load_model(trained_folder)
    model.network.encoder.word_table.assign(-model.network.encoder.word_table.numpy())
    texts = ["IL-2 activates T cells."]
    expected = list(Pipeline(model).tag_text(texts).records())
    assert list(export.find(texts).records()) != expected
    other = Export(export_model(model, tmp_path))
    np.testing.assert_allclose(list(other.find(texts).records()), expected, atol=1e-5)
