import gzip
import re

import pytest
import xlsxwriter

from bioner_tf.core.errors import BionerError
from bioner_tf.lexicon.sources.reading import Source, read_source

TABLE = 'identifier,name,synonyms\nx:1,Café acid,"CA|2,4-D"\nx:2,beta,\n'
EXPECTED = [("x:1", "Café acid", ["CA", "2,4-D"]), ("x:2", "beta", [])]


def read(path, label=None):
    return list(read_source(Source(path, label)))


def rows(path):
    return [(each.id, each.name, list(each.synonyms)) for each in read(path, "Drug")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("supp.gz", {"mesh:C000001": "zebrazole"}),
        ("cellosaurus.txt", {"cellosaurus:0030": "HeLa"}),
        (
            "mondo.obo",
            {
                "mondo:1": "breast carcinoma",
                "mondo:2": "spongy wrist syndrome",
                "mondo:3": "long QT syndrome",
            },
        ),
    ],
)
def test_a_format_is_told_by_its_content(published, name, expected):
    assert {each.id: each.name for each in read(published[name])} == expected


def test_what_no_text_would_mean_is_left_out(published):
    assert "Heart" not in {each.name for each in read(published["desc.gz"])}
    assert "NEWENTRY" not in {each.name for each in read(published["genes.gene_info.gz"])}
    taxa = {each.name: each.synonyms for each in read(published["taxdump.tar.gz"])}
    assert (len(taxa), taxa["Staphylococcus aureus"], taxa["Homo sapiens"]) == (5, [], ["human"])


def test_obo_keeps_only_equivalent_references_and_unescapes(published):
    first, second, third = read(published["mondo.obo"])
    assert first.same_as == ["mesh:D001943"]
    assert (second.synonyms, third.loose) == (['"soft" wrist'], ["slow repolarisation"])


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        gzip.compress(TABLE.encode()),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        ("Our drugs\n\n" + TABLE.replace("\nx:2", "\n,,\nx:2")).encode(),
        "Name;Note;ID;Aliases\nCafé acid;a;x:1;CA|2,4-D\n beta ;;x:2\n".encode(),
        "id\tname\tsynonyms\nx:1\tCafé acid\tCA; 2,4-D\nx:2\tbeta\tNaN".encode(),
    ],
)
def test_a_table_as_users_save_it(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    assert rows(tmp_path / "a") == EXPECTED


def test_a_workbook_whose_identifiers_are_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["id", "name"])
        sheet.write_row(1, 0, [7, "aspirin"])
    assert rows(tmp_path / "a.xlsx") == [("drug:7", "aspirin", [])]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"", "a: this is no vocabulary"),
        (b"a,b\n1,2\n", "needs a header"),
        (b"id,name\n1,a\n2,\n", "a:3: this row lacks"),
        (b"id,name\n1,2,4-D\n", "a:2: this row has more cells"),
        (b'id,name\n1,"a\n2,b\n', "put the cell in quotes"),
        (b"id,name\n1,caf\xe9\n", "a:2: this is not UTF-8"),
        (b"[Term]\nname: a\n", "a:1: this term has no id"),
        (b"ID   HeLa\nAC   CVCL_0030\n", "cut off"),
        (b"#tax_id\tGeneID\n9606\t1\n", "a:2: this is no row of gene_info"),
        (b"PK\3\4", "no Excel workbook"),
    ],
)
def test_a_fault_names_its_place(tmp_path, content, fault):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(BionerError, match=fault):
        read(tmp_path / "a", "Drug")


@pytest.mark.parametrize("name", ["desc.gz", "genes.gene_info.gz", "taxdump.tar.gz"])
@pytest.mark.parametrize("kept", [0.5, 0.99])
def test_a_file_that_is_cut_off_is_refused(published, tmp_path, name, kept):
    content = published[name].read_bytes()
    (tmp_path / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(BionerError, match=name):
        read(tmp_path / name)


def test_a_table_needs_a_label(tmp_path):
    (tmp_path / "a").write_text(TABLE)
    with pytest.raises(BionerError, match="say which type"):
        read(tmp_path / "a")


@pytest.mark.parametrize(
    ("name", "label", "record"),
    [
        ("mesh_desc2016.sample.xml", None, r"(?s)<TreeNumber>(?:[CD]|F03).*?</DescriptorRecord>"),
        ("mesh_supp2016.sample.xml", None, r'SCRClass ?= ?"[13]"'),
        ("Homo_sapiens.sample.gene_info", None, r"(?m)^9606\t"),
        ("hgnc_complete_set.sample.txt", None, r"(?m)^HGNC:(?:[^\t\n]*\t){18}\d"),
        ("names.sample.dmp", None, r"(?m)^\d+\t\|\t(?!.* sp\. ).*scientific name"),
        ("cellosaurus.sample.txt", None, r"(?m)^AC "),
        ("cl-basic.sample.obo", "CellType", r"\[Term\](?!(?:\n.+)*\nis_obsolete)"),
        ("chebi.sample.obo", None, r"\[Term\](?!(?:\n.+)*\nis_obsolete)"),
    ],
)
def test_the_publishers_own_samples(shared, name, label, record):
    path = shared / "samples" / "vocabularies" / f"{name}.gz"
    expected = len(re.findall(record, gzip.decompress(path.read_bytes()).decode()))
    assert len({each.id for each in read(path, label) if each.name}) == expected > 0
