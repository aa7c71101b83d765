import random

from bioner_tf.core.documents import Document, Entity, Sentence, Span
from experiments.datasets import annotated
from experiments.datasets.overlap import HeldOut
from experiments.release.pubmed.augmentation import Augmenter
from experiments.release.pubmed.figures import recased
from experiments.release.pubmed.names import names_to_swap

WORDS = [f"word{number}" for number in range(90)]


def test_held_out_text_is_known_under_any_id_case_and_tokenisation():
    held_out = HeldOut([Document("7", "A title. " + "-".join(WORDS))])
    assert Document("7", "Another text.") in held_out
    assert Document("8", " - ".join(WORDS[5:]).upper()) in held_out
    assert Document("8", " ".join([*WORDS[:14], *WORDS[::-1]])) not in held_out
    assert Document("8", "") not in held_out


def test_swapped_names_keep_their_labels_and_their_surroundings():
    names = {"Gene": [("IL", "-", "2")], "Disease": [("gout",)]}
    spans = Span(0, 1, "Gene"), Span(2, 4, "Disease"), Span(5, 6, "Variant")
    sentence = Sentence(("p53", "in", "lung", "cancer", "with", "R72P"), spans)
    variations = Augmenter(names, random.Random(1)).variations([sentence] * 40, 1, 0, 0)

    def marked(own):
        return tuple(f"{label}:{''.join(own.tokens[a:b])}" for a, b, label in own.spans)

    assert set(map(marked, variations)) == {
        (f"Gene:{gene}", f"Disease:{disease}", "Variant:R72P")
        for gene in ("p53", "IL-2")
        for disease in ("lungcancer", "gout")
    }
    assert {tuple(own.tokens[end] for _, end, _ in own.spans[:2]) for own in variations} == {
        ("in", "with")
    }


def test_only_names_that_fit_a_sentence_are_swapped_in():
    groups = ("other genes", "chemicals", "rare chemicals", "species", "cell lines")
    names = {group: [] for group in groups}
    names["human genes"] = ["BRCA1", "WAS", "LOC123456"]
    names["diseases"] = ["Cirrhosis, Hepatic", "Hepatic Cirrhosis", "HIV Wasting"]
    assert sorted(names_to_swap(names, common={"was"})) == [
        ("BRCA1", "Gene"),
        ("HIV wasting", "Disease"),
        ("hepatic cirrhosis", "Disease"),
    ]


def test_a_change_of_case_moves_no_entity():
    changed = recased(Document("1", "ß p53", (Entity(2, 5, "Gene", "p53"),)), str.upper)
    assert (changed.text, changed.entities[0].text) == ("ß P53", "P53")


def test_no_held_out_abstract_is_trained_on(shared, monkeypatch):
    monkeypatch.setenv("BIONER_DATA", str(shared / "data"))
    held_out = {d.id for part in ("dev", "test") for d in annotated.read("biored", part)}
    assert len(held_out & {d.id for d in annotated.read("nlm-gene", "train")}) == 41
    assert not held_out & {document.id for document in annotated.training("nlm-gene")}
    assert len(annotated.bc5cdr_test()) == 500 - 69
