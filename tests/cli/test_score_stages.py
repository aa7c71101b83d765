"""`bioner score` on what tagging, linking and relating make of a gold file."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from bioner_tf.cli.main import main
from bioner_tf.core.documents import Abbreviation, Document, Entity, Relation
from bioner_tf.core.labels import pubmed_label
from bioner_tf.data.formats import read_inputs, write_documents

FORMATS = ["jsonl", "pubtator", "brat", "bioc-xml"]
TP53, EGFR, CANCER = "ncbigene:7157", "ncbigene:1956", "mesh:D009369"
GOLD = Document(
    "1",
    "p53 and EGFR in cancer (CA)",
    (
        Entity(0, 3, "GeneOrGeneProduct", "p53", ids=(TP53,)),
        Entity(8, 12, "GeneOrGeneProduct", "EGFR", ids=(EGFR,)),
        Entity(16, 22, "DiseaseOrPhenotypicFeature", "cancer", ids=(CANCER,)),
    ),
    abbreviations=(Abbreviation((24, 26), (16, 22)),),
    relations=(Relation(TP53, CANCER, "Association"), Relation(EGFR, CANCER, "Association")),
)
FOUND = (Relation(CANCER, TP53, "Bind", 0.5, (0, 27)),)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scored(capsys):
    def scores(format, change, *flags):
        write_documents([GOLD], "gold", format)
        write_documents(map(change, read_inputs("gold", format)), "predicted", format)
        capsys.readouterr()
        assert main(["score", "gold", "predicted", "--json", "--format", format, *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return scores


def sizes(counts):
    return counts["gold"], counts["predicted"], counts["matched"]


def tag(document):
    found = [replace(each, label=pubmed_label(each.label), score=0.9) for each in GOLD.entities]
    return replace(document, entities=(found[0], found[2]), relations=FOUND)


@pytest.mark.parametrize("format", FORMATS)
def test_a_tagged_gold_file(scored, format):
    scores = scored(format, tag)
    assert (scores["labels"]["Gene"]["recall"], scores["overall"]["predicted"]) == (0.5, 2)
    assert sizes(scores["identifiers"]["overall"]) == (3, 2, 2)
    assert [sizes(scores["relations"][key]) for key in ("pairs", "typed")] == [(2, 1, 1), (2, 1, 0)]
    assert scores["notes"][0] == (
        "Read DiseaseOrPhenotypicFeature as Disease; GeneOrGeneProduct as Gene."
    )
    assert scores.keys().isdisjoint({"abbreviations", "linking", "mentions_given"})
    assert not any("raw text" in note for note in scores["notes"])


@pytest.mark.parametrize("format", FORMATS)
def test_a_linked_gold_file(scored, format):
    def link(document):
        first, *others = document.entities
        return replace(document, entities=(replace(first, ids=("ncbigene:1",)), *others))

    scores = scored(format, link)
    assert scores["linking"]["overall"]["accuracy"] == 2 / 3
    assert scores["mentions_given"] and "relations" not in scores


@pytest.mark.parametrize("format", FORMATS)
def test_a_related_gold_file(scored, capsys, format):
    scores = scored(format, lambda document: replace(document, relations=FOUND))
    assert sizes(scores["relations"]["pairs"]) == (2, 1, 1)
    assert scores.keys().isdisjoint({"identifiers", "linking", "abbreviations"})
    assert main(["score", "gold", "predicted", "--format", format]) == 0
    output = capsys.readouterr()
    assert output.out.startswith("Relations\n") and not output.err
    assert output.out.split("\npairs  ")[1].split()[:5] == ["2", "1", "100.00", "50.00", "66.67"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_copy_has_no_predictions(scored, format):
    scores = scored(format, lambda document: document)
    assert scores.keys() == {"overall", "labels", "notes"}
    assert "The identifiers are not scored, since they are the gold file's." in scores["notes"]


def test_another_tools_relations_need_no_scores(capsys):
    write_documents([GOLD], "gold.jsonl")
    relations = GOLD.relations[0], Relation(TP53, EGFR, "Bind")
    write_documents([replace(GOLD, relations=relations)], "other.pubtator")
    assert main(["score", "gold.jsonl", "other.pubtator", "--json"]) == 0
    assert sizes(json.loads(capsys.readouterr().out)["relations"]["typed"]) == (2, 2, 1)


def test_labels_are_mapped_and_restricted(scored):
    scores = scored("jsonl", tag, "--map", "Gene=G, GeneOrGeneProduct=G", "--labels", "g")
    assert [*scores["labels"]] == [*scores["identifiers"]["labels"]] == ["G"]
    assert "relations" not in scores


def test_a_predicted_relations_own_label_is_mapped(capsys):
    write_documents([GOLD], "gold.jsonl")
    write_documents([replace(GOLD, relations=(replace(FOUND[0], label="linked"),))], "own.jsonl")
    assert main(["score", "gold.jsonl", "own.jsonl", "--json", "--map=linked=Association"]) == 0
    output = capsys.readouterr()
    scores = json.loads(output.out)
    assert sizes(scores["relations"]["typed"]) == (2, 1, 1)
    assert (scores["notes"][0], output.err) == ("Read linked as Association.", "")


@pytest.mark.parametrize("format", FORMATS)
def test_relations_among_a_tagged_files_gold_mentions_are_pointed_out(scored, format):
    def tag_and_relate(document):
        return replace(tag(document), relations=(replace(FOUND[0], second=EGFR),))

    assert "not the scores from raw text" in scored(format, tag_and_relate)["notes"][-1]


def test_ill_formed_tags_are_mapped_too(capsys):
    Path("gold").write_text("a B-X\nb B-Z\n")
    Path("predicted").write_text("a B-Y\nb O\n")
    flags = ["--rule", "official", "--map", "Y=X", "--labels", "X", "--json"]
    assert main(["score", "gold", "predicted", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["overall"]["f1"] == 1


def test_a_gold_file_with_only_abbreviations(capsys):
    forms = Abbreviation((4, 5), (0, 2)), Abbreviation((11, 12), (7, 9))
    gold = Document("1", "ab (a) cd (c)", abbreviations=forms)
    found = Abbreviation((6, 7), (1, 3)), Abbreviation((13, 14), (10, 11))
    entities = (Entity(1, 3, "Gene", "ab", 0.5),)
    write_documents([gold], "gold.xml")
    write_documents([gold], "copy.jsonl")
    write_documents([Document("1", " ab  (a) cd (c)", entities, abbreviations=found)], "own.jsonl")
    assert main(["score", "gold.xml", "own.jsonl"]) == 0
    assert capsys.readouterr().out.splitlines()[2].split() == ["overall", "2", "2", *["50.00"] * 3]
    assert main(["score", "gold.xml", "copy.jsonl"]) == 1
    assert "has no predictions to score. The abbreviations are not" in capsys.readouterr().err


@pytest.mark.parametrize("flags", [["--map", "Gene"], ["--map", "=Gene"], ["--labels", " ,"]])
def test_mistyped_options(capsys, flags):
    with pytest.raises(SystemExit):
        main(["score", "gold", "predicted", *flags])
    assert f"argument {flags[0]}" in capsys.readouterr().err
