import itertools
import json

import pytest
from bioc import biocjson, biocxml

from bioner_tf.core.documents import Abbreviation, Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.formats.common import json_stream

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


def test_keys_that_bioc_lacks_become_infons_in_xml(read, written, caplog):
    content = written(read(collection(record() | {"journal": "J"})), "bioc-xml")
    assert biocxml.loads(content).documents[0].infons == {"journal": "J"}
    read(content.replace("</infon>", '</infon><infon key="journal">again</infon>', 1))
    assert "the infon 'journal' repeats" in caplog.text


def test_a_change_of_unit_is_reported(read, caplog):
    read(collection(record(8), record(8)))
    assert not caplog.text
    read(collection(record(7), record(8)))
    assert "offsets count UTF-8 bytes here" in caplog.text


def test_passages_keep_their_kinds_and_the_front_one_gives_metadata(read):
    own = record()
    own["passages"][0]["infons"]["year"] = "2021"
    (document,) = read(collection(own | {"infons": {"licence": "CC0"}}))
    assert document.passages == (Passage(0, 6, "title"), Passage(7, 21))
    assert document.metadata == {"year": "2021", "licence": "CC0"}
    assert document.entities[0].ids == ("ncbigene:3558",)


@pytest.mark.parametrize("format", LOADERS)
@pytest.mark.parametrize(
    ("fields", "infons", "expected"),
    [
        ({"pmid": 111, "pmcid": "PMC222"}, {}, "111"),
        ({"pmid": None, "pmcid": "PMC222"}, {}, "PMC222"),
        ({}, {"article-id_pmid": "111", "article-id_pmc": "222"}, "111"),
        ({"pmid": 222, "pmcid": "PMC9"}, {}, "222"),
    ],
)
def test_a_full_text_never_has_its_pmc_number_as_its_id(
    read, written, format, fields, infons, expected
):
    own = {"id": "222", "passages": [{"offset": 0, "infons": infons, "text": "a"}]} | fields
    documents = read(json.dumps({"PubTator3": [own]}))
    content = written(documents, format)
    assert documents[0].id == read(content)[0].id == expected
    assert LOADERS[format](content).documents[0].id == "222"


def test_pubtator_3s_full_text(shared):
    assert next(read_inputs(shared / "cases/inputs/pubtator3_fulltext.json")).id == "111"


@pytest.mark.parametrize(
    ("infons", "expected"),
    [
        (
            {"type": "Bind", "entity1": "3558", "entity2": "D003920", "novel": "No"},
            {"metadata": {"novel": "No"}},
        ),
        (
            {"type": "Bind", "role1": "Gene|3558", "role2": "Disease|MESH:D003920", "score": "0.9"},
            {"score": 0.9},
        ),
        (
            {
                "type": "Bind",
                "role1": {"type": "Gene", "identifier": "3558"},
                "role2": {"identifier": "MESH:D003920"},
            },
            {},
        ),
        ({"relation": "Bind", "Chemical": "3558", "Disease": "D003920"}, {}),
    ],
)
def test_ncbis_relations(read, infons, expected):
    (document,) = read(collection(record() | {"relations": [{"id": "R1", "infons": infons}]}))
    assert document.relations == (Relation("ncbigene:3558", "mesh:D003920", "Bind", **expected),)


def test_a_relation_of_two_annotations(read):
    own = record()
    second = {"id": "T2", "locations": [{"offset": 16, "length": 5}]}
    own["passages"][1]["annotations"].append(second)
    own["relations"][0] |= {"infons": {"type": "Bind"}, "nodes": [{"refid": "T1"}, {"refid": "T2"}]}
    assert read(collection(own))[0].relations == (
        Relation("ncbigene:3558", "α-sma", "Bind", None, (7, 21)),
    )


@pytest.mark.parametrize("format", LOADERS)
def test_every_value_reads_back(read, written, format):
    document = Document(
        "d",
        "Diabetes\n\nlong QT syndrome (LQTS)",
        (Entity(0, 8, "Disease", "Diabetes", 0.5, ids=("mesh:D003920", "omim:1"), name="DM"),),
        passages=(Passage(0, 8, "title"), Passage(10, 33, "abstract")),
        abbreviations=(Abbreviation((28, 32), (10, 26)),),
        relations=(Relation("mesh:D003920", "lqts", "Cause", 0.25, (0, 32), {"novel": "No"}),),
        metadata={"year": "2021"},
    )
    assert read(content := written([document], format)) == [document]
    assert read(written(read(content), format)) == [document]
    assert (
        LOADERS[format](content).documents[0].passages[0].annotations[0].infons["identifier"]
        == "MESH:D003920,OMIM:1"
    )


def test_text_between_passages_is_not_lost(read, written):
    document = Document("d", " a\nb, c ", passages=(Passage(1, 2), Passage(3, 4), Passage(6, 7)))
    (again,) = read(written([document], "bioc-json"))
    assert (again.text, len(again.passages)) == (document.text, 3)


@pytest.mark.parametrize(("name", "pairs"), [("Ab3P", 1223), ("SH", 979), ("medstract", 159)])
def test_the_abbreviation_corpora(shared, name, pairs):
    documents = list(read_inputs(shared / f"data/annotated/abbreviations/{name}_bioc_gold.xml.gz"))
    found = [(each.text, pair) for each in documents for pair in each.abbreviations]
    assert len(found) == pairs
    assert not any(each.entities or each.relations for each in documents)
    assert (
        sum(len(text[slice(*a.short)]) < len(text[slice(*a.long)]) for text, a in found)
        > 0.98 * pairs
    )


def test_jsonl_with_passages_is_not_read_as_an_empty_document(read):
    with pytest.raises(BionerError, match="not BioC"):
        read(
            '{"text": "a", "entities": [], "passages": [{"start": 0, "end": 1}]}',
            format="bioc-json",
        )


@pytest.mark.parametrize("format", LOADERS)
def test_a_blank_line_after_a_greek_letter_is_not_taken_for_byte_offsets(read, written, format):
    document = Document("d", "NF-κB\n\na", passages=(Passage(0, 5, "title"), Passage(7, 8)))
    assert read(written([document], format)) == [document]


@pytest.mark.parametrize("format", LOADERS)
def test_our_own_passages_never_pass_for_byte_offsets(read, written, format):
    documents = []
    for a, gap, b, end in itertools.product(
        ("a", "κ", "κκ", "–", "😀"), ("", " ", "\n", "\n\n", "\n\n "), ("c", "κ"), ("", " d")
    ):
        start = len(a + gap)
        passages = [Passage(0, len(a)), Passage(start, start + 1), Passage(start + 2, start + 3)]
        documents.append(Document("1", a + gap + b + end, passages=(*passages[: 2 + bool(end)],)))
    assert read(written(documents, format)) == documents


def test_an_offset_that_json_could_not_hold_is_refused(read):
    location = f'<annotation><location offset="{2**64}" length="1"/></annotation>'
    passage = f"<passage><offset>0</offset><text>a</text>{location}</passage>"
    with pytest.raises(BionerError, match="at most 18 digits"):
        read(f"<collection><document>{passage}</document></collection>")


@pytest.mark.parametrize("format", LOADERS)
def test_a_blank_line_after_a_greek_title_reads_back(read, written, format):
    documents = read("PMID- 1\nTI  - NF-κB.\nAB  - c\n")
    assert [each.text for each in read(written(documents, format))] == ["NF-κB.\n\nc"]
