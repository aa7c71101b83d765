"""The exports of databases and reference managers."""

import io
import json
import zipfile

import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import ReadOptions, read_inputs
from bioner_tf.data.formats.literature.latex import from_latex
from bioner_tf.data.formats.literature.references import without_markup

# The same two papers in each format. The second has neither an abstract nor a full stop.
PAPERS = [("11", ["NF-κB in T cells.", "IL-2 rose by 5% in vitro."]), ("22", ["GATA-1"])]
EXPORTS = {
    "refs.ris": (
        "Provider: Wiley\n\n1.\nTY  - JOUR\nAU  - Ota, A\nT1  - NF-κB in T cells.\nY1  - 2020//\n"
        "N2  - IL-2 rose by 5%\n<i>in vitro</i>.\nDB  - Scopus\nC2  - 11\nER  - \n\n"
        "Link to the Ovid Full Text\n\n2.\nTY - JOUR\nTI - GATA-1\nAB  - \nC3  - PUBMED 22\nER -\n"
    ),
    "refs.bib": (
        '% Encoding: UTF-8\n@String{t = "T cells."}\n@ARTICLE{ota,\n'
        " Title = {{NF}-$\\kappa${B} in } # t,\n year = 2020, pmid = {11},\n"
        ' abstract = "IL-2 rose by 5%\n   \\textit{in vitro}.",\n'
        " note = {a}, note = {b}\n}\n\n@comment{x}\n@article{PMID:22,\n title = {{GATA-1}}\n}\n"
    ),
    "savedrecs.ciw": (
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Ota, A\n   Li, B\nTI NF-κB in T\n"
        "   cells.\nID KEYWORD\nAB IL-2 rose by 5%\n   in vitro.\nPY 2020\nPM 11\nUT WOS:1\nER\n\n"
        "PT J\nTI GATA-1\nUT 22\nER\n\nEF\n"
    ),
    "savedrecs.tsv": (
        "PT\tAU\tTI\tID\tAB\tyear\tPM\tUT\n"
        'J\t"Ota\tNF-κB in T cells.\tKEYWORD\tIL-2 rose by 5% in vitro.\t2020\t11\tWOS:1\t\n'
        'J\t"Li" B\tGATA-1\t\t\t\t\t22\t\n'
    ),
    "embase.csv": (
        '"SEARCH QUERY";"abstract"\n-----\n\nTitle;Abstract;year;Medline PMID\n'
        "NF-κB in T cells.;IL-2 rose by 5% in vitro.;2020;11\nGATA-1;[No abstract available];;22\n"
    ),
    "abstract-set.txt": (
        "\n1. J Test. 2020 Jan;1(1):1-9. doi: 10.1/x. Epub\n2019 Dec 1.\n\nNF-κB in T \ncells.\n\n"
        "[Article in German]\n\nOta A(1).\n\nCollaborators: Li B.\n\nAuthor information:\n(1)Kyoto."
        "\n\nComment in\n    Blood. 2021;1:1.\n\nIL-2 rose by 5% \nin vitro.\n\nPublisher: Anders."
        "\n\nThieme Verlag.\n\nDOI: 10.1/x\nPMID: 11 [Indexed for MEDLINE]\n\n"
        "Conflict of interest statement: None.\n\n\n"
        "2. J Test. 2021;2:1.\n\nGATA-1\n\n[No authors listed]\n\n© 2021 Wiley.\n\nPMID: 22\n"
    ),
    "europepmc.json": (
        '{"hitCount": 2, "resultList": {"result": [{"id": "11", "source": "MED", "pubYear": "2020",'
        '"title": "NF-κB in T cells.", "abstractText": "IL-2 rose by 5% <i>in vitro</i>."},\n'
        '{"id": "PMC2", "pmid": "22", "title": "GATA-1"}]}}'
    ),
    "europepmc.xml": (
        "<responseWrapper><resultList><result><id>11</id><title>NF-κB in T cells.</title>"
        "<pubYear>2020</pubYear><abstractText>IL-2 rose by 5% &lt;i>in vitro&lt;/i>.</abstractText>"
        "</result>\n<result><id>22</id><title>GATA-1</title></result></resultList></responseWrapper>"
    ),
    "records.json": (
        '[{"PMID": 11, "Title": "NF-κB in T cells.", "Abstract": "IL-2 rose by 5% in vitro.",'
        '"year": 2020},\n{"PMID": 22.0, "Title": "GATA-1", "Abstract": NaN}]'
    ),
}
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def parts(documents):
    return [
        (each.id, [each.text[part.start : part.end] for part in each.passages] or [each.text])
        for each in documents
    ]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", EXPORTS)
