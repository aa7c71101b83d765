"""Values across formats, and what tagging again does to a file."""

import dataclasses
import gzip
import itertools
import re

import pytest

from bioner_tf.core.documents import Abbreviation, Document, Entity, Relation
from bioner_tf.data.formats import WRITABLE, read_annotated, read_inputs, write_documents
from bioner_tf.data.formats.catalogue import format_module
from bioner_tf.data.formats.common.losses import no_place

BIORED = """\
1|t|ERK in ADCA
1|a|p.V6del in HeLa and EAI
1\t0\t3\tERK\tGeneOrGeneProduct\t5594,5595
1\t7\t11\tADCA\tDiseaseOrPhenotypicFeature\tOMIM:604121,D009369
1\t12\t19\tp.V6del\tSequenceVariant\tp|DEL|6|V
1\t23\t27\tHeLa\tCellLine\tCVCL_0030
1\t32\t35\tEAI\tChemicalEntity\t-
1\tAssociation\t5595\tD009369\tNovel
1\tPositive_Correlation\tp|DEL|6|V\tOMIM:604121\tNo

"""
BC5CDR = """\
2|t|Aspirin
2|a|renal and odd injury
2\t0\t7\tAspirin\tChemical\t-1
2\t8\t28\trenal and odd injury\tDisease\tD007674|-1\trenal injury|odd injury
2\tCID\tC022189\tD007674

"""
CORPORA = [
    *(f"biored/{part}.PubTator.gz" for part in ("Train", "Dev", "Test")),
    *(f"bc5cdr/CDR_{part}Set.PubTator.txt.gz" for part in ("Training", "Development", "Test")),
]
KEEPING_SCORES = ["jsonl", "pubtator", "bioc-xml", "bioc-json", "brat", "doccano", "prodigy"]


def through(path, formats, folder):
    for index, (source, target) in enumerate(itertools.pairwise(["pubtator", *formats])):
        write_documents(read_inputs(path, source), path := folder / str(index), target)
    return path.read_text()


@pytest.mark.parametrize("bioc", ["bioc-xml", "bioc-json"])
def test_pubtator_comes_back_through_jsonl_and_bioc(tmp_path, caplog, bioc):
    (tmp_path / "in").write_text(BIORED + BC5CDR)
    assert through(tmp_path / "in", ["jsonl", bioc, "pubtator"], tmp_path) == BIORED + BC5CDR
    assert not caplog.text


@pytest.mark.parametrize("name", CORPORA)
def test_every_line_of_the_corpora_comes_back(shared, tmp_path, caplog, name):
    path = shared / "data/annotated" / name
    result = through(path, ["jsonl", "bioc-xml", "jsonl", "bioc-json", "pubtator"], tmp_path)
    original = gzip.decompress(path.read_bytes()).decode()
    if "biored" in name:  # A few of its lines slip out of its own spelling.
        original = re.sub(r"(?<=\d{6})\|(?=[CD]\d{6}\r)", ",", original)
        original = original.replace("\t CVCL", "\tCVCL")
    # Mentions are written in order of their offsets, and without an empty last column.
    before, after = (
        sorted(line.rstrip("\t") for line in text.splitlines() if line)
        for text in (original, result)
    )
    assert after == before
    assert not caplog.text


def saved(folder, name, document, format):
    write_documents([document], folder / name, format)
    return next(read_inputs(folder / name, format))


@pytest.mark.parametrize("format", KEEPING_SCORES)
def test_tagging_again_replaces_predictions_and_keeps_annotations(tmp_path, tagged, format):
    annotation = Entity(0, 1, "person", "a")
    first = saved(tmp_path, "1", Document("d", "a b c d", (annotation,)), format)
    once = saved(tmp_path, "2", tagged(first, "b", "c", label="old"), format)
    assert [each.score for each in once.entities] == [None, 0.5, 0.5]
    twice = saved(tmp_path, "3", tagged(once, "c", "d"), format)
    assert twice.entities == (annotation, *tagged(once, "c", "d").entities)
    assert saved(tmp_path, "4", tagged(twice), format).entities == (annotation,)


@pytest.mark.parametrize("format", KEEPING_SCORES[:5])
def test_changed_values_are_written_in_place_of_the_files_own(tmp_path, format):
    entities = (Entity(0, 1, "Gene", "a", ids=("ncbigene:1",)), Entity(2, 3, "Gene", "b"))
    relations = (Relation("ncbigene:1", "b", "Old", 0.5),)
    document = saved(tmp_path, "1", Document("d", "a b", entities, relations=relations), format)
    entities = (dataclasses.replace(entities[0], ids=("ncbigene:2",)), entities[1])
    changed = dataclasses.replace(
        document, entities=entities, relations=(Relation("ncbigene:2", "b", "New", 0.5),)
    )
    again = saved(tmp_path, "2", changed, format)
    assert again.entities == entities
    assert [(each.first, each.label) for each in again.relations] == [("ncbigene:2", "New")]


def test_a_prediction_that_repeats_an_annotation_is_learnt_once(tmp_path, tagged):
    document = saved(tmp_path, "1", Document("d", "a b", (Entity(0, 1, "new", "a"),)), "jsonl")
    assert len(saved(tmp_path, "2", tagged(document, "a", "b"), "jsonl").entities) == 3
    assert [each.score for each in read_annotated(tmp_path / "2")[0].entities] == [None, 0.5]


@pytest.mark.parametrize(
    ("format", "lost"),
    [
        ("jsonl", []),
        ("bioc-xml", []),
        ("pubtator", ["names", "abbreviations", "metadata", "details of relations"]),
        ("brat", ["details of relations", "abbreviations", "metadata"]),
        ("conll", ["identifiers", "names", "relations", "abbreviations", "metadata"]),
        ("doccano", ["identifiers", "names", "details of relations"]),
    ],
)
def test_each_format_says_what_it_cannot_hold(format, lost):
    document = Document(
        "d",
        "a b",
        (Entity(0, 1, "X", "a", ids=("mesh:D003920",), name="A"),),
        abbreviations=(Abbreviation((0, 1), (2, 3)),),
        relations=(Relation("a", "a", "R", metadata={"by": "x"}),),
        metadata={"year": 2021},
    )
    losses = format_module(format, WRITABLE).losses
    assert list(losses(document)) == [no_place(format, each) for each in lost]
    assert not list(losses(Document("d", "a", (Entity(0, 1, "X", "a", 0.5),))))
