"""Real files, with the counts that their sources publish."""

import re
import tarfile

import pytest
from bioc import biocjson, biocxml

from bioner_tf.data.formats import read_inputs, write_documents

# Documents, entities, discontinuous entities, and annotations that do not match their text.
ANNOTATED = {
    "pubtator/cdr_train.pubtator": (30, 445, 0, 0),
    "pubtator/bioconcepts_crlf.pubtator": (30, 394, 0, 1),
    "pubtator/nlmchem_fulltext.pubtator": (35, 10, 0, 0),
    "pubtator/nlmgene.pubtator": (15, 330, 0, 0),
    "pubtator/pubtator3_37026113.pubtator": (1, 33, 0, 0),
    "bioc_xml/craft_byte_offsets.xml": (1, 40, 4, 0),
    "bioc_xml/everything.xml": (2, 5, 0, 0),
    "bioc_xml/pmc_fulltext.xml": (1, 0, 0, 0),
    "bioc_xml/abbr_no_text.xml": (10, 0, 0, 18),
    "bioc_xml/reindented_bad_offsets.xml": (1, 1, 0, 15),
    "bioc_json/craft_byte_offsets.json": (1, 40, 4, 0),
    "bioc_json/everything.json": (2, 5, 0, 0),
    "bioc_json/pubtator3_37026113.json": (1, 33, 0, 0),
    "bioc_json/collection.json": (10, 0, 0, 0),
    "bioc_json/elliptic_coordination.json": (1, 9, 2, 0),
    "brat/PMID-10429004.ann": (1, 23, 0, 0),
    "brat/tutorial_notes.ann": (1, 14, 0, 0),
    "brat/elliptic_coordination.ann": (1, 9, 2, 0),
    "brat/craft.ann": (1, 40, 4, 0),
    "brat/example1.ann": (1, 3, 1, 0),
}
# Passages, sentences, annotations and relations.
BIOC = {
    "bioc_xml/craft_byte_offsets.xml": (6, 191, 40, 0),
    "bioc_xml/everything.xml": (2, 2, 5, 3),
    "bioc_xml/pmc_fulltext.xml": (81, 0, 0, 0),
    "bioc_xml/abbr_no_text.xml": (19, 0, 18, 9),
    "bioc_xml/reindented_bad_offsets.xml": (2, 0, 16, 0),
    "bioc_json/craft_byte_offsets.json": (6, 191, 40, 0),
    "bioc_json/everything.json": (2, 2, 5, 3),
    "bioc_json/pubtator3_37026113.json": (2, 0, 33, 1),
    "bioc_json/collection.json": (19, 0, 0, 0),
    "bioc_json/elliptic_coordination.json": (2, 0, 9, 0),
}
# Documents, those with an abstract, and sections of abstracts.
CITATIONS = {
    "pubmed_xml/pubmed1.xml": (2, 1, 1),
    "pubmed_xml/pubmed6_mathml.xml": (1, 1, 1),
    "pubmed_xml/book.xml": (1, 1, 1),
    "pubmed_xml/pubmedsample18n0001.xml.gz": (177, 112, 183),  # Four are OtherAbstracts.
    "medline/biopython_result3.txt": (1, 1, 1),
    "medline/pubmed_export_crlf.nbib": (26, 22, 22),
    "medline/pmc_medlars.txt": (5, 4, 4),  # The fifth AB field is empty.
}
# Documents, sentences, tokens, tokens that start with #, and entities.
CONLL = {
    "samples/conll/ncbi_disease_iobes.tsv": (200, 200, 4909, 0, 171),
    "samples/conll/bc5cdr_iob2.tsv": (200, 200, 5170, 0, 411),
    "samples/conll/wikigold_iob1.conll": (49, 652, 16178, 1, 1452),
    "samples/conll/wnut17_dev.conll": (1009, 1009, 15733, 22, 836),
    "samples/conll/bconv_offsets.conll": (1, 5, 123, 0, 9),
    "data/jnlpba/Genia4EReval2.iob2": (404, 3856, 101039, 0, 8662),
    "data/jnlpba/Genia4EReval2.raw": (404, 3856, 101039, 0, 0),
}


