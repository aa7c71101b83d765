import dataclasses

import pytest

from bioner_tf import BionerError, Document, Entity, Relation
from bioner_tf.stages.selection import Selection, chosen_labels

LABELS = ("Gene", "Disease", "Chemical")
PLAIN = Document("1", "p53, TP53, cancer, Aspirin")
P53 = Entity(0, 3, "Gene", "p53", 0.3, ids=("ncbigene:7157",))
TP53 = Entity(5, 9, "Gene", "TP53", 0.9, ids=("ncbigene:7157",))
CANCER = Entity(11, 17, "Disease", "cancer", 0.8, ids=("mesh:D009369",))
ASPIRIN = Entity(19, 26, "Chemical", "Aspirin", 0.6)
CAUSES = Relation("ncbigene:7157", "mesh:D009369", "Association", 0.85)
TREATS = Relation("aspirin", "mesh:D009369", "Negative_Correlation", 0.7)
BINDS = Relation("aspirin", "ncbigene:7157", "Bind", 0.4)
TAGGED = dataclasses.replace(
    PLAIN, entities=(P53, TP53, CANCER, ASPIRIN), relations=(CAUSES, TREATS, BINDS)
)


@pytest.mark.parametrize(
    ("selection", "entities", "relations"),
    [
        (Selection(), TAGGED.entities, TAGGED.relations),
        (Selection(0.5), (TP53, CANCER, ASPIRIN), (CAUSES, TREATS)),
        (Selection(0.7), (TP53, CANCER), (CAUSES,)),
        (Selection(0.85), (TP53,), ()),
        (Selection(labels=("Gene", "Chemical")), (P53, TP53, ASPIRIN), (BINDS,)),
        (Selection(0.5, ("Gene", "Chemical")), (TP53, ASPIRIN), ()),
    ],
)
def test_a_relation_needs_its_score_and_a_mention_of_each_end(selection, entities, relations):
    kept = selection.apply(TAGGED, PLAIN)
    assert (kept.entities, kept.relations) == (entities, relations)


def test_tagging_again_drops_the_earlier_predictions_that_lose_an_end():
    annotated = Relation("aspirin", "cancer", "Association")
    given = dataclasses.replace(TAGGED, relations=(CAUSES, TREATS, annotated))
    again = dataclasses.replace(given, entities=(P53, CANCER))
    assert Selection().apply(again, given).relations == (CAUSES, annotated)


@pytest.mark.parametrize(
    "asked", ["chemical, GENE", ["Chemical", "gene", "Gene"], ["gene,", "chemical"]]
)
def test_labels_are_read_in_any_case_and_grouping(asked):
    assert chosen_labels(asked, LABELS) == ("Gene", "Chemical")


def test_a_labels_exact_spelling_comes_first():
    known = ("dna", "DNA", "a,b")
    assert [chosen_labels(each, known) for each in known] == [(each,) for each in known]


@pytest.mark.parametrize(("asked", "fault"), [("Gene,drug", "no label 'drug'"), ([], "is empty")])
def test_a_wrong_label_is_refused_with_the_right_ones(asked, fault):
    with pytest.raises(BionerError, match=f"{fault}; choose from Gene, Disease, Chemical"):
        chosen_labels(asked, LABELS)
