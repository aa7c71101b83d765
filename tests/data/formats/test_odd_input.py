"""Kinds of input that fuzzing showed to be hard, and their relatives."""

import gzip
import io
import json
import tracemalloc
from types import SimpleNamespace

import pytest

from bioner_tf.core.documents import Document, Entity, Passage
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs, read_stream, write_documents


def bioc(*passages, **fields):
    return json.dumps({"id": "d", "passages": passages, **fields})


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_stream_may_give_a_byte_at_a_time(pack):
    source = io.BytesIO(pack(b"1|t|a\n1|a|b\n"))
    pipe = SimpleNamespace(read=lambda size: source.read(1))
    assert [(each.id, each.text) for each in read_stream(pipe, "input")] == [("1", "a b")]


def test_a_short_text_takes_little_memory(read):
    tracemalloc.start()
    read("😀" * 5000, format="text")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("conll", "a\t" + "X" * 5000),
        ("bioc-xml", "<a></a\u2066>"),
        ("bioc-xml", "<a xmlns='\x9b'>"),
    ],
    ids=range(3),
)
def test_a_message_is_short_and_printable(read, format, content):
    with pytest.raises(BionerError) as caught:
        read(content, format=format)
    assert str(caught.value).isprintable() and len(str(caught.value)) < 300


@pytest.mark.parametrize("format", ["pubtator", "brat", "conll"])
def test_a_nul_is_written_as_a_space(tmp_path, format):
    document = Document("d\0", "a\0b", (Entity(0, 3, "X\0", "a\0b"),), (((0, 1), (2, 3)),))
    write_documents([document], tmp_path / "out", format)
    (again,) = read_inputs(tmp_path / "out", format)
    assert again.entities == (Entity(0, 3, "X", "a b"),)


def test_the_text_of_a_brat_pair_must_not_be_binary(tmp_path):
    (tmp_path / "a.txt").write_bytes("ab".encode("utf-16-le"))
    (tmp_path / "a.ann").touch()
    with pytest.raises(BionerError, match=r"a\.txt: holds NUL bytes"):
        list(read_inputs(tmp_path))


@pytest.mark.parametrize("label", ["", " ", "\n\0"])
def test_a_blank_label_is_entity(read, mentions, label):
    content = json.dumps({"text": "a", "entities": [{"start": 0, "end": 1, "label": label}]})
    assert mentions(read(content)) == [("a", "entity")]


def test_a_blank_conll_label_is_entity(read, mentions):
    assert mentions(read("a\tB-\v\n")) == [("a", "entity")]


@pytest.mark.parametrize(
    "content",
    ["PMID- 1\nTI  - a\n\n", "id,text\n1,a\n", "1|t|a\n1|a|\n\n", '{"id": 1, "text": "a"}\n'],
)
def test_joined_files_have_several_byte_order_marks(read, content):
    assert read(f"\ufeff{content}" * 2) == [Document("1", "a")] * 2


@pytest.mark.parametrize("format", ["pubtator", "conll"])
@pytest.mark.parametrize("document_id", ["", " ", "\ufeff", "\ufeffa"])
def test_an_empty_document_with_an_odd_id_is_kept(read, written, format, document_id):
    assert len(read(written([Document(document_id, "", (), ())], format), format=format)) == 1


def test_conll_may_open_with_a_space_as_its_token(read, written, tagged, mentions):
    (document,) = read(" \tO\nb\tO\n", "a.conll")
    assert mentions(read(written([tagged(document, "b")], "conll"))) == [("b", "new")]


def test_a_first_conll_document_without_a_marker_stays_whole(read, written):
    content = "a\tO\n\nb\tO\n\n-DOCSTART-\n\nc\tO\n\n"
    documents = read(content)
    assert written(documents, "conll") == content
    assert read(written(documents[:1], "conll")) == documents[:1]


def test_bioc_json_values_mean_the_same_in_xml(read, written):
    annotation = {"infons": {"type": [None]}, "locations": [{"offset": 1.0, "length": 1.0}]}
    documents = read(bioc({"offset": 1.0, "text": "a", "annotations": [annotation]}, id=0))
    assert documents == [
        Document("0", " a", (Entity(1, 2, "[null]", "a"),), passages=(Passage(1, 2),))
    ]
    assert read(written(documents, "bioc-xml")) == documents


def test_a_passage_without_text_needs_a_whole_offset_too(read):
    with pytest.raises(BionerError, match='"offset" must be a whole number'):
        read(bioc({"offset": 0.5}))


def test_gaps_between_passages_are_limited_in_all(read):
    passages = [{"offset": 600_000 * number, "text": "a"} for number in range(3)]
    assert len(read(bioc(*passages[:2]))[0].text) == 600_001
    with pytest.raises(BionerError, match="gaps of over 1,000,000 characters"):
        read(bioc(*passages))


@pytest.mark.parametrize(
    "entities",
    [
        [{"start": 0, "end": 50_000, "label": "X"}] * 200,
        [{"start": 0, "end": 50_000, "label": "X", "text": "other"}] * 200,
        [{"start": 0, "end": 50_000, "label": "X", "fragments": [[0, 50_000]] * 200}],
    ],
    ids=["matching", "mismatching", "fragments"],
)
def test_endless_overlap_is_refused(read, entities):
    with pytest.raises(BionerError, match="input:1: the annotations span over 5,500,000"):
        read(json.dumps({"text": "a" * 50_000, "entities": entities}))


@pytest.mark.parametrize("format", ["jsonl", "bioc-json"])
def test_json_that_is_read_is_shallow_enough_to_write(read, written, format):
    def nested(depth):
        return '{"text": "a", "passages": [], "more": ' + "[" * depth + "]" * depth + "}"

    assert "[" * 99 in written(read(nested(99), format=format), format)
    with pytest.raises(BionerError, match="input:1: JSON nested too deeply"):
        read(nested(101), format=format)


def test_a_record_inside_another_takes_nothing_from_it(read):
    inner = "<article><body><p>b</p></body></article>"
    documents = read(f"<article><body><p>a</p>{inner}c</body></article>")
    assert [each.text for each in documents] == ["b", "a\n\nc"]
