import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.documents import Document, Passage
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import ReadOptions
from bioner_tf.data.formats.common.fields import to_document, with_ids
from bioner_tf.data.formats.common.records import Origin

ORIGIN = Origin("folder/a.csv", 2)


@pytest.mark.parametrize(
    "names",
    [
        ("id", "title", "text"),
        ("PubMed ID", "Title", "Abstract"),
        ("Medline PMID", "Article Title", "ABSTRACT"),
        ("pubmed_id", "Document Title", "Abstract Note"),
        ("EID", "Title Primary", "abstractText"),
        ("UT", "TI", "AB"),
    ],
)
def test_the_names_that_tools_use(names):
    record = dict(zip(names, ("7", "A", "b c"), strict=True)) | {"Year": 2020}
    parts = (Passage(0, 1, "title"), Passage(2, 5, "abstract"))
    expected = Document("7", "A b c", passages=parts, metadata={"Year": 2020})
    assert to_document(record, ORIGIN) == expected


def test_names_that_one_database_uses_in_its_own_way():
    assert to_document({"Ti": "22", "text": "a"}, ORIGIN).text == "a"
    assert (
        to_document({"PT": "J", "TI": "a", "AB": "", "ID": "KEYS", "UT": "W:1"}, ORIGIN).id == "W:1"
    )
    work = {"display_name": "A", "abstract": "b"}
    assert to_document(work, ORIGIN).text == "b"
    assert to_document(work | {"cited_by_count": 1}, ORIGIN).text == "A b"


@pytest.mark.parametrize(
    "empty", [None, "", float("nan"), np.float32("nan"), pd.NA, pd.NaT, "[No abstract available]"]
)
def test_an_empty_cell_is_an_empty_text(empty):
    assert to_document({"title": "A", "text": empty}, ORIGIN) == Document("", "A")


@pytest.mark.parametrize(
    ("pmid", "expected"), [(7.0, "7"), ("7.0", "7"), ("PUBMED 7", "7"), (0, "e"), (None, "e")]
)
def test_a_pmid_as_tools_spell_it_or_else_the_next_id(pmid, expected):
    assert to_document({"EID": "e", "PMID": pmid, "text": "a"}, ORIGIN).id == expected


def test_metadata_is_what_json_can_hold():
    record = {
        "text": "a",
        0: np.int64(0),
        "on": datetime.date(2020, 1, 2),
        "v": np.ones(1),
        "x": "",
    }
    assert to_document(record, ORIGIN).metadata == {"0": 0, "on": "2020-01-02", "v": [1.0]}


def test_chosen_columns():
    record = {"id": "1", "DOI": "10.1/x", "Title": "A", "text": "b", "Body": "c"}
    document = to_document(record, ORIGIN, ReadOptions(text_column="body", id_column="doi"))
    assert (document.id, document.text) == ("10.1/x", "A c")
    assert document.metadata == {"id": "1", "text": "b"}
    assert to_document(record, ORIGIN, ReadOptions(text_column="Title")).text == "A"
    for options in (ReadOptions(text_column="typo"), ReadOptions(id_column="typo")):
        with pytest.raises(BionerError, match=r"'typo'.*: id, DOI, Title, text, Body$"):
            to_document(record, ORIGIN, options)


def ids(given_ids):
    return list(with_ids(Document(each, "a", source=ORIGIN) for each in given_ids))


def test_records_are_numbered_unless_some_have_ids():
    assert [each.id for each in ids(["", ""])] == ["1", "2"]
    assert [each.id for each in ids(["", "1", ""])] == ["a.csv#1", "1", "a.csv#3"]


@given(st.lists(st.integers(1, 9), unique=True), st.randoms())
def test_made_up_ids_never_collide_with_given_ones(numbers, chance):
    given_ids = [*map(str, numbers), "", "", ""]
    chance.shuffle(given_ids)
    assert len({each.id for each in ids(given_ids)}) == len(given_ids)


def test_a_collision_too_late_to_avoid_is_refused():
    *_, clash, other = ids([""] * 1500 + ["12", "9999"])
    assert "the id 12 is also the number of an earlier record" in str(clash)
    assert other.id == "9999"
