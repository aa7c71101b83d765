"""What the later stages give comes back from each format, as far as that has a place for it."""

import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.documents import Abbreviation, Document, Entity, Relation
from bioner_tf.data.formats import read_inputs, write_documents

FORMATS = ["jsonl", "pubtator", "brat", "bioc-xml", "bioc-json"]
# Texts that look like identifiers or like a format's own marks.
TEXTS = ["7157", "rs334", "C18:1", "mesh:D003920", "-", "None", "p|SUB|V|600|E", "TEXT:a", "a, b"]
IDS = [(), (), ("ncbigene:7157",), ("mesh:D1", "omim:2"), ("omim:2",), ("hgvs:c.1+2G>A",)]
MENTIONS = st.tuples(st.sampled_from(TEXTS), st.sampled_from(IDS))


def written(documents, path, format):
    write_documents(documents, path, format)
    return list(read_inputs(path, format))


def tagged(mentions):
    text, entities = "So: ", []
    for words, ids in mentions:
        name = "a name" if ids else None
        entities.append(
            Entity(len(text), len(text) + len(words), "Gene", words, 0.5, (), ids, name)
        )
        text += f"{words} and "
    keys = sorted({key for entity in entities for key in concept_keys(entity)})
    relations = [Relation(a, b, "Bind", 0.25, (1, len(text))) for a in keys for b in keys if a < b]
    forms = (Abbreviation((0, 1), (1, 3)),)
    return Document(
        "1", f"{text}.", tuple(entities), abbreviations=forms, relations=tuple(relations)
    )


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=25)
@given(st.lists(MENTIONS, min_size=2, max_size=6))
def test_predictions_come_back(format, mentions):
    document = tagged(mentions)
    with tempfile.TemporaryDirectory() as folder:
        (back,) = written([document], Path(folder, "tagged"), format)
    nameless = tuple(replace(each, name=None) for each in document.entities)
    assert back.entities == (nameless if format == "pubtator" else document.entities)
    assert back.relations == document.relations
    assert back.abbreviations == (() if format in ("pubtator", "brat") else document.abbreviations)


def test_brat_joins_the_mentions_in_the_evidence(tmp_path):
    document = tagged([("a", ()), ("b", ()), ("a", ()), ("b", ())])
    relation = Relation("a", "b", "Bind", 0.5, (document.entities[1].end, len(document.text)))
    write_documents([replace(document, relations=(relation,))], tmp_path / "out", "brat")
    assert "Bind Arg1:T3 Arg2:T4" in (tmp_path / "out/1.ann").read_text()


BIOC = """<collection><document><id>1</id><passage><offset>0</offset><text>a b</text>
<annotation id="A"><infon key="type">Gene</infon><infon key="identifier">1</infon>
<location offset="0" length="1"/><text>a</text></annotation>
<annotation id="B"><infon key="type">Gene</infon><location offset="2" length="1"/><text>b</text>
</annotation><relation id="R"><node refid="A" role="x"/><node refid="B" role="y"/></relation>
</passage></document></collection>"""
BRAT = (
    "T1\tGene 0 1\ta\nN1\tReference T1 ncbigene:1\ta\nT2\tGene 2 3\tb\nR1\tBind Arg1:T1 Arg2:T2\n"
)


@pytest.mark.parametrize(("name", "format"), [("1.xml", "bioc-xml"), ("1.ann", "brat")])
def test_a_mention_that_a_relation_refers_to_can_be_linked_anew(tmp_path, name, format):
    for file, content in {"1.xml": BIOC, "1.ann": BRAT, "1.txt": "a b"}.items():
        (tmp_path / file).write_text(content)
    (document,) = read_inputs(tmp_path / name)
    first, second = document.entities
    entities = replace(first, ids=()), replace(second, ids=("ncbigene:2",), name="B2")
    (back,) = written([replace(document, entities=entities)], tmp_path / "linked", format)
    assert back.entities == entities
    assert [(each.first, each.second) for each in back.relations] == [("a", "ncbigene:2")]
