import html

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.text.batching import encode_texts
from bioner_tf.text.markup import Plain, without_markup

KEPT = ["IL", "κ", " ", "😀", "P<0.05", "<tm1>", "a<b and c>d", "R&D;", "&", "<", "&#;", "<i "]
REFERENCES = ["&kappa;", "&Kappa;", "&lt;", "&amp;", "&#954;", "&#x3BA;", "&#X1f600;", "&sup2;"]
READINGS = {
    **{piece: piece for piece in KEPT},
    **{reference: html.unescape(reference) for reference in REFERENCES},
    **dict.fromkeys(["<i>", "</I>", "<sup>", "<span class='é'>", "</jats:italic>"], ""),
    **dict.fromkeys(["<h4>", "</p>", "<br />"], "\n\n"),
}


@pytest.fixture(scope="module")
def plain():
    traced = tf.function(without_markup, autograph=False)
    return traced.get_concrete_function(tf.TensorSpec([None], tf.string))


@given(st.lists(st.lists(st.sampled_from(list(READINGS)), max_size=8), max_size=4))
def test_each_piece_is_read_alone_and_leads_back_to_its_place(plain, texts):
    found = plain(encode_texts(map("".join, texts)))
    expected = ["".join(READINGS[piece] for piece in pieces) for pieces in texts]
    assert [text.decode() for text in found.texts.numpy()] == expected
    for row, pieces in enumerate(texts):
        start = original = 0
        for piece in pieces:
            end = start + len(READINGS[piece])
            if piece in KEPT or piece in REFERENCES:
                offsets = Plain(*found).original_offsets(*tf.constant([[row], [start], [end]]))
                assert [int(offset[0]) for offset in offsets] == [original, original + len(piece)]
            start, original = end, original + len(piece)


def test_markup_does_not_run_from_one_text_into_the_next(plain):
    assert plain(tf.constant(["<b>a<i", ">b&lt", ";"])).texts.numpy().tolist() == [
        b"a<i",
        b">b&lt",
        b";",
    ]


def test_numbers_that_are_no_character_and_broken_bytes_do_no_harm(plain):
    (text,) = plain(tf.constant([b"&#xD800;\xff<i>&#9999999;"])).texts.numpy()
    assert text.decode() == "\ufffd" * 3
