"""The `pubmed` model's six labels, and what the common corpora call the same things."""

PUBMED_LABELS = ("Gene", "Disease", "Chemical", "Species", "CellLine", "Variant")

# BioRED's sixth label is CellLine, like ours.
BIORED_LABELS = {
    "GeneOrGeneProduct": "Gene",
    "DiseaseOrPhenotypicFeature": "Disease",
    "ChemicalEntity": "Chemical",
    "OrganismTaxon": "Species",
    "SequenceVariant": "Variant",
}
BIORED_RELATIONS = (
    "Association",
    "Positive_Correlation",
    "Negative_Correlation",
    "Bind",
    "Cotreatment",
    "Comparison",
    "Drug_Interaction",
    "Conversion",
)
# NCBI-disease's fourth label, Modifier, is too common a word to tell that corpus by.
NCBI_DISEASE_LABELS = frozenset({"SpecificDisease", "DiseaseClass", "CompositeMention"})
# The kinds of variant in tmVar's corpora and in PubTator's files.
_VARIANT_KINDS = (
    "Mutation",
    "DNAMutation",
    "ProteinMutation",
    "OtherMutation",
    "SNP",
    "DNAAllele",
    "ProteinAllele",
    "AcidChange",
    "DNAAcidChange",
    "ProteinAcidChange",
)
# DrugProt says whether a gene has an identifier (Y) or not (N).
_DRUGPROT_GENES = ("GENE-Y", "GENE-N")

_BY_LOWER_CASE = {
    name.lower(): label
    for name, label in {
        **{label: label for label in PUBMED_LABELS},
        **BIORED_LABELS,
        **dict.fromkeys((*NCBI_DISEASE_LABELS, "Modifier"), "Disease"),
        **dict.fromkeys(_VARIANT_KINDS, "Variant"),
        **dict.fromkeys(_DRUGPROT_GENES, "Gene"),
    }.items()
}


def pubmed_label(label: str) -> str:
    """`pubmed`'s name for a corpus's label. A label of any other kind stays as it is.

    Args:
        label: such as "GeneOrGeneProduct", "SpecificDisease", "SNP" or "CHEMICAL", in any case.
    """
    return _BY_LOWER_CASE.get(label.lower(), label)
