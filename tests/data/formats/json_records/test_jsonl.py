import dataclasses
import json

import pytest

from bioner_tf.core.documents import Abbreviation, Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import ReadOptions, read_inputs, to_json


def test_ids_and_titles(read):
    content = '{"id": 7, "title": "A.", "text": "B."}\r\n\r\n{"text": "", "title": null}'
    passages = (Passage(0, 2, "title"), Passage(3, 5, "abstract"))
    assert read(content) == [Document("7", "A. B.", passages=passages), Document("input#2", "")]


def test_the_shape_of_a_line(tagged):
    assert to_json(tagged(Document("d", "😀 NF-κB"), "NF-κB")) == {
        "id": "d",
        "text": "😀 NF-κB",
        "entities": [{"start": 2, "end": 7, "label": "new", "text": "NF-κB", "score": 0.5}],
    }


def test_tagging_keeps_other_fields_and_earlier_entities(read, written, tagged):
    earlier = {"start": 2, "end": 3, "label": "new", "concept": "C1"}
    (document,) = read(json.dumps({"text": "a b", "year": 2004, "entities": [earlier]}))
    result = json.loads(written([tagged(document, "a")], "jsonl"))
    assert result["year"] == 2004
    assert result["entities"] == [
        {"start": 0, "end": 1, "label": "new", "text": "a", "score": 0.5},
        earlier,
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "a"', "not valid JSON"),
        (b'{"body": "a"}', 'no column is named "text" .*: body'),
        (b'{"text": [3]}', '"text" must be a string'),
        (b'"a"', "expected an object"),
        (b'{"text": "a", "entities": [{"start": "0"}]}', '"start" must be a whole number'),
        (b'{"text": "caf\xe9"}', "what follows .*caf' is not UTF-8"),
        (b'{"text": "\\ud800"}', "what follows '' is not UTF-8"),
        (b"[" * 1000 + b"]" * 1000, "JSON nested too deeply"),
        (b"[" * 1_000_000, "JSON nested too deeply"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_named_and_can_be_passed_over(read, line, message):
    content = b'{"text": "a"}\n' + line + b'\n{"text": "c"}\n'
    with pytest.raises(BionerError, match=f"input:2: {message}"):
        read(content)
    errors = []
    assert [each.text for each in read(content, on_error=errors.append)] == ["a", "c"]
    assert len(errors) == 1


def test_offsets_may_be_written_with_a_point(read, mentions):
    content = '{"text": "ab", "entities": [{"start": 1.0, "end": 2.0, "label": "X"}]}'
    assert mentions(read(content)) == [("b", "X")]


def test_a_pmid_stands_in_for_the_id(read):
    documents = read('{"pmid": 5, "text": "a"}\n{"pmid": 5, "id": "b", "text": "a"}')
    assert [each.id for each in documents] == ["5", "b"]


@pytest.mark.parametrize("stated", [{}, {"text": "IL-2"}])
@pytest.mark.parametrize("start", [0, 9])
def test_offsets_may_count_the_title_or_not(read, written, mentions, start, stated):
    entity = {"start": start, "end": start + 4, "label": "X"} | stated
    documents = read(json.dumps({"title": "My title", "text": "IL-2 binds.", "entities": [entity]}))
    assert mentions(documents) == mentions(read(written(documents, "jsonl"))) == [("IL-2", "X")]


def test_a_blank_pmid_is_no_id(read):
    assert read('{"pmid": "", "text": "a"}')[0].id == "1"


def test_every_value_has_its_field(read, written):
    document = Document(
        "1",
        "p53 tumour (T)",
        (Entity(0, 3, "Gene", "p53", 0.99, ids=("ncbigene:7157",), name="TP53"),),
        passages=(Passage(0, 3, "title"), Passage(4, 14)),
        abbreviations=(Abbreviation((12, 13), (4, 10)),),
        relations=(
            Relation("ncbigene:7157", "tumour", "Association", 0.8, (0, 10), {"novel": "No"}),
        ),
        metadata={"year": 2021},
    )
    assert json.loads(content := written([document], "jsonl")) == {
        "id": "1",
        "text": "p53 tumour (T)",
        "metadata": {"year": 2021},
        "entities": [
            {
                "start": 0,
                "end": 3,
                "label": "Gene",
                "text": "p53",
                "score": 0.99,
                "ids": ["ncbigene:7157"],
                "name": "TP53",
            }
        ],
        "passages": [{"start": 0, "end": 3, "kind": "title"}, {"start": 4, "end": 14}],
        "abbreviations": [{"short": [12, 13], "long": [4, 10]}],
        "relations": [
            {
                "first": "ncbigene:7157",
                "second": "tumour",
                "label": "Association",
                "score": 0.8,
                "evidence": [0, 10],
                "metadata": {"novel": "No"},
            }
        ],
    }
    assert read(content) == [document]


@pytest.mark.parametrize(
    "others",
    [
        {"year": 2004, "metadata": {"doi": "x"}, "note": None, "pmid": 5},
        {"year": 2004, "metadata": {"year": 1999}},
        {"metadata": "none", "passages": ["a"], "relations": [{"head": 0}], "abbreviations": []},
        {
            "label": "positive",
            "labels": [1, 0],
            "spans": [[0, 1]],
            "tokens": ["a"],
            "data": {"text": "b"},
        },
    ],
)
def test_other_fields_stay_where_they_were(read, written, others):
    record = {"id": "1", "text": "a", "entities": []} | others
    assert json.loads(written(read(json.dumps(record), "a.jsonl"), "jsonl")) == record


def test_other_fields_are_metadata_and_follow_its_changes(read):
    (document,) = read('{"text": "a", "year": 2004, "draft": true, "metadata": {"doi": "x"}}')
    assert document.metadata == {"year": 2004, "draft": True, "doi": "x"}
    record = to_json(dataclasses.replace(document, metadata={"year": 2005, "new": 1}))
    assert record == {"id": "1", "text": "a", "entities": [], "year": 2005, "metadata": {"new": 1}}


def test_an_abstract_and_empty_cells(read):
    content = '{"pmid": "1", "Title": "A", "abstract": "B"}\n{"id": 2, "title": NaN, "text": "C"}\n'
    documents = read(content + '{"id": 3, "title": "D", "text": null}')
    assert [(each.id, each.text) for each in documents] == [("1", "A B"), ("2", "C"), ("3", "D")]


def test_chosen_fields_push_the_usual_ones_into_the_metadata(read):
    content = '{"id": 1, "text": "a", "key": "k", "body": "b"}'
    record = to_json(read(content, format=ReadOptions(text_column="body", id_column="key"))[0])
    assert record == {
        "id": "k",
        "text": "b",
        "metadata": {"id": 1, "text": "a"},
        "entities": [],
        "key": "k",
    }


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("title_abstract", ["STAT5 in T cells. IL-2 activates STAT5."]),
        ("null_title", ["IL-2 activates STAT5.", "GATA-1 in K562 cells."]),
    ],
)
def test_shared_cases(shared, name, texts):
    documents = read_inputs(shared / f"cases/inputs/{name}.jsonl")
    assert [(each.id, each.text) for each in documents] == list(zip("12", texts, strict=False))


def test_passages_may_be_written_with_a_point(read):
    (document,) = read('{"text": "a b", "passages": [{"start": 0.0, "end": 1.0}]}')
    assert document.passages == (Passage(0, 1),)


def test_passages_of_a_text_that_was_edited_since_are_reported(read, caplog):
    assert read('{"text": "a", "passages": [{"start": 0, "end": 9}]}') == [Document("1", "a")]
    assert "input:1: the passages or abbreviations do not match" in caplog.text