def test_titles_and_abstracts_under_any_name(read, caplog, name, saved):
    for given_name in (name, "export.txt"):
        documents = read(SAVED[saved](EXPORTS[name]), given_name)
        assert parts(documents) == PAPERS
        assert int(documents[0].metadata["year"]) == 2020
    assert not caplog.text


@pytest.mark.parametrize("name", [name for name in EXPORTS if name[-4:] in ".ris.bib.ciw.tsv.txt"])
def test_exports_that_were_joined(read, name):
    assert parts(read(f"\ufeff{EXPORTS[name]}\n" * 2, name)) == PAPERS * 2


@pytest.mark.parametrize("name", [name for name in EXPORTS if name != "records.json"])
def test_passages_and_metadata_travel_through_jsonl(read, written, name):
    documents = read(EXPORTS[name], name)
    assert read(written(documents, "jsonl"), "stdin") == documents


def test_an_array_s_records_may_have_entities(read, mentions):
    content = '[{"text": "IL-2", "entities": [{"start": 0, "end": 4, "label": "X"}]}, 5]'
    errors = []
    assert mentions(read(content, on_error=errors.append)) == [("IL-2", "X")]
    assert "expected an object" in str(errors[0])


def test_ris_keeps_every_abstract_and_field(read):
    (document,) = read(
        "TY  - JOUR\nAB  - One.\nAB  - Two.\nN2  - One.\nKW  - a\nb\nDO  - 10.1/x\nJF  - Blood\n"
        "ZZ  - odd\nER  - \n"
    )
    assert (document.id, document.text) == ("1", "One.\n\nTwo.")
    assert document.metadata == {
        "journal": "Blood",
        "type_of_reference": "JOUR",
        "keywords": ["a", "b"],
        "doi": "10.1/x",
        "ZZ": "odd",
    }


def test_a_chosen_field_may_be_missing_from_some_records_but_not_from_all(read):
    content = "TY  - JOUR\nTI  - a\nER  - \nTY  - JOUR\nTI  - b\nDO  - 10.1/x\nER  - \n"
    documents = read(content, "a.ris", ReadOptions(id_column="DOI"))
    assert [each.id for each in documents] == ["a.ris#1", "10.1/x"]
    with pytest.raises(BionerError, match=r"no column is named 'typo'.* doi"):
        read(content, "a.ris", ReadOptions(id_column="typo"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ris", "TY  - JOUR\nTI  - b\nTY  - JOUR\nTI  - a\nER  - \n", ":1: .*an ER line"),
        ("a.ris", "TY  - JOUR\nTI  - a\nER  - \nTY  - JOUR\nTI  - b", ":4: .*an ER line"),
        ("a.ciw", "PT J\nTI a\nER\nPT J\nTI b", ":4: .*an ER line"),
        ("a.bib", "\n@misc{j,\n title = {b\n}\n@misc{k, title = {a}}", ":2: .*not valid BibTeX"),
        ("a.txt", "1. J. 2020;1.\n\na\n\nPMID: 1\n\n2. J. 2020;1.\n\nb\n", ":7: .*one PMID line"),
    ],
)
def test_a_broken_record_is_named_and_costs_no_other(read, name, content, message):
    errors = []
    assert [each.text for each in read(content, name, on_error=errors.append)] == ["a"]
    assert len(errors) == 1
    with pytest.raises(BionerError, match=message):
        raise errors[0]


