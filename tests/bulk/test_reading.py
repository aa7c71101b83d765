import gzip

import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

pytestmark = pytest.mark.usefixtures("stub_tagger")


def test_reading_options_reach_the_workers_and_the_receipts(bulk, out, tagged_ids, tmp_path):
    (path := tmp_path / "a.csv").write_bytes("key,note,remark\nk1,5 µg,p50\n".encode("cp1252"))
    given = {"--encoding": "cp1252", "--text-column": "note", "--id-column": "key"}
    for finished in (0, 1):
        assert f"({finished} finished" in bulk(path, *map("=".join, given.items()))[1]
    assert tagged_ids() == ["k1"]
    assert '"text": "5 µg"' in next(out.glob("*.jsonl")).read_text()
    for change in (
        {"--encoding": "macintosh"},
        {"--text-column": "remark"},
        {"--id-column": "note"},
    ):
        given |= change
        assert "(0 finished" in bulk(path, *map("=".join, given.items()))[1]


def test_excel_and_parquet_are_read_on_disk_and_in_a_bucket(bulk, bucket, tagged_ids, tmp_path):
    (folder := tmp_path / "in").mkdir()
    parquet.write_table(pa.table({"id": ["p"], "text": ["p50"]}), folder / "a.parquet")
    with xlsxwriter.Workbook(folder / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write_row(1, 0, ["x", "p65"])
    (folder / "c.parquet.gz").write_bytes(gzip.compress((folder / "a.parquet").read_bytes()))
    bucket.update({f"memory://in/{path.name}": path.read_bytes() for path in folder.iterdir()})
    assert bulk(folder, "memory://in/")[::2] == (0, "")
    assert tagged_ids() == [*"pppp", *"xx"]
