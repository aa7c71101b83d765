"""Each kind of summary file, as an independent reader sees it."""

import errno
import io
import tempfile
import zipfile
from dataclasses import replace

import networkx
import pytest
from python_calamine import CalamineWorkbook

from bioner_tf import Document, Entity, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.reports import graphml, summarize, workbook


def sheets_of(path):
    with CalamineWorkbook.from_path(path) as book:
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        return {sheet.name: sheet.to_python() for sheet in sheets}


def test_the_workbook(documents, tmp_path):
    summarize([*documents, documents[0]], tmp_path / "a.xlsx")
    sheets = sheets_of(tmp_path / "a.xlsx")
    sizes = {"concepts": 5, "relations": 3, "co-occurrences": 4, "evidence": 4, "years": 2}
    assert {name: len(rows) - 1 for name, rows in list(sheets.items())[1:]} == sizes
    first = dict(zip(*sheets["relations"][:2], strict=True))
    assert (first["name"], first["documents"], first["pmid"]) == ("TP53", 2, "30000001")
    assert sheets["concepts"][-1][0] == documents[2].entities[2].text  # as text, not a formula
    assert ["documents", 3] in sheets["about"]
    assert ["note", "Second copies of a document, which were not counted: 1."] in sheets["about"]


def test_a_sheet_gives_its_size_and_every_text_back(tmp_path):
    texts = [" a ", "a_x0041_", "<r>a</r>", "a & b]]>", "\x1ba\rb", "007", "=1+1", "🧬"]
    documents = [
        Document(text, "p53", (Entity(0, 3, "Gene", "p53", ids=(f"a:{n}",)),))
        for n, text in enumerate(texts)
    ]
    summarize(documents, tmp_path / "a.xlsx")
    header, *rows = sheets_of(tmp_path / "a.xlsx")["concepts"]
    assert [row[header.index("document")] for row in rows] == texts
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:  # Some readers stop where this says.
        assert b'<dimension ref="A1:M9"/>' in archive.read("xl/worksheets/sheet2.xml")


@pytest.mark.parametrize("files_that_fit", [0, 1], ids=["sentences", "workbook"])
def test_a_full_temporary_folder_is_named(files_that_fit, documents, tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    openers = [tempfile.TemporaryFile] * files_that_fit + [lambda: io.BufferedRandom(Full())]
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: openers.pop(0)())
    with pytest.raises(BionerError, match=r"No space left.*set TMPDIR"):
        summarize(documents, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_network(documents, tmp_path):
    summarize(documents, tmp_path / "a.graphml")
    graph = networkx.read_graphml(tmp_path / "a.graphml")
    assert (graph.is_directed(), len(graph), graph.size()) == (False, 5, 7)
    nodes = {data["name"]: node for node, data in graph.nodes(data=True)}
    assert documents[2].entities[2].text in nodes
    own = graph.nodes[nodes["TP53"]]
    assert (own["identifier"], own["type"], own["mentions"]) == ("ncbigene:7157", "Gene", 4)
    edges = graph[nodes["TP53"]][nodes["Neoplasms"]].values()
    assert [(each["interaction"], each["documents"], each["pmid"]) for each in edges] == [
        ("Association", 2, "30000001"),
        ("co-occurrence", 2, "30000001"),
    ]


def test_files_say_what_they_leave_out(documents, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_A_SHEET", 3)
    monkeypatch.setattr(graphml, "MOST_FINDINGS", 1)
    summarize(documents, [tmp_path / "a.xlsx", tmp_path / "a.graphml"])
    sheets = sheets_of(tmp_path / "a.xlsx")
    assert len(sheets["concepts"]) == len(sheets["evidence"]) == 4
    about = str(sheets["about"])
    assert "3 best supported of 5 concepts" in about and "of 4 rows of evidence" in about
    assert "of 3 relations" not in about
    graph = networkx.read_graphml(tmp_path / "a.graphml")
    assert [name for _, name in graph.nodes(data="name")] == ["Neoplasms", "TP53"]
    assert "1 best supported of 3 relations" in graph.graph["description"]


@pytest.mark.parametrize("text", ["\0\x1b\ufffe]]>", "<r>a</r>", "x" * 40_000], ids=len)
def test_odd_text_fits_every_file(text, tmp_path):
    entity = Entity(0, len(text), text, text, 0.0)
    entities = (entity, replace(entity, label="B", ids=("a:\ud800",), name="\udc00"))
    document = Document(text, text, entities, relations=(Relation(text, text, text),))
    paths = [tmp_path / f"a.{suffix}" for suffix in ("xlsx", "graphml", "csv", "html")]
    summarize([document], paths)
    assert len(sheets_of(paths[0])["concepts"]) == 3
    assert networkx.read_graphml(paths[1]).size() == 2
    assert len(paths[2].read_text("utf-8").splitlines()) == 5


def test_the_same_input_gives_the_same_files(documents, tmp_path):
    contents = []
    for inputs in (documents, iter(documents)):
        paths = [tmp_path / f"a.{suffix}" for suffix in ("html", "csv", "graphml")]
        summarize(inputs, paths)
        contents.append([path.read_bytes() for path in paths])
    assert contents[0] == contents[1]
