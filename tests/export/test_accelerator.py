import json

import numpy as np
import pytest

from bioner_tf import BionerError

SENTENCE = ["IL-2", "is", "made", "by", "T", "cells", "."]
PIECES = ["IL", "-", "2", *SENTENCE[1:]]


def ids_of(export, sentence, length=32):
    inputs = {"tokens": [sentence] * 32, "lengths": [len(sentence), 1, *[0] * 30]}
    return dict(export.call(f"ids_{length}", inputs))


def test_owners_say_which_of_the_callers_tokens_each_piece_is_from(export):
    ids = ids_of(export, SENTENCE)
    assert ids["lengths"][:3].tolist() == [9, 3, 0]
    assert ids["owners"][0].tolist() == [0, 0, 0, 1, 2, 3, 4, 5, 6, *[-1] * 23]
    assert ids["owners"][1].tolist() == [0, 0, 0, *[-1] * 29]


def test_xla_agrees_with_the_packed_path(export, export_folder):
    names = json.loads((export_folder / "assets.extra/bioner.json").read_text())["tags"]
    ids = ids_of(export, PIECES)
    del ids["owners"]
    found = export.call("accelerator_32", ids)
    packed = export.call("tokens", {"tokens": [PIECES], "lengths": [9]})
    assert [names[tag].encode() for tag in found["tags"][0, :9]] == packed["tags"][0].tolist()
    assert names[found["tags"][0, 1]] == "I-protein"
    np.testing.assert_allclose(found["scores"][0, :9], packed["scores"][0], atol=1e-4)
    assert not found["tags"][0, 9:].any() and not found["tags"][2:].any()


@pytest.mark.parametrize("rows", [0, 1, 33, 64])
def test_joined_requests_of_any_size_give_each_row_its_own_tags(export, rows):
    ids = ids_of(export, SENTENCE)
    del ids["owners"]
    alone, chosen = export.call("accelerator_32", ids), np.arange(rows) % 3
    joined = export.call("accelerator_32", {name: column[chosen] for name, column in ids.items()})
    np.testing.assert_array_equal(joined["tags"], alone["tags"][chosen])
    np.testing.assert_allclose(joined["scores"], alone["scores"][chosen], atol=1e-5)


def test_inputs_with_different_rows_are_refused(export):
    ids = ids_of(export, SENTENCE)
    del ids["owners"]
    with pytest.raises(BionerError, match="same number of rows"):
        export.call("accelerator_32", ids | {"lengths": ids["lengths"][:2]})


@pytest.mark.parametrize("value", [-1, 10**6])
@pytest.mark.parametrize("name", ["word_ids", "char_ids", "char_lengths", "lengths"])
def test_a_value_out_of_range_marks_its_row_and_no_other(export, name, value):
    ids = ids_of(export, SENTENCE)
    del ids["owners"]
    before = export.call("accelerator_32", ids)
    ids[name] = ids[name].copy()
    ids[name].reshape(32, -1)[1, 0] = value
    after = export.call("accelerator_32", ids)
    assert (after["tags"][1] == -1).all()
    np.testing.assert_array_equal(after["tags"][0], before["tags"][0])
    np.testing.assert_allclose(after["scores"][0], before["scores"][0], atol=1e-5)


@pytest.mark.parametrize(
    ("sentence", "length", "message"),
    [
        (["IL-2"] * 11, 32, "over 32 tokens as the model cuts it; use a longer signature"),
        (["a"] * 257, 256, "over 256 tokens as the model cuts it; split it"),
        (["a" * 33], 32, "over 32 characters; use ids_256"),
    ],
)
def test_nothing_is_cut_to_fit(export, sentence, length, message):
    with pytest.raises(BionerError, match=message):
        ids_of(export, sentence, length)


def test_the_longest_signature_holds_whatever_the_model_reads(export):
    ids = ids_of(export, ["a" * 200] * 256, 256)
    assert ids["lengths"][0] == 256 and (ids["char_lengths"][0] == 128).all()
