import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.recognition import recognise


@pytest.mark.parametrize(
    ("name", "head", "format"),
    [
        ("a.txt", "Activation of B-cells", "text"),
        ("a.txt", "Donors had blood group O\nWe studied their B-cells\n", "text"),
        ("a.txt", "Title, text, and figures", "text"),
        ("a.txt", "<5% of cells grew", "text"),
        ("a.txt", "[1] A reference", "text"),
        ("a.txt", "", "text"),
        ("a.txt", "1|t|Title\n", "pubtator"),
        ("a.txt", "\nPMID- 1\nTI  - a\n", "medline"),
        ("a.txt", "a O\nb B-X\n", "conll"),
        ("a.tsv", "text\tO\nb\tB-X\n", "conll"),
        ("a.raw", "###MEDLINE:1\n\na\n", "conll"),
        ("A.TSV.GZ", "text\nIL-2 binds\n", "tsv"),
        ("a.txt", "We kept genes with |t| > 2.", "text"),
        ("a.txt", "my id|t|Title\nmy id|a|\n", "pubtator"),
        ("a.txt", "Loss of E-cadherin\nShedding of L-selectin\n", "text"),
        ("a.tsv", "id\ttext\tlabel\n1\ta\tB-ALL\n2\tb\tO\n", "csv"),
        ("a.tsv", "text\tlabel\nIt relapsed.\tB-ALL\nSo did this.\tB-CLL\n", "tsv"),
        ("a.tsv", "name\ttext\na\tE-cadherin is lost\nb\tB-cell growth\n", "tsv"),
        ("a.tsv", "a\tNN\tB-X\nb\tNN\tI-X\n", "conll"),
        ("a.txt", "a NN B-X\nb NN I-X\n", "conll"),
        ("a.tsv", "text\tid\ttag\na\t1\tB-X\nb\t2\tO\n", "conll"),
        ("a.txt", "Pr(>|t|) was small.", "text"),
        ("a.txt", "my id|t|IL-2\nmy id\t0\t4\tIL-2\tGene\n", "pubtator"),
        ("a.xml", "<!-- not <html> --><collection>", "bioc-xml"),
        ("stdin", "id;text\n1;a\n", "csv"),
        ("stdin", '\ufeff{"text": "\\"documents\\": ["}', "jsonl"),
        ("a.json", '{"text": "a"}', "jsonl"),
        ("a.json", '{"source": "", "documents": []}', "bioc-json"),
        ("a", "<?xml version='1.0'?>\n<collection>", "bioc-xml"),
        ("a.xml", "<!DOCTYPE PubmedArticleSet PUBLIC", "pubmed-xml"),
        ("a.xml", "<article xmlns='x'>", "jats"),
        ("a.txt", "Title, abstract, and keywords were searched.", "text"),
        ("a.txt", "TP53 - tumour protein\nAB - antibody\nTY - tyrosine", "text"),
        ("a.txt", "We kept the authors, PMID, title, abstract, and year.", "text"),
        ("a.txt", "id, text\n1, a", "csv"),
        ("a.txt", "PT 12 s\nAB negative", "text"),
        ("a.txt", "1. Introduction\n\nIL-2 binds (PMID: 1).", "text"),
        ("a.txt", "@lab(2020) found that", "text"),
        ("stdin", "Title,Abstract\na,b\n", "csv"),
        ("a.jsonl", '[{"text": "a"}]', "json"),
        ("a.xls", "Title\tAbstract\na\tb\n", "csv"),
        ("a.nbib", "TY  - JOUR\nTI  - a\n", "ris"),
        ("a.json", '[{"text": "a"}]', "json"),
        ("a.json", '[{"id": 1, "data": {"text": "a"}}]', "label-studio"),
        ("stdin", '{"text": "a", "metadata": {"authorString": "Ota"}}\n', "jsonl"),
        ("a.json", '{\n "text": "a"\n}', "json"),
        ("a.json", '[{"id": "1", "passages": [{"offset": 0}]}]', "bioc-json"),
        ("stdin", '{"text": "a b", "passages": [{"start": 0, "end": 1}]}\n', "jsonl"),
    ],
)
def test_formats(name, head, format):
    assert recognise(name, head.encode()) == format


def test_other_xml_is_not_taken_for_text():
    with pytest.raises(BionerError, match="not BioC, PubMed or JATS"):
        recognise("a.xml", b"<svg/>")


def test_a_failed_export_is_named():
    with pytest.raises(BionerError, match="the file is empty"):
        recognise("a.xml.gz", b"")
