import json

import pytest

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import to_json


def test_ids_and_titles(read):
    content = '{"id": 7, "title": "A.", "text": "B."}\r\n\r\n{"text": "", "title": null}'
    assert read(content) == [Document("7", "A. B."), Document("2", "")]


def test_the_shape_of_a_line(tagged):
    assert to_json(tagged(Document("d", "😀 NF-κB"), "NF-κB")) == {
        "id": "d",
        "text": "😀 NF-κB",
        "entities": [{"start": 2, "end": 7, "label": "new", "text": "NF-κB", "score": 0.5}],
    }


def test_tagging_keeps_other_fields_and_earlier_entities(read, written, tagged):
    earlier = {"start": 2, "end": 3, "label": "new", "concept": "C1"}
    (document,) = read(json.dumps({"text": "a b", "year": 2004, "entities": [earlier]}))
    result = json.loads(written([tagged(document, "a", "b")], "jsonl"))
    assert result["year"] == 2004
    assert result["entities"] == [
        {"start": 0, "end": 1, "label": "new", "text": "a", "score": 0.5},
        earlier,
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "a"', "not valid JSON"),
        (b'{"body": "a"}', '"text" is missing'),
        (b'{"text": 3}', '"text" must be a string'),
        (b'"a"', "expected an object"),
        (b'{"text": "a", "entities": [{"start": "0"}]}', '"start" must be a whole number'),
        (b'{"text": "caf\xe9"}', "what follows .*caf' is not UTF-8"),
        (b'{"text": "\\ud800"}', "what follows '' is not UTF-8"),
        (b"[" * 10_000, "JSON nested too deeply"),
    ],
    ids=range(8),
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
