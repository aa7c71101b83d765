import pytest

from bioner_tf import BionerError, Document, Entity, Relation
from bioner_tf.core.corpus import Corpus
from bioner_tf.training.renaming import with_common_labels


def corpus(labels):
    entities = tuple(Entity(n, n + 1, label, "x") for n, label in enumerate(labels.split()))
    return Corpus([Document("1", "x" * 9, entities, relations=(Relation("a", "b", "CID"),))])


@pytest.mark.parametrize(
    ("given", "renames", "inherited", "expected"),
    [
        (["GeneOrGeneProduct SNP"], {}, (), ["GeneOrGeneProduct SNP"]),
        (["GENE", "GENE drug"], {}, (), ["GENE", "GENE drug"]),
        (["ChemicalEntity", "CHEMICAL GENE"], {}, (), ["Chemical", "Chemical GENE"]),
        (["SpecificDisease Modifier", "Disease"], {}, (), ["Disease Disease", "Disease"]),
        (["GeneOrGeneProduct drug"], {}, ("Gene", "Disease"), ["Gene drug"]),
        (["Gene"], {}, ("GeneOrGeneProduct",), ["GeneOrGeneProduct"]),
        (["SNP Variant", "Mutation"], {}, (), ["SNP Variant", "Mutation"]),
        (["protein", "Gene"], {"protein": "Gene"}, (), ["Gene", "Gene"]),
        (["SNP", "Variant"], {"SNP": "SNP"}, (), ["SNP", "Variant"]),
    ],
)
def test_one_type_gets_one_name(given, renames, inherited, expected):
    renamed = with_common_labels(list(map(corpus, given)), renames, inherited)
    assert [" ".join(e.label for e in own.documents[0].entities) for own in renamed] == expected


def test_a_relations_label_can_be_mapped_and_an_unknown_label_cannot():
    (renamed,) = with_common_labels([corpus("Gene")], {"CID": "causes"}, ())
    assert renamed.documents[0].relations[0].label == "causes"
    with pytest.raises(BionerError, match=r"no corpus has the labels \['gene'\]"):
        with_common_labels([corpus("Gene")], {"gene": "protein"}, ())
