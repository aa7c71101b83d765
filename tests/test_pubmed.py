"""The bundled `pubmed` model."""

import re
from html import unescape

import pytest

from bioner_tf import Tagger
from bioner_tf.data.formats import read_inputs
from experiments.datasets import annotated
from experiments.harness import results
from experiments.release.scores import scores_of, tagged

TEXT = (
    "The BRAF V600E mutation is common in patients with melanoma. "
    "Cisplatin lowered miR-21 in HeLa cells."
)
ENTITIES = [
    ("BRAF", "Gene"),
    ("V600E", "Variant"),
    ("patients", "Species"),
    ("melanoma", "Disease"),
    ("Cisplatin", "Chemical"),
    ("miR-21", "Gene"),
    ("HeLa", "CellLine"),
]


@pytest.fixture(scope="module")
def pubmed():
    return Tagger.load("pubmed", lexicon=False)


@pytest.mark.parametrize("change", [str, str.upper, str.lower])
def test_it_finds_its_six_types_in_any_case(pubmed, change):
    (document,) = pubmed.tag(change(TEXT))
    found = [(entity.text, entity.label) for entity in document.entities]
    assert found == [(change(text), label) for text, label in ENTITIES]


def test_markup_changes_no_entity_in_recent_text(pubmed, shared):
    documents = pubmed.tag(read_inputs(shared / "cases/inputs/recent_text.jsonl"))
    found = {document.id: document.entities for document in documents}
    html = [(unescape(re.sub("<.*?>", "", e.text)), e.label) for e in found["html"]]
    assert html == [(entity.text, entity.label) for entity in found["html-plain"]] != []


def test_it_still_gives_its_recorded_score(pubmed, shared, monkeypatch):
    monkeypatch.setenv("BIONER_DATA", str(shared / "data"))
    found = scores_of(tagged(pubmed, annotated.read("biored", "test")))
    seed = pubmed.model.provenance["train"]["seed"]
    recorded = results.read_result(results.COMMITTED / "pubmed" / f"pubmed-{seed}.json")
    assert abs(found["overall"]["f1"] - recorded["test"]["overall"]["f1"]) < 0.001


def test_the_spellings_of_one_gene_are_one_concept(pubmed):
    names = ["NF-κB", "NFκB", "NF-kappaB", "NF-kB", "NF-kappa B", "nuclear factor-κB"]
    documents = pubmed.tag(f"Activation of {name} was measured." for name in names)
    assert [d.entities[0].ids for d in documents] == [("ncbigene:4790",)] * len(names)
