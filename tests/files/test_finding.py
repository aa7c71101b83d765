import glob
import itertools
import os
from pathlib import Path

import pytest

from bioner_tf.files.finding import as_regex, local_matches

NAMES = ("a.x", "b.y", ".h.x", "d/a.x", "d/e/b.x", "d/e/d/a.y", "d/.h/a.x", "e/a.x", "[d]/a.x")
PARTS = ("*", "**", "d", "?", "[de]", "*.x", "a.*", "[[]d]")


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, NAMES):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def test_patterns_agree_with_the_standard_library(tree):
    for size in (1, 2, 3):
        for pattern in map("/".join, itertools.product(PARTS, repeat=size)):
            expected = set(filter(os.path.isfile, glob.glob(pattern, recursive=True)))  # noqa: PTH207
            assert {str(path) for path in local_matches(pattern) if path.is_file()} == expected
            assert set(filter(as_regex(pattern).match, NAMES)) == expected, pattern


def test_two_stars_cross_folders_within_a_name_too(tree):
    assert local_matches("d**.x") == [Path("d/a.x"), Path("d/e/b.x")]


def test_a_sentence_matches_nothing():
    assert local_matches("Does [3H]-thymidine bind? " * 50) == []
