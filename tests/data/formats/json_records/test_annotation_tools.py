import json

import pytest

from bioner_tf.core.documents import Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.formats.json_records import label_studio

TEXT = "IL-2 activates STAT5."
FOUND = [("IL-2", "protein"), ("STAT5", "protein")]
SPANS = [{"start": 0, "end": 4, "label": "protein"}, {"start": 15, "end": 20, "label": "protein"}]
RELATION = Relation("il-2", "stat5", "activates", None, (0, 20))


def region(start, end, words=None, **fields):
    value = {"start": start, "end": end, "text": words or TEXT[start:end], "labels": ["protein"]}
    return {
        "id": f"r{start}",
        "type": "labels",
        "from_name": "ner",
        "to_name": "text",
        "value": value,
    } | fields


def task(*result, **fields):
    return {"id": 7, "data": {"text": TEXT}, "annotations": [{"result": result}]} | fields


def lines(*records):
    return "\n".join(map(json.dumps, records))


DOCCANO_RELATIONS = {
    "text": TEXT,
    "entities": [
        {"id": 8, "label": "protein", "start_offset": 0, "end_offset": 4},
        {"id": 9, "label": "protein", "start_offset": 15, "end_offset": 20},
    ],
    "relations": [{"id": 1, "from_id": 8, "to_id": 9, "type": "activates"}],
}
BACKWARDS = {
    "type": "relation",
    "from_id": "r15",
    "to_id": "r0",
    "direction": "left",
    "labels": ["activates"],
}
WITH_RELATIONS = {
    "doccano": DOCCANO_RELATIONS,
    "prodigy": {
        "text": TEXT,
        "spans": SPANS,
        "relations": [{"head_span": SPANS[0], "child_span": SPANS[1], "label": "activates"}],
    },
    "label-studio": task(region(0, 4), region(15, 20), BACKWARDS),
}
SHAPES = [
    *WITH_RELATIONS.items(),
    ("doccano", {"text": TEXT, "label": [[0, 4, "protein"], [15, 20, "protein"]], "Comments": []}),
    ("doccano", {"data": TEXT, "labels": [[0, 4, "protein"], [15, 20, "protein"]]}),
    (
        "doccano",
        {"title": "Not shown", "text": TEXT, "entities": [[0, 4, "protein"], [15, 20, "protein"]]},
    ),
    (
        "prodigy",
        {"text": TEXT, "spans": [*SPANS, {"start": 5, "end": 9, "label": "X", "answer": "reject"}]},
    ),
    ("label-studio", {"text": TEXT, "ner": [region(0, 4)["value"], region(15, 20)["value"]]}),
    (
        "huggingface",
        {"tokens": ["IL-2", "activates", "STAT5"], "ner_tags": ["B-protein", "O", "S-protein"]},
    ),
    (
        "huggingface",
        {
            "text": TEXT,
            "tokens": ["IL-2", "STAT5", "."],
            "ner_tags": ["B-protein", "B-protein", "O"],
        },
    ),
]


@pytest.mark.parametrize(("format", "record"), SHAPES)
def test_each_shape_is_read_with_or_without_its_format(read, written, mentions, format, record):
    documents = read(lines(record), "a.jsonl")
    assert mentions(documents) == FOUND
    assert read(lines(record), format=format) == documents
    for output in ("jsonl", format):
        assert mentions(read(written(documents, output), format=output)) == FOUND


@pytest.mark.parametrize("source", WITH_RELATIONS)
@pytest.mark.parametrize("target", [*WITH_RELATIONS, "jsonl"])
def test_relations_go_from_any_tool_to_any(read, written, source, target):
    documents = read(lines(WITH_RELATIONS[source]), format=source)
    assert read(written(documents, target), format=target)[0].relations == (RELATION,)


