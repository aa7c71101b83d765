import pytest

from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.core.labels import PUBMED_LABELS
from bioner_tf.data.label_matching import LabelMatch, comparable_relations

PUBMED = " ".join(PUBMED_LABELS)


def document(labels, *relations):
    entities = tuple(Entity(0, 1, label, label) for label in labels.split())
    return Document("1", "a", entities, relations=tuple(Relation(*r.split()) for r in relations))


def matched(gold, predicted, **wishes):
    match = LabelMatch.of([document(gold)], predicted.split(), **wishes)
    return [
        " ".join(match.label(each) or "-" for each in side.split()) for side in (gold, predicted)
    ]


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("GeneOrGeneProduct CellLine", PUBMED, ["Gene CellLine", PUBMED]),
        ("SpecificDisease Modifier", PUBMED, ["Disease Disease", "- Disease - - - -"]),
        ("Chemical Disease", PUBMED, ["Chemical Disease", "- Disease Chemical - - -"]),
        ("Chemical Disease", "ChemicalEntity OrganismTaxon", ["Chemical Disease", "Chemical -"]),
        ("CHEMICAL GENE-Y GENE-N", PUBMED, ["Chemical Gene Gene", "Gene - Chemical - - -"]),
        ("SequenceVariant", "Gene SNP Variant", ["Variant", "Gene SNP Variant"]),
        (
            "SequenceVariant ChemicalEntity",
            "SNP Chemical",
            ["Variant Chemical", "Variant Chemical"],
        ),
    ],
)
def test_common_corpora_are_known(gold, predicted, expected):
    assert matched(gold, predicted) == expected


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        ("SpecificDisease Modifier", "SpecificDisease DiseaseClass Modifier"),
        ("GeneOrGeneProduct", "GeneOrGeneProduct ChemicalEntity"),
        ("Chemical Disease", "Chemical Disease Dose"),
        ("Disease Modifier", "Disease"),
        ("Species", PUBMED),
        ("protein", "protein DNA"),
    ],
)
def test_any_other_labels_count_as_they_are(gold, predicted):
    assert matched(gold, predicted) == [gold, predicted]


def test_the_users_wishes_come_first():
    wishes = {"renames": {"protein": "Gene", "DNA": "Gene"}, "only": ["geneorgeneproduct"]}
    expected = ["Gene -", "Gene Gene -"]
    assert matched("GeneOrGeneProduct ChemicalEntity", "protein DNA RNA", **wishes) == expected
    assert matched("Chemical Disease", "Gene Disease", only=["Gene"]) == ["- -", "Gene -"]
    with pytest.raises(BionerError, match="neither side has the label 'Gen'; choose from A and B"):
        matched("A", "B", only=["Gen"])


def test_tags_and_relations_follow_the_entities():
    match = LabelMatch({"a": "x-y", "R": "S"}, frozenset({"b"}))
    assert [*map(match.tag, ["B-a", "I-b", "O", "S-c"])] == ["B-x-y", "O", "O", "S-c"]
    changed = match.document(document("a b c", "a b R", "a c R"))
    assert changed.relations == (Relation("a", "c", "S"),)


@pytest.mark.parametrize(
    ("label", "expected"),
    [("CID", ["CID"]), ("treats", ["Positive_Correlation", "Association"])],
)
def test_another_corpus_judges_only_its_own_kinds_of_relation(label, expected):
    gold = document("Chemical Disease", f"chemical disease {label}")
    predicted = document(
        "Chemical Disease",
        "disease chemical Positive_Correlation",
        "disease chemical Association",
        "chemical chemical Positive_Correlation",
    )
    ((_, kept),), notes = comparable_relations([(gold, predicted)])
    assert [each.label for each in kept.relations] == expected
    assert "Chemical–Disease" in notes[-1]


def test_a_mistyped_rename_gets_a_warning(caplog):
    assert LabelMatch.of([document("A")], ["A"], {"protien": "A"}).notes == ()
    assert caplog.messages == ["neither side has protien to rename"]
