import json

import pytest
from bioc import biocjson, biocxml

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import json_stream

LOADERS = {"bioc-xml": biocxml.loads, "bioc-json": biocjson.loads}


def record(second_offset=7):
    annotation = {
        "id": "T1",
        "infons": {"type": "Gene", "concept": "3558"},
        "text": "IL-2",
        "locations": [{"offset": second_offset, "length": 4}],
    }
    relation = {"id": "R1", "infons": {}, "nodes": [{"refid": "T1", "role": "target"}]}
    passages = [
        {"offset": 0, "infons": {"type": "title"}, "text": "NF-κB."},
        {"offset": second_offset, "text": "IL-2 and α-SMA", "annotations": [annotation]},
    ]
    return {"id": "d", "passages": passages, "relations": [relation]}


def collection(*records):
    return json.dumps({"source": "lab", "documents": records, "key": "late"}, indent=1)


@pytest.mark.parametrize("format", LOADERS)
@pytest.mark.parametrize(("offset", "location"), [(7, (16, 5)), (8, (17, 6))], ids=["char", "byte"])
def test_tagging_keeps_everything_and_the_unit(read, written, tagged, format, offset, location):
    (document,) = read(collection(record(offset)))
    assert document.text == "NF-κB. IL-2 and α-SMA"
    content = written([tagged(document, "α-SMA")], format)
    result = LOADERS[format](content)
    title, abstract = result.documents[0].passages
    earlier, new = abstract.annotations
    assert (result.source, title.infons) == ("lab", {"type": "title"})
    assert result.documents[0].relations[0].nodes[0].role == "target"
    assert earlier.infons == {"type": "Gene", "concept": "3558"}
    assert (new.id, new.infons) == ("T2", {"type": "new", "score": "0.5"})
    assert (new.locations[0].offset, new.locations[0].length) == location
    assert [entity.text for entity in read(content)[0].entities] == ["IL-2", "α-SMA"]


@pytest.mark.parametrize("format", LOADERS)
def test_passages_that_claim_the_same_place(read, written, tagged, mentions, format):
    (document,) = read(collection(record(second_offset=0)))
    again = read(written([tagged(document, "SMA")], format))
    assert mentions(again) == [("IL-2", "Gene"), ("SMA", "new")]


@pytest.mark.parametrize("format", LOADERS)
def test_no_documents(written, format):
    assert LOADERS[format](written([], format)).documents == []


def test_fields_after_the_documents_are_kept(read, written):
    assert json.loads(written(read(collection(record())), "bioc-json"))["key"] == "late"


@pytest.mark.parametrize(
    "content",
    [
        f"[{collection(record())}, {collection(record())}]",
        json.dumps({"PubTator3": [record(), record()]}),
        f"{json.dumps(record())}\n{json.dumps(record())}\n",
    ],
    ids=["list", "PubTator3", "lines"],
)
@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_json_shapes_in_any_chunks(read, monkeypatch, content, chunk):
    expected = read(collection(record())) * 2
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    assert read(content) == expected


def test_a_bad_document_is_passed_over_and_a_cut_is_reported(read):
    content = collection(record(), {"id": "x", "passages": [{"text": "a"}]}, record(), record())
    errors = []
    assert len(read(content[:-100], on_error=errors.append)) == 2
    bad_line = content[: content.index('"id": "x"')].count("\n")
    assert str(errors[0]).startswith(f'input:{bad_line}: "offset" is missing')
    assert "not valid JSON" in str(errors[1])


def test_a_huge_offset_is_refused(read):
    with pytest.raises(BionerError, match="gaps of over"):
        read(collection(record(10**12)))


def test_control_characters_move_no_offset_in_xml(read, written, tagged, mentions, caplog):
    content = written([tagged(Document("d", "a\x0c\r\n<b>"), "<b>")], "bioc-xml")
    assert read(content)[0].text == "a \r\n<b>"
    assert mentions(read(content)) == [("<b>", "new")]
    assert "control characters" in caplog.text


def test_a_passage_with_both_text_and_sentences_is_read_whole(read):
    passage = {"offset": 0, "text": "One. Two.", "sentences": [{"offset": 0, "text": "One."}]}
    assert read(collection({"id": "d", "passages": [passage]})) == [Document("d", "One. Two.")]


def test_a_document_that_shows_no_unit_has_that_of_the_one_before(read, written, tagged):
    unclear = {"id": "u", "passages": [{"offset": 0, "text": "κκ IL-2"}]}
    for second_offset, expected in ((7, 3), (8, 5)):
        document = read(collection(record(second_offset), unclear))[1]
        result = biocjson.loads(written([tagged(document, "IL-2")], "bioc-json"))
        assert result.documents[0].passages[0].annotations[0].locations[0].offset == expected


def test_what_xml_cannot_keep_is_reported(read, written, caplog):
    written(read(collection(record())), "bioc-xml")
    assert not caplog.text
    content = written(read(collection(record() | {"journal": "J"})), "bioc-xml")
    assert "write bioc-json to keep them" in caplog.text
    read(content.replace("</infon>", '</infon><infon key="type">again</infon>', 1))
    assert "the infon 'type' repeats" in caplog.text


def test_a_change_of_unit_is_reported(read, caplog):
    read(collection(record(8), record(8)))
    assert not caplog.text
    read(collection(record(7), record(8)))
    assert "offsets count UTF-8 bytes here" in caplog.text