@pytest.mark.parametrize("format", WITH_RELATIONS)
def test_a_tagged_document_comes_back_whole(read, written, format):
    document = Document(
        "d",
        "😀😀 IL-2-dependent cells",
        (Entity(3, 7, "protein", "IL-2", 0.5),),
        passages=(Passage(0, 2, "title"), Passage(3, 23, "abstract")),
        metadata={"year": 2021},
    )
    assert read(written([document], format), format=format) == [document]


@pytest.mark.parametrize(
    ("name", "count"),
    [("doccano.jsonl", 2), ("doccano_relations.jsonl", 1), ("label_studio.json", 1)],
)
def test_shared_cases(shared, name, count):
    (document,) = read_inputs(shared / "cases/inputs" / name)
    assert [(e.start, e.end, e.label) for e in document.entities] == [
        (0, 4, "protein"),
        (15, 20, "protein"),
    ][:count]


@pytest.mark.parametrize("start", [3, 5], ids=["code points", "UTF-16"])
def test_offsets_in_either_unit(read, mentions, start):
    text = "😀😀 IL-2 binds"
    doccano = {"text": text, "label": [[start, start + 4, "protein"]]}
    studio = task(region(start, start + 4, "IL-2"), data={"text": text})
    assert mentions(read(lines(doccano, studio), "a.jsonl")) == FOUND[:1] * 2


def test_doccano_is_written_in_utf16(written, tagged):
    record = json.loads(written([tagged(Document("d", "😀 a"), "a")], "doccano"))
    assert (record["label"][0]["start_offset"], record["label"][0]["end_offset"]) == (3, 4)


@pytest.mark.parametrize(
    ("corrected", "expected"),
    [
        ({"label": [[15, 20, "protein"]]}, FOUND[1:]),
        ({"label": []}, []),
        ({"entities": DOCCANO_RELATIONS["entities"][1:]}, FOUND[1:]),
        ({"entities": []}, []),
    ],
)
def test_doccanos_corrections_count_and_not_what_it_passed_through(
    read, written, tagged, mentions, corrected, expected
):
    imported = json.loads(written([tagged(Document("d", TEXT), "IL-2")], "doccano"))
    documents = read(lines(imported | corrected | {"Comments": []}), "a.jsonl")
    assert mentions(documents) == expected
    assert (documents[0].id, documents[0].metadata) == ("d", {})


def test_prodigys_answers(read, caplog):
    spans = [SPANS[0] | {"score": 0.5}]
    tasks = [
        {"text": TEXT, "spans": spans, "answer": each} for each in ("reject", "ignore", "accept")
    ]
    documents = read(lines(*tasks, {"text": TEXT, "_input_hash": 1, "answer": "ignore"}), "a.jsonl")
    assert [each.entities for each in documents] == [(Entity(0, 4, "protein", "IL-2"),)]
    assert caplog.text.count("passed over") == 3


def test_prodigys_spans_lie_on_its_tokens(written, tagged):
    record = json.loads(written([tagged(Document("d", "antiCD4 T-cells"), "CD4 T")], "prodigy"))
    assert [(each["text"], each["ws"]) for each in record["tokens"]][:3] == [
        ("anti", False),
        ("CD4", True),
        ("T", False),
    ]
    assert (record["spans"][0]["token_start"], record["spans"][0]["token_end"]) == (1, 2)


def test_label_studios_annotation_counts_and_not_the_prediction_that_it_corrected(
    read, mentions, caplog
):
    annotations = [
        {"result": [region(15, 20, score=0.5)], "ground_truth": True},
        {"result": [region(0, 4)]},
        {"result": [], "was_cancelled": True},
    ]
    predictions = [{"result": [region(0, 4)], "score": 0.25}]
    tasks = [
        task(annotations=own, predictions=predictions)
        for own in (annotations, [], annotations[2:], annotations[1:] * 2)
    ]
    documents = read(json.dumps(tasks), format="label-studio")
    assert [[(e.text, e.score) for e in each.entities] for each in documents] == [
        [("STAT5", None)],
        [("IL-2", 0.25)],
        [("IL-2", None)],
    ]
    assert caplog.text.count("mark one as ground truth") == caplog.text.count("was skipped") == 1


