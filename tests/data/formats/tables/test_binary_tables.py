import datetime
import gzip
import io
import random
import struct
import sys
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_stream, write_documents
from bioner_tf.data.formats.tables import workbook_size, xlsx

ROWS = [["PMID", "Title", "Abstract", "Year"], [7, "κB", "binds", 2020], [8, "p53", None, None]]
EXPECTED = [("7", "κB binds", {"Year": 2020}), ("8", "p53", {})]


def workbook(*sheets, top=0, left=0):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows, top):
                sheet.write_row(number, left, row)
    return file.getvalue()


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.table({name: cells for name, *cells in zip(*rows, strict=True)}), file)
    return file.getvalue()


def summary(documents):
    return [(each.id, each.text, each.metadata) for each in documents]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("make", [workbook, parquet])
def test_from_a_file_or_a_pipe(read, make, pack):
    assert summary(read(pack(make(ROWS)))) == EXPECTED
    pipe = SimpleNamespace(read=io.BytesIO(pack(make(ROWS))).read)
    assert summary(read_stream(pipe, "stdin")) == EXPECTED


def test_every_sheet_with_a_table_is_read_and_the_others_are_named(read, caplog):
    titled = [["My search"], [], *ROWS[:2], [], ROWS[2]]
    content = workbook([["Notes"], ["a"]], titled, [], ROWS, top=40, left=2)
    documents = read(content, "a.xlsx")
    assert summary(documents) == EXPECTED * 2
    assert documents[0].source[:2] == ("a.xlsx[Sheet2]", 44)
    assert caplog.text.endswith("no column to tag: Sheet1\n")


def test_parquet_values_become_json_values(read):
    rows = [["text", "on", "mesh"], ["a", datetime.date(2020, 1, 2), ["Mice"]]]
    assert read(parquet(rows))[0].metadata == {"on": "2020-01-02", "mesh": ["Mice"]}


@pytest.mark.parametrize("make", [workbook, parquet])
def test_the_refusal_lists_the_columns(read, make):
    with pytest.raises(BionerError, match=r"--text-column one of these: name, body$"):
        read(make([["name", "body"], ["a", "b"]]))


@pytest.mark.parametrize(("make", "name"), [(workbook, "a.xlsx"), (parquet, "a.parquet")])
def test_damage_gives_documents_or_one_line(read, make, name):
    chance, whole = random.Random(0), make(ROWS)
    for _ in range(200):
        data, errors = bytearray(whole), []
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        assert read(bytes(data), name, on_error=errors.append) or errors
        assert all(str(error).startswith(name) and "\n" not in str(error) for error in errors)
    with pytest.raises(BionerError, match="cannot be read as"):
        read(whole[:-30], name)


@pytest.mark.parametrize(
    "rows",
    [
        [["text"], *([str(number) * 10_000] for number in range(11))],
        [["text"], *[["a" * 10_000]] * 11],
        [["text"], *[[]] * 2000, [None] * 10_000 + ["a"]],
    ],
    ids=["much text", "one text many times", "a far cell"],
)
def test_a_workbook_past_a_limit_is_refused_before_it_is_loaded(read, monkeypatch, rows):
    monkeypatch.setattr(workbook_size, "MAX_UNPACKED_BYTES", 100_000)
    assert len(read(workbook(ROWS))) == 2
    monkeypatch.delattr(xlsx, "CalamineWorkbook")
    with pytest.raises(BionerError, match="unpacks to over 100,000 bytes"):
        read(workbook(rows))


DOCUMENTS = [
    Document("007", "=κB", (Entity(0, 3, "X", "=κB", 0.5),), metadata={"year": 2020, "n": 1}),
    Document("2", "a", (Entity(0, 1, "<r>&</r>", "a"),), metadata={"n": "one"}),
]
WRITTEN = [
    ["id", "start", "end", "label", "text", "score", "year", "n"],
    ["007", 0, 3, "X", "=κB", 0.5, 2020, "1"],
    ["2", 0, 1, "<r>&</r>", "a", None, None, "one"],
]


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return [sheet.to_python(empty_as_none=True) for sheet in loaded]


def test_a_workbook_holds_text_as_text(tmp_path):
    write_documents(DOCUMENTS, tmp_path / "a.xlsx")
    assert sheets(tmp_path / "a.xlsx") == [WRITTEN]


def test_rows_past_excel_s_limit_go_to_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "_ROWS_A_SHEET", 2)
    write_documents(DOCUMENTS, tmp_path / "a.xlsx")
    assert sheets(tmp_path / "a.xlsx") == [WRITTEN[:2], WRITTEN[::2]]


def test_a_cell_that_excel_would_cut_is_refused(tmp_path):
    document = Document("1", "a", (Entity(0, 1, "X", "a"),), metadata={"refs": "a" * 40_000})
    with pytest.raises(BionerError, match="over 32,767 characters"):
        write_documents([document], tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("count", [0, 2])
def test_parquet_has_typed_columns(tmp_path, count):
    write_documents(DOCUMENTS[:count], tmp_path / "a.parquet")
    table = pq.read_table(tmp_path / "a.parquet")
    assert [list(row.values()) for row in table.to_pylist()] == WRITTEN[1 : 1 + count]
    assert table.schema.field("start").type == pa.int64()


def old_workbook(cells):
    """An .xls file, after [MS-CFB] and [MS-XLS], of (row, column, index of a shared string)."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def opening(sheet_offset):
        strings = b"".join(struct.pack("<HB", len(s), 0) + s for s in (b"text", b"a" * 8000))
        return (
            record(0x809, struct.pack("<HH12x", 0x600, 5))
            + record(0x85, struct.pack("<IHBBc", sheet_offset, 0, 1, 0, b"s"))
            + record(0xFC, struct.pack("<II", 2, 2) + strings)
            + record(0x0A)
        )

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16le")
        return struct.pack("<64sHBBiii36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    book = opening(len(opening(0))) + record(0x809, struct.pack("<HH12x", 0x600, 0x10))
    book += b"".join(record(0xFD, struct.pack("<HH2xI", *cell)) for cell in cells) + record(0x0A)
    count = len(book) // 4096 + 1
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10i", 0x3E, 4, 0xFFFE, 12, 6, 1, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chain = struct.pack(f"<{count + 2}i", -3, -2, *range(3, count + 2), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, len(book))
    sectors = [header.ljust(512, b"\xff"), chain.ljust(4096, b"\xff"), directory]
    return b"".join(each.ljust(4096, b"\0") for each in sectors) + book.ljust(4096 * count, b"\0")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on a process's memory")
@pytest.mark.parametrize("cells", [[(65_535, 255, 0)], [(n, 0, 1) for n in range(2, 20_000)]])
def test_a_small_xls_that_unpacks_past_the_limit_is_refused(read, monkeypatch, cells):
    monkeypatch.setattr(workbook_size, "MAX_UNPACKED_BYTES", 100_000_000)
    sound = [(0, 0, 0), (1, 0, 1)]
    assert [each.text for each in read(old_workbook(sound), "a.xls")] == ["a" * 8000]
    with pytest.raises(BionerError, match="unpacks to over 100,000,000 bytes"):
        read(old_workbook(sound + cells), "a.xls")
