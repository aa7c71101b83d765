from collections import Counter

import numpy as np
import pytest

from bioner_tf.vectors.glove import counts
from bioner_tf.vectors.glove.config import GloveConfig


def count(lines, folder, **settings):
    words, shards = counts.count(iter(lines), GloveConfig(**settings), folder)
    pairs = [pair for shard in shards for pair in np.fromfile(shard, counts.PAIR).tolist()]
    cells = {(words[word], words[context]): value for word, context, value in pairs}
    assert len(cells) == len(pairs)
    return words, cells


def test_a_worked_example(tmp_path):
    # Without the rare word, the lines are "b a b c" and "c b a".
    lines = [["b", "a", "rare", "b", "c"], [], ["c", "b", "a"]]
    words, cells = count(lines, tmp_path, window=2, min_count=2)
    assert words == ["b", "a", "c"]
    assert cells == {
        ("a", "b"): 3,
        ("b", "a"): 3,
        ("b", "c"): 2,
        ("c", "b"): 2,
        ("a", "c"): 1 / 2 + 1 / 2,
        ("c", "a"): 1 / 2 + 1 / 2,
        ("b", "b"): 2 * 1 / 2,
    }


@pytest.mark.parametrize("limit", [7, 100, 100_000])
def test_the_memory_limit_does_not_change_the_counts(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(counts, "_PAIRS_IN_MEMORY", limit)
    random = np.random.RandomState(0)
    lines = [random.choice(list("abcdefgh"), size).tolist() for size in (1, 30, 0, 2, 9)]
    expected = Counter()
    for line in lines:
        for i, word in enumerate(line):
            for j, context in enumerate(line):
                if 0 < abs(i - j) <= 4:
                    expected[word, context] += 1 / abs(i - j)
    assert count(lines, tmp_path, window=4)[1] == pytest.approx(dict(expected))


def test_words_that_a_vector_file_cannot_hold_are_reported(tmp_path, caplog):
    words, cells = count([["a", "type 1", "", "b"]], tmp_path)
    assert (words, cells) == (["a", "b"], {("a", "b"): 1, ("b", "a"): 1})
    assert "white space: 2" in caplog.text