@pytest.fixture
def sample(shared):
    return lambda name: list(read_inputs(shared / "samples" / name))


@pytest.mark.parametrize("name", ANNOTATED)
def test_annotated_files(sample, caplog, name):
    documents = sample(name)
    entities = [entity for document in documents for entity in document.entities]
    broken = sum(bool(entity.fragments) for entity in entities)
    assert (len(documents), len(entities), broken, len(caplog.records)) == ANNOTATED[name]


@pytest.mark.parametrize("name", [name for name in ANNOTATED if not name.startswith("bioc")])
def test_every_line_survives_its_own_format(shared, sample, tmp_path, name):
    format, file = name.split("/")
    write_documents(sample(name), tmp_path / "out", format)
    result = tmp_path / "out" / file if format == "brat" else tmp_path / "out"
    before, after = (path.read_text().splitlines() for path in (shared / "samples" / name, result))
    assert list(filter(None, after)) == list(filter(None, before))


@pytest.mark.parametrize(("format", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
@pytest.mark.parametrize("name", BIOC)
def test_the_bioc_library_reads_back_every_part(sample, written, name, format, library):
    documents = library.loads(written(sample(name), format)).documents
    passages = [passage for document in documents for passage in document.passages]
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    nodes = documents + passages + sentences
    notes = sum(len(node.annotations) for node in nodes), sum(len(node.relations) for node in nodes)
    assert (len(passages), len(sentences), *notes) == BIOC[name]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("bioc_xml/craft_byte_offsets.xml", "brat/craft.ann"),
        ("bioc_json/craft_byte_offsets.json", "brat/craft.ann"),
        ("bioc_json/pubtator3_37026113.json", "pubtator/pubtator3_37026113.pubtator"),
    ],
)
def test_twins_in_other_formats_agree(sample, first, second):
    one, other = sample(first)[0], sample(second)[0]
    assert [(each.identity, each.text, each.ids) for each in one.entities] == [
        (each.identity, each.text, each.ids) for each in other.entities
    ]
    assert [(each.first, each.second) for each in one.relations] == [
        (each.first, each.second) for each in other.relations
    ]


@pytest.mark.parametrize("name", CITATIONS)
def test_citations(sample, name):
    sections = [document.text.count("\n\n") for document in sample(name)]
    assert (len(sections), sum(map(bool, sections)), sum(sections)) == CITATIONS[name]


@pytest.mark.parametrize(
    ("name", "sections", "paragraphs"),
    [
        ("1471-2180-11-174.nxml", 23, 54),
        ("1472-6831-8-11.nxml", 15, 39),
        ("pone.0046493.nxml", 21, 58),
        ("PMC8885717_oai.xml", 23, 52),
    ],
)
def test_full_texts(sample, name, sections, paragraphs):
    (document,) = sample(f"jats/{name}")
    assert re.fullmatch(r"PMC\d+", document.id)
    assert document.text.count("\n\n") > sections + paragraphs


@pytest.mark.parametrize("name", CONLL)
def test_conll(shared, name):
    documents = list(read_inputs(shared / name))
    sentences = [(each.text, offsets) for each in documents for offsets in each.sentences]
    initials = [text[start] for text, offsets in sentences for start, _ in offsets]
    entities = sum(len(document.entities) for document in documents)
    counts = len(documents), len(sentences), len(initials), initials.count("#"), entities
    assert counts == CONLL[name]


def test_jnlpba_as_running_text(shared, tmp_path, caplog):
    with tarfile.open(shared / "data/jnlpba-text/test.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    documents = list(read_inputs(tmp_path / "test"))
    assert (len(documents), sum(len(each.entities) for each in documents)) == (404, 8662)
    assert not caplog.records
