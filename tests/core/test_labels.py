import pytest

from bioner_tf.core.highlight import Palette, label_colour
from bioner_tf.core.labels import PUBMED_LABELS, pubmed_label

JNLPBA_LABELS = ("protein", "DNA", "RNA", "cell_type", "cell_line")


def test_the_corpora_names():
    names = "GENE-Y", "Modifier", "CHEMICAL", "OrganismTaxon", "CellLine", "DNAAllele", "FamilyName"
    assert tuple(map(pubmed_label, names)) == (*PUBMED_LABELS, "FamilyName")


@pytest.mark.parametrize(
    "labels", [PUBMED_LABELS, PUBMED_LABELS + JNLPBA_LABELS, [f"own{n}" for n in range(12)]]
)
def test_no_two_labels_share_a_colour(labels):
    palette = Palette()
    hues, codes = zip(*map(palette.colour, labels), strict=True)
    assert len(set(hues)) == len(set(codes)) == len(labels)


def test_the_bundled_models_labels_keep_their_colours_beside_others():
    assert [label_colour(label).ansi for label in JNLPBA_LABELS] == [34, 32, 33, 35, 36]
    palette = Palette([*PUBMED_LABELS, *(f"Another{n}" for n in range(20))])
    assert all(palette.colour(label) == label_colour(label) for label in PUBMED_LABELS)
