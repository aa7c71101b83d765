import gzip
import io
import random
import tracemalloc
import zlib
from compression import bz2, lzma, zstd
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import (
    READABLE,
    ReadOptions,
    read_annotated,
    read_inputs,
    read_stream,
    write_documents,
)
from bioner_tf.data.formats.common import records, streams

SEEDS = {
    "text": "IL-2 binds.",
    "jsonl": '{"id": 1, "text": "a κ c", "entities": [{"start": 0, "end": 5, "label": "X", '
    '"score": 0.5, "fragments": [[0, 1], [4, 5]]}]}\n',
    "csv": 'id,text\n1,"a, b"\n',
    "tsv": "id\ttext\n1\ta\n",
    "conll": "# doc_id = 1\n\na\tB-X\nb\tI-X\n\nc\tO\n",
    "pubtator": "1|t|a\n1|a|b\n1\t0\t1\ta\tX\t-\n1\tCID\t1\t2\n\n",
    "bioc-xml": "<collection><document><id>1</id><passage><offset>0</offset><text>a κ</text>"
    '<annotation id="1"><infon key="type">X</infon><location offset="0" length="1"/>'
    '<text>a</text></annotation></passage><relation><node refid="1"/></relation></document>'
    "</collection>",
    "bioc-json": '{"documents": [{"id": "1", "passages": [{"offset": 0, "text": "a κ", '
    '"annotations": [{"infons": {"type": "X"}, "locations": [{"offset": 0, "length": 1}]}]}], '
    '"relations": [{"nodes": [{"refid": "1"}]}]}]}',
    "brat": "a b",
    "pubmed-xml": "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article>"
    "<ArticleTitle>a</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>",
    "medline": "PMID- 1\nTI  - a\n      b\n",
    "jats": "<article><body><p>a<xref>1</xref></p></body></article>",
    "ris": "TY  - JOUR\nTI  - a\nAB  - <i>b</i>\nc\nKW  - d\nER  - \n",
    "wos": "FN x\nVR 1.0\nPT J\nTI a\n   b\nPY 2020\nER\nEF\n",
    "bibtex": '@string{j = "J"}\n@article{k,\n'
    ' title = {$\\alpha$ \\"{o}},\n journal = j # "x"\n}\n',
    "pubmed-text": "1. J. 2020;1:1.\n\nA.\n\nOta A.\n\nB.\n\nPMID: 1\n",
    "europepmc-json": '{"resultList": {"result": [{"id": "1", "source": "MED", "title": "a"}]}}',
    "europepmc-xml": "<resultList><result><id>1</id><title>a</title></result></resultList>",
    "json": '[{"id": 1, "title": "a", "abstract": "b", "year": 2020}]',
}
DEBRIS = [
    b"",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b'"',
    b"-1",
    b"9" * 30,
    b"null",
    b"[",
    b"<",
    b"&",
    b"\xff",
]


def check_any_bytes(read, data, format):
    """Every file gives documents, errors, or a warning that it holds none. Never silence."""
    errors = []
    with mock.patch.object(records.logger, "warning") as warning:
        documents = read(data, format=format, on_error=errors.append)
    assert documents or errors or warning.called
    for document in documents:
        assert all(0 <= each.start <= each.end <= len(document.text) for each in document.passages)
        for entity in document.entities:
            assert document.text[entity.start : entity.end] == entity.text
    for error in errors:
        assert str(error).startswith("input") and "\n" not in str(error)
    return documents


@given(data=st.binary() | st.text().map(str.encode))
def test_any_bytes_give_documents_or_an_error(read, data):
    for format in (None, *READABLE):
        check_any_bytes(read, data, format)


@pytest.mark.parametrize("format", SEEDS)
@given(seed=st.integers())
def test_damaged_files_give_documents_or_an_error(read, format, seed):
    chance = random.Random(seed)
    assert len(check_any_bytes(read, SEEDS[format].encode(), format)) == 1
    for _ in range(5):
        data = bytearray(SEEDS[format].encode())
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(data) + 1)
            data[start : start + chance.choice([0, 1, 1, 5])] = chance.choice(DEBRIS)
        check_any_bytes(read, bytes(data), format)


@pytest.mark.parametrize("format", [each for each in SEEDS if each not in ("brat", "tsv")])
def test_a_gzipped_stream_that_can_only_be_read(read, format):
    stream = SimpleNamespace(read=io.BytesIO(gzip.compress(SEEDS[format].encode())).read)
    documents = list(read_stream(stream, "input.gz"))
    assert len(documents) == 1
    assert documents == read(SEEDS[format], format=format)