def test_tagging_a_label_studio_task_replaces_only_its_predictions(read, written, tagged):
    before = json.loads(
        json.dumps(
            task(region(0, 4), {"type": "choices"}, predictions=[{"result": [region(5, 9)]}])
        )
    )
    (document,) = read(json.dumps([before]), format="label-studio")
    (after,) = json.loads(written([tagged(document, "STAT5", label="protein")], "label-studio"))
    assert after.pop("predictions")[0]["result"] == [region(15, 20, id="T1", score=0.5)]
    assert after == {key: before[key] for key in ("id", "data", "annotations")}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([task()], True),
        ([{"data": {"text": "a"}}], True),
        ([{"text": "a", "annotation_id": 1}], True),
        ([{"id": 1, "text": "a", "annotations": [{"start": 0}]}], False),
        ([{"documents": [{"passages": [{"annotations": [{"infons": {}}]}]}]}], False),
    ],
)
def test_what_resembles_label_studio(content, expected):
    assert label_studio.resembles(json.dumps(content, indent=1)) == expected


def test_integer_tags_need_their_names(tmp_path, mentions):
    path = tmp_path / "train.jsonl"
    path.write_text(lines({"tokens": ["a", "b", "c"], "ner_tags": [1, 2, 3]}))
    with pytest.raises(
        BionerError, match=r"train\.jsonl:1: .* numbers without names.*dataset_info"
    ):
        list(read_inputs(path))
    features = {"ner_tags": {"feature": {"names": ["O", "B-X", "B-Y", "I-Y"]}}}
    (tmp_path / "dataset_info.json").write_text(json.dumps({"features": features}))
    assert mentions(read_inputs(path)) == [("a", "X"), ("b c", "Y")]


def test_huggingface_has_a_line_for_each_sentence(read, written):
    content = written(read("# doc_id = d\n\na S-X\nb O\n\nc B-Y\n", "a.conll"), "huggingface")
    assert list(map(json.loads, content.splitlines())) == [
        {"id": "d-1", "tokens": ["a", "b"], "ner_tags": ["B-X", "O"]},
        {"id": "d-2", "tokens": ["c"], "ner_tags": ["B-Y"]},
    ]


def test_predictions_for_given_tags_get_a_field_of_their_own(read, written, tagged):
    record = {"id": "d", "tokens": ["a", "b"], "ner_tags": ["B-X", "O"], "pos": [1, 2]}
    (document,) = read(lines(record | {"predicted_tags": ["B-old", "O"]}), "a.jsonl")
    result = json.loads(written([tagged(document, "b")], "huggingface"))
    assert result == record | {"predicted_tags": ["O", "B-new"]}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"tokens": ["a"], "ner_tags": []}, '1 tokens have 0 "ner_tags"'),
        ({"tokens": ["a"], "ner_tags": ["X"]}, "'X' is not a tag"),
        ({"text": "a", "label": [[0, 1, "X"], [0]]}, '"end_offset" is missing'),
        (
            DOCCANO_RELATIONS | {"relations": [{"type": "R", "from_id": 1}]},
            "a 'R' relation refers to no entity",
        ),
        (task({"type": "labels", "value": {"start": "/p[1]"}}), '"start" must be a whole number'),
    ],
)
def test_faults_name_their_line(read, record, message):
    with pytest.raises(BionerError, match=f"a.jsonl:1: {message}"):
        read(lines(record), "a.jsonl")


def test_prodigy_says_that_it_leaves_out_a_span_of_white_space(written, caplog):
    task = json.loads(written([Document("1", "a b", (Entity(1, 2, "X", " "),))], "prodigy"))
    assert task["spans"] == []
    assert "left out 1 of the entities" in caplog.text
