import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from bioner_tf.cli.main import main
from bioner_tf.reports import database

ROOT = Path(__file__).parents[2]
ANNOTATED = str(ROOT / "examples" / "annotated.pubtator")


def test_all_four_files_without_tensorflow(tmp_path):
    paths = [tmp_path / f"a.{suffix}" for suffix in ("HTML", "xlsx", "csv", "graphml")]
    program = (
        "import sys; sys.modules['tensorflow'] = None; "
        "from bioner_tf.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "summarize", "-", *(f"--output={p}" for p in paths)]
    done = subprocess.run(command, input=Path(ANNOTATED).read_bytes(), capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert sorted(tmp_path.iterdir()) == sorted(paths)


@pytest.mark.parametrize("name", ["a.xml.gz", "brat"])
def test_every_format_gives_the_same_concepts(name, tmp_path):
    to = ["--to=brat"] * (name == "brat")
    assert main(["convert", ANNOTATED, f"--output={tmp_path / name}", *to]) == 0
    tables = []
    for given in (ANNOTATED, str(tmp_path / name)):
        assert main(["summarize", given, f"--output={tmp_path}/a.csv", "--table=concepts"]) == 0
        lines = (tmp_path / "a.csv").read_text("utf-8").splitlines()
        tables.append([line.split(",")[:5] for line in lines])
    assert tables[0] == tables[1] and len(tables[0]) > 3


@pytest.mark.parametrize("receipts", ["receipts", ".receipts"])
def test_a_bulk_folder(receipts, tmp_path, capsys):
    folder = shutil.copytree(ROOT / "tests/fixtures/released/0.4.0/bulk", tmp_path / "tagged")
    (folder / "receipts").rename(folder / receipts)
    command = ["summarize", str(folder), f"--output={tmp_path}/a.html"]
    assert (main(command), capsys.readouterr().err) == (0, "")
    assert "<dt>documents</dt><dd>2</dd>" in (tmp_path / "a.html").read_text("utf-8")
    for name in ("a.csv", "a.html", "a.xlsx"):  # A summary that is saved there is no input.
        assert main(["summarize", str(folder), f"--output={folder / name}"]) == 0
    assert capsys.readouterr().err == ""
    (folder / "errors.log").write_text("a.jsonl:2: broken\n")
    assert main(command) == 0
    assert "errors.log: the records that this file lists are not in" in capsys.readouterr().err
    assert "refused some records" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("my.ris --output=a.html", "`bioner tag --model pubmed --output tagged.jsonl my.ris`"),
        ("entities.csv --output=a.html", "lists entities without their documents"),
        ("entities.csv --output=entities.csv", "is one of the inputs"),
        ("empty.jsonl --output=a.html", "no documents to summarise"),
        ("broken.jsonl --output=a.html", "broken.jsonl:1: "),
        ("my.ris --output=a.pdf", "a.pdf: a summary is a .html"),
        ("my.ris --output=a.csv --table=genes", "choose from concepts, relations"),
        ("my.ris --output=a.xlsx --table=years", "--table chooses what a .csv file holds"),
    ],
)
def test_a_fault_is_one_line_and_leaves_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    shutil.copy(ROOT / "examples" / "references.ris", "my.ris")
    Path("entities.csv").write_text("id,start,end,label,text,score\n1,0,3,Gene,p53,0.9\n")
    Path("empty.jsonl").touch()
    Path("broken.jsonl").write_text('{"text": \n')
    before = set(tmp_path.iterdir())
    assert main(["summarize", *arguments.split()]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert set(tmp_path.iterdir()) == before


def test_an_untagged_file_among_tagged_ones_gets_a_warning(tmp_path, capsys):
    (tmp_path / "raw.txt").write_text("Many words. " * 500)
    assert main(["summarize", ANNOTATED, f"{tmp_path}/raw.txt", f"--output={tmp_path}/a.csv"]) == 0
    assert "raw.txt: has no entities; first run `bioner tag" in capsys.readouterr().err


def test_ctrl_c_during_a_query_is_quiet_and_leaves_nothing(tmp_path, monkeypatch, capsys):
    def start_the_clock(*_):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(database, "_load", start_the_clock)
    monkeypatch.setattr(database, "_COUNTING", "SELECT sum(hash(range)) FROM range(200_000_000)")
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        assert main(["summarize", ANNOTATED, f"--output={tmp_path}/a.csv"]) == 130
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert capsys.readouterr().err == "" and not any(tmp_path.iterdir())


def test_a_database_that_runs_out_of_room_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(database, "MEMORY_LIMIT", "1MB")
    assert main(["summarize", ANNOTATED, f"--output={tmp_path}/a.csv"]) == 1
    assert "set TMPDIR" in capsys.readouterr().err and not any(tmp_path.iterdir())