def test_plain_text_keeps_its_line_endings(read):
    assert read("\ufeffa\r\nb\n", "notes.txt") == [Document("notes", "a\r\nb\n")]


def test_a_cut_gzip_file_does_not_stop_the_next(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a" * 100)[:-9])
    (tmp_path / "b.txt").write_text("b")
    errors = []
    assert list(read_inputs(tmp_path, on_error=errors.append)) == [Document("b", "b")]
    assert "a.txt.gz: the gzip data is cut off" in str(errors[0])


def test_folders_and_standard_input(tmp_path, monkeypatch, caplog):
    (tmp_path / "deeper").mkdir()
    for name in ("b.txt", "deeper/c.txt", "a.txt", ".hidden.txt", "plot.png"):
        (tmp_path / name).write_text("text")
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(b"piped")))
    assert [each.id for each in read_inputs([tmp_path, "-"])] == ["a", "b", "c", "stdin"]
    assert "skipped 1 of its files for their suffix, first 'plot.png'" in caplog.text


def test_a_missing_input_is_refused_before_any_is_read(tmp_path):
    with pytest.raises(BionerError, match="typo: No such file"):
        read_inputs([__file__, tmp_path / "typo"])


def test_a_file_without_documents_is_reported(read, caplog):
    assert read("<collection/>", format="pubmed-xml") == []
    assert "input: holds no documents in the pubmed-xml format" in caplog.text


def test_the_limit_on_a_document(read):
    longest = "a" * MAX_DOCUMENT_CHARACTERS
    assert read(longest)[0].text == longest
    with pytest.raises(BionerError, match="document 'big' is larger than the limit of 10,000,000"):
        read(longest + "a", "big.txt")


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(streams, "MAX_RECORD_SIZE", 1000)
    with pytest.raises(BionerError, match="endless:1: a document is larger"):
        next(read_stream(SimpleNamespace(read=lambda size: b"a" * size), "endless", "jsonl"))


@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-json", "bioc-xml", "conll"])
def test_memory_stays_level(tmp_path, format):
    document = Document("d", "a" * 20_000, sentences=(((0, 20_000),),))
    write_documents([document] * 500, tmp_path / "many", format)
    tracemalloc.start()
    count = sum(1 for _ in read_inputs(tmp_path / "many", format))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 500
    assert peak < 3_000_000


@pytest.mark.parametrize("count", [100, 5000])
@pytest.mark.parametrize(
    ("opening", "record"),
    [("", '{{"text": "{}"}}\n'), ("<pmc-articleset>", "<article><body>{}</body></article>\n")],
    ids=["jsonl", "xml"],
)
def test_every_record_before_a_cut_in_gzip_is_read(read, opening, record, count):
    content = opening + "".join(record.format(number**3) for number in range(count))
    cut, errors = gzip.compress(content.encode())[:-40], []
    recovered = zlib.decompressobj(wbits=31).decompress(cut)
    whole = recovered.count(b"</article>" if opening else b"\n")
    assert len(read(cut, on_error=errors.append)) == whole > count - 20
    assert "the gzip data is cut off" in str(errors[0])


def test_linked_folders_are_read_once(tmp_path):
    for name in ("given/a.txt", "elsewhere/b.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("text")
    (tmp_path / "given/more").symlink_to("../elsewhere")
    (tmp_path / "elsewhere/back").symlink_to("../given")
    assert [each.id for each in read_inputs(tmp_path / "given")] == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"a.txt": b"a\nJos\xe9"}, "a.txt:2"),
        ({"a.txt": b"a\nJos\xe9", "a.ann": b""}, "a.txt:2"),
        ({"a.txt": b"a", "a.ann": b"T1\tX 0 1\ta\n#1\tNote T1\tJos\xe9"}, "a.ann:2"),
        ({"a.jsonl": b'{"text": "a", "by": "Jos\xe9"}'}, "a.jsonl:1"),
        ({"a.pubtator": b"1|t|a\n1|a|\n1\tBy\tJos\xe9\t2"}, "a.pubtator:3"),
    ],
)
def test_another_encoding_is_named_where_it_stands(tmp_path, files, place):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BionerError, match=f"{place}: what follows .*Jos' is not UTF-8"):
        list(read_inputs(tmp_path))


def test_a_name_that_is_not_utf_8_is_told_from_such_content(read):
    with pytest.raises(BionerError, match="rename the file"):
        read("text", "caf\udce9.txt")


