import numpy as np
import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.vectors.glove.config import GloveConfig
from bioner_tf.vectors.glove.trainer import train_glove

TOPICS = [["IL-2", "IL-4", "TNF"], ["HeLa", "Jurkat", "U937"], ["DNA", "RNA", "mRNA"]]
# Every word meets every other, but mostly those of its own topic.
LINES = [[word for topic in TOPICS for word in topic], *TOPICS * 100]


def test_words_of_one_topic_are_neighbours():
    words, table = train_glove(LINES, GloveConfig(dimensions=10, iterations=200))
    directions = table / np.linalg.norm(table, axis=1, keepdims=True)
    for topic in TOPICS:
        nearest = np.argsort(-directions @ directions[words.index(topic[0])])[:3]
        assert {words[row] for row in nearest} == set(topic)


def test_the_seed_decides_the_result():
    one, again, other = (train_glove(LINES, GloveConfig(seed=seed))[1] for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert not np.allclose(one, other)


def test_the_last_row_is_the_mean_of_the_hundred_rarest_words():
    words, table = train_glove([[str(n) for n in range(150)]], GloveConfig(iterations=1))
    assert (words[-1], table.shape) == ("<unk>", (151, 50))
    np.testing.assert_allclose(table[-1], table[50:150].mean(axis=0))
    assert train_glove([["<unk>", "a"]], GloveConfig())[0] == ["<unk>", "a"]


@pytest.mark.parametrize("lines", [[], [[]], [["a"], ["a"]], [["a", "b"]]])
def test_text_without_a_pair_is_refused(lines):
    with pytest.raises(BionerError, match="no sentence holds two words"):
        train_glove(lines, GloveConfig(min_count=2))
