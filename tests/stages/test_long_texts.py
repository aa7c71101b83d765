import itertools
import random
import textwrap

import pytest

from bioner_tf.data.formats import read_inputs
from bioner_tf.model.folder import load_model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.stages import long_texts


@pytest.fixture(scope="module")
def find(trained_folder):
    return Pipeline(load_model(trained_folder), is_final=True).tag_text


@pytest.fixture(autouse=True)
def small_sections(monkeypatch):
    for name, size in (("LONG", 3000), ("_SECTION", 997), ("_MARGIN", 900), ("BATCH", 2000)):
        monkeypatch.setattr(long_texts, f"{name}_CHARACTERS", size)


def places(found):
    return [record[:4] for record in found.records()]


def test_sections_give_the_entities_of_one_call(find, corpus_file):
    choose = random.Random(0)
    prose = [" ".join(document.text.split()) for document in read_inputs(corpus_file)]
    parts = [*prose, *(textwrap.fill(text, 50) for text in prose), "IL-2\nCD4\np50", "κ😀", ""]
    texts = ["\n".join(choose.choices(parts, k=count)) for count in (1, 60, 0, 5, 8, 8, 8, 90)]
    sizes = []

    def counted(texts):
        sizes.append(sum(map(len, texts)))
        return find(texts)

    expected = places(find(texts))
    assert places(long_texts.find_in_short_calls(counted, texts)) == expected
    assert len(expected) > 1000 and len(sizes) > 15 and max(sizes) < 5000


def test_entities_never_overlap_in_an_endless_sentence(find):
    found = places(long_texts.find_in_short_calls(find, ["NF-kappaB T cells IL-2 " * 500]))
    assert len(found) > 500
    assert all(before[2] <= after[1] for before, after in itertools.pairwise(found))