def test_bibtex_strings_cannot_grow_without_end(read):
    doubling = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(60))
    with pytest.raises(BionerError, match="this @string has over 10,000 characters"):
        read(doubling, "a.bib")


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"M{\"u}ller, Fran\c{c}ois, Mart\'{\i}n, {\ss}", "Müller, François, Martín, ß"),
        (r"CD4$^{+}$, Ca\textsuperscript{2+}, $\Delta$F508", "CD4+, Ca2+, ΔF508"),
        (r"TNF-{\textalpha}, $\upbeta$-cell, NF-\kappa{B}", "TNF-α, β-cell, NF-κB"),
        (r"p {\textless} 0.05, $p < 0.05$, 5\% a\_b \& c", "p < 0.05, p < 0.05, 5% a_b & c"),
        (r"{\em E.~coli} \emph{in {vivo}}", "E. coli in vivo"),
        ("50% of A&B cost $5 or $10, ~20 #1", "50% of A&B cost $5 or $10, ~20 #1"),
        (r"cost $5 per $\mu$g", "cost $5 per μg"),
        (r"an \unknown command", r"an \unknown command"),
    ],
)
def test_latex(latex, text):
    assert from_latex(latex) == text


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("<h4>Aim</h4>CD4<sup>+</sup>.<h4>Results</h4>B", "Aim: CD4+.\n\nResults: B"),
        ("<jats:title>Aim</jats:title><jats:p>A &amp; B</jats:p>", "Aim\n\nA & B"),
        ("a<b and c>d, p<0.05, R&notes", "a<b and c>d, p<0.05, R&notes"),
    ],
)
def test_markup(marked, text):
    assert without_markup(marked) == text


def test_europe_pmc_s_json_and_xml_agree(read):
    result = {
        "id": "5",
        "source": "CBA",
        "title": "a",
        "journalInfo": {"journal": {"title": "Blood"}},
        "meshHeadingList": {"meshHeading": [{"descriptorName": name} for name in ("X", "Y")]},
    }
    xml = (
        "<resultList><result><id>5</id><source>CBA</source><title>a</title><journalInfo><journal>"
        "<title>Blood</title></journal></journalInfo><meshHeadingList><meshHeading><descriptorName>"
        "X</descriptorName></meshHeading><meshHeading><descriptorName>Y</descriptorName>"
        "</meshHeading></meshHeadingList></result></resultList>"
    )
    (document,) = read(xml)
    assert read(json.dumps({"resultList": {"result": [result]}})) == [document]
    assert document.id == "CBA:5"
    assert document.metadata == {"journal": "Blood", "mesh": ["X", "Y"], "source": "CBA"}


def zipped(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "a")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "%PDF-1.7\n1 0 obj", "is a PDF; .*pdftotext"),
        ("a.txt", r"{\rtf1\ansi IL-2}", "is RTF; .*pandoc"),
        ("stdin", zipped("word/document.xml"), "is a Word .*pandoc"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0", "is a Word file"),
        ("a.zip", zipped("a.txt"), "is an archive; unpack it"),
        ("a.enw", "%0 Journal Article\n%T STAT5\n%A Ota\n", "tagged export .* RIS"),
        ("a.txt", "RT Journal Article\nA1 Ota\nT1 STAT5\n", "tagged export"),
        ("a.txt", "<1>\nUI  - 1\nTI  - STAT5\nAB  - a\n", "tagged export"),
        ("a.txt", "Record #1 of 1\nID: CN-1\nAU: Ota\nTI: STAT5\n", "tagged export"),
        ("a.ris", "Just some words.", "no line opens a record with TY"),
    ],
    ids=range(10),
)
def test_what_is_not_prose_is_refused_by_name(read, name, content, message):
    with pytest.raises(BionerError, match=message):
        read(content, name)


