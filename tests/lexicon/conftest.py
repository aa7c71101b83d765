"""Small vocabularies in the publishers' formats, written for these tests."""

import gzip
import io
import re
import tarfile

import pytest

from bioner_tf import Document, Entity
from bioner_tf.lexicon.building import build_lexicon
from bioner_tf.lexicon.sources.reading import Source
from bioner_tf.stages.abbreviations import find_abbreviations


def mesh(kind, records):
    def record(number, place, name, *others):
        terms = "".join(f"<Term><String>{each}</String></Term>" for each in (name, *others))
        is_descriptor = kind == "Descriptor"
        tag = "DescriptorRecord" if is_descriptor else "SupplementalRecord"
        tree = f"<TreeNumberList><TreeNumber>{place}</TreeNumber></TreeNumberList>"
        return (
            f"<{tag}{'' if is_descriptor else f' SCRClass="{place}"'}><{kind}UI>{number}</{kind}UI>"
            f"<{kind}Name><String>{name}</String></{kind}Name>{tree * is_descriptor}"
            f"<ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList></{tag}>\n"
        )

    top = f"{kind.removesuffix('Record')}RecordSet"
    start = f'<?xml version="1.0"?>\n<!DOCTYPE {top} SYSTEM "records.dtd">\n<{top}>\n'
    return gzip.compress(f"{start}{''.join(record(*each) for each in records)}</{top}>".encode())


def gene_info(*genes):
    rows = (
        f"{taxon}\t{number}\t{symbol}\t-\t{synonyms}\t-\t1\t-\t{name}\tprotein-coding"
        + "\t-" * 6
        + "\n"
        for taxon, number, symbol, synonyms, name in genes
    )
    return gzip.compress(f"#tax_id\tGeneID\tSymbol\n{''.join(rows)}".encode())


def taxdump(*names):
    content = "".join(f"{n}\t|\t{name}\t|\t\t|\t{kind}\t|\n" for n, name, kind in names).encode()
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in (("citations.dmp", b""), ("names.dmp", content)):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


MONDO = r"""format-version: 1.2
ontology: mondo

[Term]
id: MONDO:1
name: breast carcinoma
xref: MESH:D001943 {source="MONDO:equivalentTo"}
xref: MESH:D010051 {source="MONDO:relatedTo"}

[Term]
id: MONDO:2
name: spongy wrist syndrome ! made up
synonym: "\"soft\" wrist" EXACT []
xref: OMIM:999001 {source="MONDO:equivalentTo"}

[Term]
id: MONDO:3
name: long QT syndrome
synonym: "slow repolarisation" RELATED []

[Term]
id: MONDO:4
name: obsolete pox
is_obsolete: true
xref: OMIM:999002

[Typedef]
id: part_of
"""
FILES = {
    "mondo.obo": MONDO.encode(),
    "desc.gz": mesh(
        "Descriptor",
        [
            ("D001943", "C04.588", "Breast Neoplasms", "Cancer, Breast"),
            ("D010051", "C04.588", "Ovarian Neoplasms"),
            ("D007680", "C04.588", "Kidney Neoplasms"),
            ("D008133", "C14.280", "Long QT Syndrome"),
            ("D002118", "D01.268", "Calcium"),
            ("D000068877", "D02.065", "Imatinib Mesylate"),
            ("D006321", "A07.541", "Heart"),
        ],
    ),
    "supp.gz": mesh("SupplementalRecord", [("C000001", 1, "zebrazole"), ("C000002", 2, "CHOP")]),
    "genes.gene_info.gz": gene_info(
        (9606, 7157, "TP53", "P53|LFS1", "tumor protein p53"),
        (10090, 22059, "Trp53", "Tp53|p53", "transformation related protein 53"),
        (9606, 7124, "TNF", "TNF-alpha", "tumor necrosis factor"),
        (10116, 24835, "Tnf", "TNF-alpha", "tumor necrosis factor"),
        (9606, 4313, "MMP2", "-", "matrix metallopeptidase 2"),
        (9606, 4318, "MMP9", "-", "matrix metallopeptidase 9"),
        (9606, 847, "CAT", "-", "catalase"),
        (9606, 6541, "SLC7A1", "CAT1", "solute carrier family 7 member 1"),
        (9606, 1, "NEWENTRY", "-", "-"),
    ),
    "taxdump.tar.gz": taxdump(
        (1280, "Staphylococcus aureus", "scientific name"),
        (1280, "Rosenbach 1884", "authority"),
        (1409, "Bacillus sp. 3-12", "scientific name"),
        (9606, "Homo sapiens", "scientific name"),
        (9606, "human", "genbank common name"),
        (9823, "Sus scrofa", "scientific name"),
        (9823, "pig", "genbank common name"),
        (10090, "Mus musculus", "scientific name"),
        (10090, "mouse", "common name"),
        (10116, "Rattus norvegicus", "scientific name"),
        (10116, "rat", "common name"),
    ),
    "cellosaurus.txt": (
        b" Description: Cellosaurus: cell lines\n ID  Identifier\n____\n"
        b"ID   HeLa\nAC   CVCL_0030\nSY   HELA; He La\nCC   Not UTF-8: \xe9\n"
        b"OX   NCBI_TaxID=9606; ! Homo sapiens\n//\n"
    ),
}
_MARK = re.compile(r"\{(\w+) ([^}]*)\}")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Where a lexicon is found by itself. It starts empty, whatever the user's holds."""
    monkeypatch.delenv("BIONER_DATA", raising=False)
    for module in ("folder", "publishers"):
        monkeypatch.setattr(f"bioner_tf.lexicon.{module}.cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "lexicon"


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """The path of each of `FILES`, by its name."""
    folder = tmp_path_factory.mktemp("published")
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    return {name: folder / name for name in FILES}


@pytest.fixture(scope="session")
def lexicon(published, tmp_path_factory):
    build_lexicon(map(Source, published.values()), folder := tmp_path_factory.mktemp("lexicon"))
    return folder


@pytest.fixture(scope="session")
def annotated():
    """Makes a document, with its abbreviations, of a text such as "In {Species mice}"."""

    def make(marked):
        entities = []
        for found in _MARK.finditer(marked):
            start = len(_MARK.sub(r"\2", marked[: found.start()]))
            entities.append(Entity(start, start + len(found[2]), found[1], found[2]))
        return find_abbreviations([Document("1", _MARK.sub(r"\2", marked), tuple(entities))])[0]

    return make