def test_gzip_that_is_cut_anywhere_in_a_later_member_is_reported(read):
    member = gzip.compress(b'{"text": "a"}\n')
    for size in range(1, len(member)):
        with pytest.raises(BionerError, match="cut off or damaged"):
            read(member + member[:size])


def test_junk_after_gzip_data_costs_no_record(read):
    faults = []
    assert len(read(gzip.compress(b'{"text": "a"}\n') + b"junk", on_error=faults.append)) == 1
    assert len(faults) == 1


def test_a_closed_folder_is_reported_and_the_rest_is_read(tmp_path, monkeypatch, caplog):
    (tmp_path / "lost+found").mkdir()
    for name in ("lost+found/a.txt", "z.txt"):
        (tmp_path / name).write_text("a")
    # Permissions do not bind root.
    monkeypatch.setattr("os.access", lambda path, _: path.name != "lost+found")
    assert [document.id for document in read_inputs(tmp_path)] == ["z"]
    assert "lost+found: skipped" in caplog.text


def test_a_trimmed_entity_is_written_once(tmp_path, read, written):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "IL-2 binds", "entities": [{"start": 0, "end": 5, "label": "x"}]}')
    assert len(read(written(read_annotated(path), "jsonl"))[0].entities) == 1


def test_a_closed_standard_input_is_one_line(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(BionerError, match="standard input is closed"):
        list(read_inputs("-"))


@pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])
def test_every_compression_is_read_and_its_damage_named(read, module):
    packed = module.compress(b"id,text\n7,a" + b"\n" * 999)
    assert read(packed, "a.csv.zst") == [Document("7", "a")]
    for damaged in (packed[:-3], packed[:-3] + b"\xff" * 3):
        with pytest.raises(BionerError, match="data is cut off or damaged"):
            read(damaged, "a.csv.zst")


@pytest.mark.parametrize("count", [1, 3, 2000])
@pytest.mark.parametrize(
    ("format", "opening", "record"),
    [
        ("csv", "text\n", "a\n"),
        ("medline", "", "PMID- 1\nTI  - a\n\n"),
        ("ris", "", "TY  - JOUR\nTI  - a\nER  - \n"),
        ("wos", "", "PT J\nTI a\nER\n"),
        ("bibtex", "", "@article{k,\n title = {a}\n}\n"),
        ("pubmed-text", "", "1. J. 2020;1.\n\na\n\nPMID: 1\n\n"),
        ("json", "[", '{"text": "a"},'),
        ("europepmc-json", '{"resultList": {"result": [', '{"title": "a"},'),
        ("europepmc-xml", "<resultList>", "<result><title>a</title></result>"),
    ],
)
def test_a_cut_just_after_a_record_does_not_cost_it(read, format, opening, record, count):
    packer, errors = zlib.compressobj(wbits=31), []
    cut = packer.compress((opening + record * count).encode()) + packer.flush(zlib.Z_SYNC_FLUSH)
    assert [each.text for each in read(cut, "a", format, errors.append)] == ["a"] * count
    assert [str(each) for each in errors] == [
        "a: the gzip data is cut off or damaged; fetch the file again"
    ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("format", [each for each in SEEDS if each != "brat"])
def test_utf_16_with_its_mark_is_read(read, format, encoding):
    declaration = '<?xml version="1.0" encoding="UTF-16"?>' if SEEDS[format][0] == "<" else ""
    documents = read(f"\ufeff{declaration}{SEEDS[format]}".encode(encoding), format=format)
    assert documents == read(SEEDS[format], format=format) != []


def test_another_encoding_is_given_and_a_stated_one_wins(read):
    options = ReadOptions(encoding="cp1252")
    assert read("text\n5 µg – ok".encode("cp1252"), "a.csv", options)[0].text == "5 µg – ok"
    assert read("\ufefftext\nκB", "a.csv", options)[0].text == "κB"
    xml = '<?xml version="1.0" encoding="UTF-8"?><article><body>κB</body></article>'
    assert read(xml, "a.xml", options)[0].text == "κB"
    with pytest.raises(BionerError, match="'klingon' is not an encoding"):
        read("a", "a.txt", ReadOptions(encoding="klingon"))
    with pytest.raises(BionerError, match="is not utf-16le throughout"):
        read("ab".encode("utf-16")[:-1], "a.txt")


@pytest.mark.parametrize("row", ["José,a", "a,José"])
def test_another_encoding_is_refused_in_any_column(read, row):
    with pytest.raises(BionerError, match=r"a\.csv:2: .*Jos.* is not UTF-8"):
        read(f"author,text\n{row}\n".encode("cp1252"), "a.csv")
