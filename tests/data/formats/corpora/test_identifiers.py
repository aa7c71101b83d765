import pytest

from bioner_tf.data.formats.corpora.identifiers import (
    RelationEnds,
    Spelling,
    read_ids,
    says_more,
    spell_ids,
)


@pytest.mark.parametrize(
    ("column", "label", "ids"),
    [
        ("MESH:D003920,MESH:C000657245", "Disease", "mesh:D003920 mesh:C000657245"),
        ("OMIM:168600", "Disease", "omim:168600"),
        ("CHEBI:46793", "Chemical", "chebi:46793"),
        ("7157,7158", "Gene", "ncbigene:7157 ncbigene:7158"),
        ("NCBIGene:7157", "protein", "ncbigene:7157"),
        ("7157", "protein", "7157"),
        ("9606", "Species", "ncbitaxon:9606"),
        ("CVCL_0030", "CellLine", "cellosaurus:0030"),
        ("rs334", "Variant", "dbsnp:rs334"),
        (
            "RS#:334;tmVar:p|SUB|E|6|V;HGVS:p.E6V",
            "Variant",
            "dbsnp:rs334 tmvar:p|SUB|E|6|V hgvs:p.E6V",
        ),
        ("http://example.org/a", "X", "http://example.org/a"),
        ("-", "Chemical", ""),
    ],
)
def test_spellings_that_are_read_and_written(column, label, ids):
    assert read_ids(column, label) == tuple(ids.split())
    assert spell_ids(ids.split(), label, Spelling()) == column
    assert not says_more(column)


@pytest.mark.parametrize(
    ("column", "label", "ids"),
    [
        ("D006470|-1|D006470", "Disease", "mesh:D006470"),
        (" D009135+OMIM:312080", "DiseaseClass", "mesh:D009135 omim:312080"),
        ("1,2;3", "FamilyName", "ncbigene:1 ncbigene:2 ncbigene:3"),
        ("5(Tax:9913),6(tax:10116)", "Gene", "ncbigene:5 ncbigene:6"),
        ("CVCL:0030", "CellLine", "cellosaurus:0030"),
        ("c|SUB|G|1092+1|A,C", "SequenceVariant", "tmvar:c|SUB|G|1092+1|A,C"),
        (
            "c|DEL||4;Gene:1,2;RS#:9;Disease:D007249;VariantGroup:0",
            "DNAMutation",
            "dbsnp:rs9 tmvar:c|DEL||4",
        ),
        ("rs1639679;Disease:D008545;VariantGroup:0", "SNP", "dbsnp:rs1639679"),
        ("c|SYB|T2734|C", "SequenceVariant", "tmvar:c|SYB|T2734|C"),
        ("OMIM_300834", "Disease", "omim:300834"),
        ("-1", "Disease", ""),
    ],
)
def test_the_corporas_quirks(column, label, ids):
    assert read_ids(column, label) == tuple(ids.split())


def test_a_number_that_is_both_a_gene_and_a_species_stays_clear_in_a_relation():
    ends = RelationEnds([("Gene", ["ncbigene:9606"]), ("Species", ["ncbitaxon:9606"])])
    for end, spelled in (("ncbigene:9606", "9606"), ("ncbitaxon:9606", "NCBITaxon:9606")):
        assert (ends.spell(end, Spelling()), ends.read(spelled)) == (spelled, end)
