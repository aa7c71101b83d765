import numpy as np
import pytest

from bioner_tf import BionerError, Tagger

TEXTS = ["IL-2 is made by T cells. NF-κB binds CD4.", "", "🧬\u200c We found p50 in monocytes."]


def strings(rows):
    return [[value.decode() for value in row] for row in rows]


def test_the_default_signature_gives_the_taggers_entities(export, trained_folder):
    found = export.call("serving_default", {"text": TEXTS})
    documents = list(Tagger.load(trained_folder).tag(TEXTS))
    assert found["count"].tolist() == [len(d.entities) for d in documents]
    assert found["count"][0] > found["count"][2] > found["count"][1] == 0
    for row, document in enumerate(documents):
        padding = found["start"].shape[1] - len(document.entities)
        for name, filler in {"start": 0, "end": 0, "score": 0}.items():
            expected = [getattr(entity, name) for entity in document.entities] + [filler] * padding
            assert found[name][row].tolist() == pytest.approx(expected, abs=1e-4)
        assert strings(found["label"])[row] == [e.label for e in document.entities] + [""] * padding


def test_a_long_text_among_many_short_ones_is_refused_before_padding(export):
    with pytest.raises(BionerError, match="padded to over 4,000,000"):
        export.call("tokenize", {"text": ["a " * 1000, *[""] * 4000]})


@pytest.mark.parametrize("filler", ["", "IL-2"])
def test_tokens_get_iobes_tags_whatever_the_padding_holds(export, filler):
    tokens = [["IL-2", "is", "made", "by", "T", "cells", ".", filler], [filler] * 8]
    found = export.call("tokens", {"tokens": tokens, "lengths": [7, 0]})
    expected = ["S-protein", "O", "O", "O", "B-cell_type", "E-cell_type", "O", ""]
    assert strings(found["tags"]) == [expected, [""] * 8]
    assert (found["scores"][0] > 0).tolist() == ["-" in tag for tag in expected]
    assert found["scores"][0, 4] == found["scores"][0, 5]


@pytest.mark.parametrize("lengths", [[3], [-1], [1, 1], []])
def test_lengths_must_fit_the_tokens(export, lengths):
    with pytest.raises(BionerError, match="length"):
        export.call("tokens", {"tokens": [["a", "b"]], "lengths": np.array(lengths, np.int32)})


def test_tokenize_numbers_the_sentences_within_each_text(export):
    found = export.call("tokenize", {"text": ["Aβ-1 binds. It is", "", "No. 1"]})
    assert strings(found["token"])[0] == ["Aβ", "-", "1", "binds", ".", "It", "is"]
    assert found["count"].tolist() == [7, 0, 3]
    assert found["sentence"].tolist() == [[0, 0, 0, 0, 0, 1, 1], [0] * 7, [0] * 7]
    assert (found["start"][0, 3], found["end"][0, 3]) == (5, 10)


def test_markup_is_hidden_in_the_export_too(export):
    found = export.call("tokenize", {"text": ["a", "<i>IL</i>-1&beta;"]})
    assert strings(found["token"])[1] == ["IL", "-", "1β"]
    assert (found["start"][1].tolist(), found["end"][1].tolist()) == ([3, 9, 10], [5, 10, 17])