ONE = ["STAT5 in T cells.", "IL-2 activates STAT5."]
TWO = ["GATA-1 in K562 cells.", "GATA-1 binds the globin promoter."]
CASES = {
    "refs.ris": [("1", ONE), ("2", TWO)],
    "refs.bib": [("one", ONE), ("two", TWO)],
    "savedrecs.txt": [("WOS:1", ONE), ("WOS:2", TWO)],
    "savedrecs_tab.txt": [("WOS:1", ONE), ("WOS:2", TWO)],
    "abstract-set.txt": [("1", ONE), ("2", TWO)],
    "scopus.csv": [("1", ONE), ("2", TWO[:1])],
    "embase.csv": [("1", ONE), ("2", TWO)],
    "pubmed_summary.csv": [("1", ONE[:1])],
    "europepmc.json": [("1", [ONE[0], f"Results: {ONE[1]}"])],
    "records_array.json": [("1", ONE[1:]), ("2", TWO[1:])],
    "title_abstract.jsonl": [("1", ONE)],
    "null_title.jsonl": [("1", ONE[1:]), ("2", TWO[:1])],
    "texts.parquet": [("1", ONE[1:])],
    "title_without_stop.csv": [("1", ["A study of human monocytes", "B cells were cultured."])],
    "updates": [("1", ONE), ("2", [TWO[0], f"Revised: {TWO[1]}"])],
    "other_abstract.xml": [("4", ONE)],
    "book_documents.xml": [("6", ONE)],
    "mathml.xml": [
        ("5", [ONE[0], "Counts of CD4+ T cells follow", "y", "IL-2 levels, 106 per well."])
    ],
    "citation_marks.nxml": [
        (
            "PMC1",
            [
                "It needs IL-2 and STAT5. It needs IL-4. Then CD4+ cells grow with IL-7 and IL-1.",
                "Value x and NF-κB.",
            ],
        )
    ],
}


@pytest.mark.parametrize("name", CASES)
def test_reported_cases(shared, caplog, name):
    assert parts(read_inputs(shared / "cases/inputs" / name)) == CASES[name]
    assert ("only the titles are read" in caplog.text) == (name == "pubmed_summary.csv")


@pytest.mark.parametrize("cut", ["1. J. 2020;", "1. J. 2020;1.\n\nb\n\nOta A.\n\nIL-2 ro"])
@pytest.mark.parametrize(
    "following",
    [
        "\n\n2. J. 2020;1.\n\na\n\nLi B.",
        "\n2. J. 2020 Jan 5;1.\n\na\n\nLi B.",
        "\n\n1. J. 2020;1.\n\na\n\nLi B.",
        "\n\n2. a\n\nLi B.\n\nIn: A book.",
    ],
)
def test_pubmed_text_that_breaks_off_does_not_swallow_the_next_record(read, cut, following):
    errors = []
    documents = read(f"{cut}{following}\n\nPMID: 2\n", "a.txt", on_error=errors.append)
    assert [(each.id, each.text) for each in documents] == [("2", "a")]
    assert ["a.txt:1: " in str(each) for each in errors] == [True]


def test_pubmed_text_that_runs_on_within_a_line_is_refused(read):
    record = "1. J. 2020;1.\n\na\n\nLi B.\n\nAuthor information:\n(1)A lab.\n\nIL-2 rose."
    with pytest.raises(BionerError, match="one PMID line"):
        read(f"{record}{record}\n\nPMID: 2\n", "a.txt")


def test_the_numbered_paragraphs_of_an_abstract_open_no_record(read):
    second = "2. " + "It fell. " * 40
    content = f"1. J. 2020;1.\n\na\n\nLi B.\n\n1. It rose.\n\n{second}\n\nPMID: 1\n"
    assert [each.text for each in read(content)] == [f"a\n\n1. It rose.\n\n{second.strip()}"]


@pytest.mark.parametrize("layout", ["{}\n{}\n{}\n{}", "[{}, {}, {}, {}]"])
def test_each_of_europe_pmc_s_pages_gives_its_results_or_a_fault(read, layout):
    first, second, lost = ({"id": each, "abstractText": each} for each in "abc")
    pages = [{"resultList": {"result": [first]}}, {"result": [lost]}, {"resultList": {"r": [lost]}}]
    errors = []
    documents = read(layout.format(*map(json.dumps, [*pages, second])), on_error=errors.append)
    assert ([each.text for each in documents], len(errors)) == (["a", "b"], 2)
