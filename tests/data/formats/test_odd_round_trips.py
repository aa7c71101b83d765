import json

import pytest

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs, write_documents

PASSAGE = {"offset": 0, "text": "IL-2"}
RECORD = {"id": "1", "passages": [PASSAGE]}


@pytest.mark.parametrize(
    "passage",
    [RECORD, {"documents": [RECORD]}, {"sentences": [PASSAGE | {"sentences": [PASSAGE]}]}],
)
def test_bioc_text_at_the_wrong_depth_is_refused(tmp_path, passage):
    path = tmp_path / "a.json"
    path.write_text(json.dumps({"documents": [{"id": "outer", "passages": [passage]}]}))
    with pytest.raises(BionerError, match="mend the brackets"):
        list(read_inputs(path, "bioc-json"))


@pytest.mark.parametrize("order", [1, -1])
def test_a_bioc_collections_own_passages_are_written_once(tmp_path, order):
    members = [("passages", [{"offset": 0, "text": "p50"}]), ("documents", [RECORD])]
    (tmp_path / "a.json").write_text(json.dumps(dict(members[::order])))
    write_documents(read_inputs(tmp_path / "a.json", "bioc-json"), tmp_path / "b.json", "bioc-json")
    assert [d.text for d in read_inputs(tmp_path / "b.json", "bioc-json")] == ["IL-2", "p50"]


def test_an_entity_on_a_lone_titles_line_break_is_reported(tmp_path, caplog):
    entities = (Entity(0, 1, "x", "a"), Entity(2, 3, "y", "\n"))
    write_documents([Document("1", "a \n", entities)], tmp_path / "a.pubtator")
    assert "left out 1" in caplog.text
    assert next(read_inputs(tmp_path / "a.pubtator")).entities == entities[:1]


def test_a_conll_token_that_looks_like_a_byte_order_mark_is_kept(tmp_path):
    (tmp_path / "a.conll").write_text("a\tO\n \ufeff\tO\nb\tO\n", "utf-8")
    write_documents(read_inputs(tmp_path / "a.conll"), tmp_path / "b.conll")
    assert next(read_inputs(tmp_path / "b.conll")).text == "a \ufeff b"


@pytest.mark.parametrize("character", ["\x01", "\ufffe", "\uffff"])
def test_a_character_that_xml_cannot_hold_moves_no_byte_offset(tmp_path, character):
    before = f"κ{character} α "
    location = {"offset": len(before.encode()), "length": 3}
    annotation = {"text": "p50", "infons": {"type": "X"}, "locations": [location]}
    passage = {"offset": 0, "text": f"{before}p50 binds", "annotations": [annotation]}
    (tmp_path / "a.json").write_text(json.dumps({"id": "1", "passages": [passage]}))
    write_documents(read_inputs(tmp_path / "a.json", "bioc-json"), tmp_path / "b.xml")
    assert next(read_inputs(tmp_path / "b.xml")).entities == (Entity(5, 8, "X", "p50"),)
