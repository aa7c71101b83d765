import bz2
import gzip
import lzma
import os
import stat
import subprocess
import sys
from compression import zstd

import pytest

from bioner_tf.core.documents import Abbreviation, Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import WRITABLE, output_format, read_inputs, write_documents

DOCUMENT = Document("d 1", '😀 "A"\r\n\tNF-κB <b> ', (Entity(8, 13, "cell-line", "NF-κB"),))


@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-xml", "bioc-json", "brat"])
def test_offsets_survive_two_round_trips(tmp_path, format):
    write_documents([DOCUMENT, Document("empty", "")], tmp_path / "once", format)
    write_documents(read_inputs(tmp_path / "once"), tmp_path / "twice", format)
    first, second = read_inputs(tmp_path / "twice")
    assert first.entities == DOCUMENT.entities
    assert (first.text.split(), second.text) == (DOCUMENT.text.split(), "")


@pytest.mark.parametrize(
    ("path", "terminal", "format"),
    [
        (None, True, "terminal"),
        ("-", False, "jsonl"),
        ("a.HTML", True, "html"),
        ("a.tsv.gz", False, "tsv"),
        ("a.out", True, "jsonl"),
    ],
)
def test_the_default_format(monkeypatch, path, terminal, format):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    assert output_format(path) == format


@pytest.mark.parametrize(
    ("suffix", "library"), [("gz", gzip), ("GZ", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_a_suffix_compresses(tmp_path, suffix, library):
    write_documents([Document("d", "a")], path := tmp_path / f"a.pubtator.{suffix}", "pubtator")
    assert library.decompress(path.read_bytes()) == b"d|t|a\nd|a|\n\n"


@pytest.mark.parametrize(
    "name", ["a.txt", "a.TXT.gz", "a.md", "a.pdf", "a.jsonl.zip", "a.tgz", "a.jsonl.lz4", "a.pkl"]
)
def test_a_suffix_that_promises_another_format_is_refused_unless_one_is_named(tmp_path, name):
    with pytest.raises(BionerError, match=r"cannot be written; .* --to"):
        write_documents([DOCUMENT], tmp_path / name)
    assert not list(tmp_path.iterdir())
    assert output_format(name, "pubtator") == "pubtator"


def test_a_failure_leaves_the_earlier_file(tmp_path):
    def failing():
        yield DOCUMENT
        raise BionerError("bad record")

    (tmp_path / "out").write_text("earlier")
    with pytest.raises(BionerError):
        write_documents(failing(), tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("given", ["a.ann", "a.txt", "link", "."])
def test_an_input_is_never_replaced(tmp_path, given):
    for name in ("a.txt", "a.ann"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "link").symlink_to("a.ann")
    with pytest.raises(BionerError, match="is one of the inputs"):
        write_documents([], tmp_path / "a.ann", "jsonl", [tmp_path / given])
    assert (tmp_path / "a.ann").read_text() == "mine"


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_documents([Document("d", "a")], tmp_path / "pipe", "pubtator")
    assert os.read(reader, 100) == b"d|t|a\nd|a|\n\n"
    os.close(reader)
    assert stat.S_ISFIFO((tmp_path / "pipe").stat().st_mode)


@pytest.mark.parametrize("format", ["terminal", "pubtator", "jsonl"])
def test_escape_codes_do_not_reach_a_terminal(monkeypatch, capsys, format):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_documents([Document("\x1b[2J", "\x9b2J")], None, format)
    shown = capsys.readouterr().out
    assert "\\u001b[2J" in shown and "\\u009b2J" in shown


@pytest.mark.parametrize("format", sorted(set(WRITABLE) - {"html", "terminal"}))
def test_what_a_format_cannot_carry_is_reported_once(tmp_path, caplog, format):
    known = {"abbreviations": (Abbreviation((0, 1), (2, 3)),), "sentences": (((0, 1), (2, 3)),)}
    write_documents([Document(id, "a b", **known) for id in "12"], tmp_path / "out", format)
    again = read_inputs(tmp_path / "out", format, on_error=lambda _: None)
    is_kept = any(document.abbreviations for document in again)
    assert caplog.text.count("no place for abbreviations") == (0 if is_kept else 1)


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ('{"start": 0, "end": 1, "label": "X", "concept": "P05112"}', "csv", "not carried"),
        ('{"start": 0, "end": 5, "label": "X", "fragments": [[0, 1], [4, 5]]}', "tsv", "one span"),
        ('{"start": 0, "end": 1, "label": "cell line"}', "brat", "wrote _ instead"),
    ],
)
def test_a_changed_entity_is_reported_once(read, tmp_path, caplog, content, format, message):
    documents = read(f'{{"text": "a b c", "entities": [{content}]}}\n' * 2)
    write_documents(documents, tmp_path / "same", "jsonl")
    assert not caplog.text
    write_documents(documents, tmp_path / "other", format)
    assert caplog.text.count(message) == 1


def test_ids_that_files_share_are_reported_once(read, written, caplog):
    written(read('{"text": "a"}', "a") + read('{"id": 7, "text": "b"}', "b"), "csv")
    assert not caplog.text
    written([each for name in "abc" for each in read('{"text": "a"}\n' * 2, name)], "csv")
    assert [message[:38] for message in caplog.messages] == [
        "b:1: an earlier file has the id '1' to"
    ]


def test_an_input_behind_a_link_in_a_folder_is_never_replaced(tmp_path):
    (tmp_path / "real.txt").write_text("mine")
    (tmp_path / "given").mkdir()
    (tmp_path / "given/link.txt").symlink_to("../real.txt")
    with pytest.raises(BionerError, match="is one of the inputs"):
        write_documents([], tmp_path / "real.txt", "csv", [tmp_path / "given"])


def test_brat_keeps_a_folder_private_and_refuses_the_current_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BionerError, match="is the current folder"):
        write_documents([DOCUMENT], ".", "brat")
    (tmp_path / "private").mkdir(0o700)
    write_documents([DOCUMENT], "private", "brat")
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("name", "message"),
    [("new/", "is a folder"), ("a.conll", "has no tokens")],
)
def test_an_output_that_would_not_be_what_its_name_says_is_refused(tmp_path, name, message):
    with pytest.raises(BionerError, match=message):
        write_documents([DOCUMENT], f"{tmp_path}/{name}")
    assert not list(tmp_path.iterdir())


def test_a_file_on_standard_input_is_never_replaced(tmp_path):
    (path := tmp_path / "a.jsonl").write_text("mine")
    with path.open() as file:
        command = [sys.executable, "-m", "bioner_tf", "convert", "-", "--output", path]
        assert (
            b"one of the inputs" in subprocess.run(command, stdin=file, capture_output=True).stderr
        )
    assert path.read_text() == "mine"


@pytest.mark.parametrize(("format", "magic"), [("xlsx", b"PK"), ("parquet", b"PAR1")])
def test_a_binary_format_goes_to_a_file_or_a_pipe_but_no_terminal(
    tmp_path, capsysbinary, monkeypatch, format, magic
):
    write_documents([DOCUMENT], path := tmp_path / f"a.{format}")
    write_documents([DOCUMENT], None, format)
    assert path.read_bytes().startswith(magic) and capsysbinary.readouterr().out.startswith(magic)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(BionerError, match="--output"):
        write_documents([DOCUMENT], None, format)


def test_the_suffix_before_a_compression_names_the_format():
    assert [output_format(name) for name in ("a.csv.zst", "a.htm.bz2")] == ["csv", "html"]
