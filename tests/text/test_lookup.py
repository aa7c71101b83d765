import os
import subprocess
import sys

import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from bioner_tf.text.batching import encode_texts
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS, fold, folds
from bioner_tf.text.lookup import Lookup, Spellings, Vocabulary

VOCABULARY = Vocabulary(("NF-kappaB", "a", "", "я"), "NF-kapBя", ("protein",))


@pytest.mark.parametrize(
    ("token", "spelling"),
    [
        ("NF-κB", "NF-kappaB"),
        ("TNF–α", "TNF-alpha"),
        ("IL‑2", "IL-2"),
        ("CD4⁺CD8⁻", "CD4+CD8-"),
        ("H₂O₂", "H2O2"),
        ("IFN-λ", "IFN-lambda"),
        ("ΔNp63", "DeltaNp63"),
        ("µg", "mug"),
        ("𝛽", "beta"),
        ("5′", "5'"),
        ("Sjögren", "Sjogren"),
        ("ﬁbro\u00adnectin", "fibronectin"),
        ("белый", "белый"),
    ],
)
def test_folding(token, spelling):
    assert fold(token) == spelling


def test_folding_twice_changes_nothing():
    assert all(fold(text) == text for text in folds().values())


@pytest.fixture(scope="module")
def look_up():
    lookup, strings = Lookup(VOCABULARY), tf.TensorSpec([None], tf.string)
    return tf.function(lambda tokens: lookup.words(Spellings(tokens)), input_signature=[strings])


@given(st.lists(st.text("NF-κBaя\u00ad😀\U000e0041⁺", max_size=6), max_size=5))
@example(["NF-κB", "κ" * 300, "a" + "😀" * 300, "\u00ad" * 200 + "a", ""])
def test_the_graph_folds_as_python_does(look_up, tokens):
    found = look_up(encode_texts(tokens))
    for token, word_id, char_ids, length in zip(tokens, *found, strict=True):
        word = fold(token)
        assert word_id == (VOCABULARY.words.index(word) + 1 if word in VOCABULARY.words else 0)
        assert list(char_ids[:length]) == [VOCABULARY.characters.find(c) + 1 for c in word]
        assert length <= MAX_TOKEN_CHARACTERS


def test_a_batch_holds_each_distinct_word_once():
    tokens = Spellings(tf.constant(["a", "я", "a", "b"]))
    batch = Lookup(VOCABULARY).batch(tokens, tf.constant([1, 0, 3]))
    assert batch.words.word_ids.numpy().tolist() == [2, 4, 0]
    assert batch.rows.numpy().tolist() == [[0, 0, 0], [0, 0, 0], [1, 0, 2]]


def test_lower_case_is_the_same_in_every_locale_and_python():
    # U+A7DC became the capital of U+019B only in Unicode 16.
    script = (
        "import tensorflow as tf; from bioner_tf.text.lookup import *;"
        "words = Vocabulary(('il', '\\u044f', '\\u019b'), '', (), lower_case=True);"
        "tokens = ['IL', '\\u042f', '\\ua7dc'];"
        "print(Lookup(words).words(Spellings(tf.constant(tokens))).word_ids.numpy(),"
        " [words.key(token) in words.words for token in tokens])"
    )
    turkish = os.environ | {"LC_ALL": "tr_TR.UTF-8"}
    found = subprocess.check_output([sys.executable, "-c", script], env=turkish, text=True)
    assert found == "[1 2 0] [True, True, False]\n"
