import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bioner_tf import BionerError, Document, Passage
from bioner_tf.data.formats import ReadOptions
from bioner_tf.data.given import as_documents


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("a", {"1": "a"}),
        ({"p1": "a", 7: None, "p3": Document("own", "c")}, {"p1": "a", "7": "", "own": "c"}),
        ({"title": "a", "abstract": "b"}, {"title": "a", "abstract": "b"}),
        (["a", None, float("nan"), pd.NA], {"1": "a", "2": "", "3": "", "4": ""}),
        (np.array(["a", "b"]), {"1": "a", "2": "b"}),
        (io.StringIO("a\nb"), {"1": "a\n", "2": "b"}),
        (pd.Series(["a", None], index=["p", "q"]), {"p": "a", "q": ""}),
        (pd.DataFrame({"Text": ["a", None], "n": [1, 2]}, index=[5, 3]), {"5": "a", "3": ""}),
        (pd.DataFrame({"id": [1, None], "text": ["a", "b"]}), {"1": "a", "#1": "b"}),
        ([{"pmid": 9, "title": "a", "abstract": "b"}, {"text": "c"}], {"9": "a b", "2": "c"}),
    ],
)
def test_each_kind_of_value_gives_its_ids_and_texts(texts, expected):
    assert [(d.id, d.text) for d in as_documents(texts)] == list(expected.items())


def test_a_row_keeps_its_title_apart_and_its_other_columns():
    frame = pd.DataFrame({"key": ["k"], "title": ["a"], "body": ["b"], "year": [2020]})
    (document,) = as_documents(frame, ReadOptions(text_column="body", id_column="key"))
    assert (document.id, document.metadata) == ("k", {"year": 2020})
    assert document.passages == (Passage(0, 1, "title"), Passage(2, 3, "abstract"))


@pytest.mark.parametrize(
    ("texts", "error", "message"),
    [
        (b"a", TypeError, "the input is a bytes; decode it"),
        (io.BytesIO(b"a"), TypeError, "text 1 is a bytes; decode it"),
        (Path("a.txt"), TypeError, "read_inputs"),
        ([Path("a.txt")], TypeError, "read_inputs"),
        (None, TypeError, "the input is a NoneType"),
        ({"p": "a"}.items(), TypeError, "give a dict"),
        ({"text": ["a"]}, TypeError, "give the list of texts itself"),
        ({"id": "1", "text": "a"}, TypeError, "one record"),
        ([3], TypeError, "give a str"),
        (pd.DataFrame({"body": [], "n": []}), BionerError, "one of these: body, n"),
        (pd.DataFrame([["a", "b"]], columns=["text"] * 2), BionerError, "same name"),
    ],
)
def test_what_is_not_text_is_refused_with_a_remedy(texts, error, message):
    with pytest.raises(error, match=message):
        list(as_documents(texts))
