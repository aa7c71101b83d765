import gzip
import hashlib
import os
import tracemalloc
import zipfile

import numpy as np
import pytest

from bioner_tf.core.errors import BionerError
from bioner_tf.vectors.tables import format_values, read_vectors, write_vectors

CLEAN = "the 0.5 -1 2e-1\n1 1 2 3\nNF-κB 4 5 6\n".encode()
WORDS = ("the", "1", "NF-κB")
TABLE = np.array([[0.5, -1, 0.2], [1, 2, 3], [4, 5, 6]], np.float32)


def binary(end=b""):
    rows = zip(WORDS, TABLE.astype("<f4"), strict=True)
    return b"3 3\n" + b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)


@pytest.fixture
def save(tmp_path):
    def save(content, name="vectors.txt"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


def assert_whole(path):
    vectors = read_vectors(path, WORDS)
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.table, TABLE, strict=True)
    assert vectors.name == path.name
    assert vectors.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + CLEAN,
    "bom and header": b"\xef\xbb\xbf3 3\r\n" + CLEAN,
    "tabs": CLEAN.replace(b" ", b"\t"),
    "aligned": b" " + CLEAN.replace(b" ", b"   ").replace(b"\n", b" \n "),
    "empty rows": b"\n" + CLEAN.replace(b"\n", b"\n \n"),
    "no last newline": CLEAN.rstrip(),
    "binary": binary(),
    "binary with newlines": binary(b"\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(save, tmp_path, form):
    assert_whole(save(FORMS[form]))
    assert_whole(save(gzip.compress(FORMS[form]), "vectors.gz"))
    with zipfile.ZipFile(tmp_path / "vectors.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("folder/vectors", FORMS[form])
        archive.writestr("__MACOSX/._vectors", "")
    assert_whole(tmp_path / "vectors.zip")


def test_keeps_the_wanted_and_the_first_rows_in_file_order(save):
    assert read_vectors(save(CLEAN), ["NF-κB", "absent"], first=1).words == ("the", "NF-κB")
    assert read_vectors(save(CLEAN), []).table.shape == (0, 3)


@pytest.mark.parametrize("word", [". . .", ".\xa0.\xa0.", "at name@domain.com", "\x85", " "])
def test_a_word_may_hold_white_space(save, word):
    vectors = read_vectors(save(f"in vivo 0 0\n{word} 1 2\nz 3 4\n".encode()), [word])
    assert (vectors.words, vectors.table.tolist()) == ((word,), [[1, 2]])


def test_the_first_of_a_repeated_word_wins_and_oddities_are_reported(save, caplog):
    vectors = read_vectors(save(b"a 1 2\n\xff 0 0\na 3 4\n"), ["a"])
    assert vectors.table.tolist() == [[1, 2]]
    assert "repeat a word: 1" in caplog.text
    assert "not UTF-8 and so match no text: 1" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + b"unwanted 1 2\n", ":4: this row has 2 values where the file began with 3"),
        (CLEAN + b"\nunwanted 1 2 3 4\n", ":5: this row has 4 values"),
        (CLEAN + b"unwan", ":4: this row has 0 values"),
        (CLEAN + b"a 1 nan 3\n", ":4: a value in this row is not a finite number"),
        (CLEAN + b"a 1 1e99 3\n", ":4: a value in this row is not a finite number"),
        (CLEAN + b"a 1 0,5 3\n", ":4: a value in this row is not a finite number"),
        (b"4 3\n" + CLEAN, ":1: the header promises 4 rows, but 3 follow"),
        (binary()[:-2], ":4: the file is cut off"),
        (b"word,x,y\na,1,2\n", ":1: this is not a word vector"),
        (CLEAN.decode().encode("utf-16"), ":1: this is not a word vector"),
        (CLEAN.replace(b"\n", b"\r"), ":1: this line holds several rows"),
        (b"", ": the file holds no vectors"),
        (b"0 300\n", ": the file holds no vectors"),
        (b"1 0\na\n", ":1: the header promises 0 values a row"),
        (b"1 9999999999\na \0", ":1: the header promises 9999999999 values a row"),
        pytest.param(b"9" * 5000 + b" 3\n" + CLEAN, ":2: this row has 3 values", id="long count"),
        pytest.param(b"a " + b"9" * 100_000 + b"x", ":1: this is not a word", id="long number"),
    ],
)
def test_faults_name_the_file_and_line(save, content, message):
    with pytest.raises(BionerError, match=f"vectors.txt{message}"):
        read_vectors(save(content), ["a"])


@pytest.mark.parametrize(
    ("name", "content"),
    [("v.gz", gzip.compress(CLEAN)[:-12]), ("v.gz", CLEAN), ("v.zip", b"PK\3\4"), ("v.zip", b"")],
)
def test_a_damaged_archive_is_refused(save, name, content):
    with pytest.raises(BionerError, match=f"{name}: the archive is cut off or damaged"):
        read_vectors(save(content, name), WORDS)


def test_an_archive_of_several_files_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("50d.txt", CLEAN)
        archive.writestr("100d.txt\n", CLEAN)
    with pytest.raises(BionerError, match=r"2 files \(50d.txt, 100d.txt\)"):
        read_vectors(tmp_path / "all.zip", WORDS)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_wrong_byte_in_a_zip_gives_the_table_or_one_line(save, tmp_path, method):
    with zipfile.ZipFile(tmp_path / "v.zip", "w", method) as archive:
        archive.writestr("κ", CLEAN)
    whole = (tmp_path / "v.zip").read_bytes()
    for place, byte in list(enumerate(whole))[:: 1 if method == zipfile.ZIP_DEFLATED else 10]:
        try:
            assert_whole(save(whole[:place] + bytes([byte ^ 0x41]) + whole[place + 1 :], "v.zip"))
        except BionerError as error:
            assert "v.zip" in str(error) and str(error).isprintable()


def test_the_file_never_sits_in_memory(save):
    row = b"w" * 10_000 + b" 1 2 3\n"
    path = save(gzip.compress(row * 3000 + CLEAN, 1), "big.gz")
    tracemalloc.start()
    try:
        assert read_vectors(path, WORDS).words == WORDS
        assert tracemalloc.get_traced_memory()[1] < 3000 * len(row) / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", [".txt", ".gz"])
def test_written_files_read_back_and_repeat_exactly(tmp_path, capfd, suffix):
    paths = [tmp_path / f"one{suffix}", tmp_path / f"two{suffix}"]
    for path in paths:
        write_vectors(path, zip(WORDS, map(format_values, TABLE), strict=True))
        assert_whole(path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("glove_50d.txt", (76, 50), "the"),
        ("glove_840B_first100.zip", (100, 300), ","),
        ("cyrillic.vec", (291, 5), "и"),
        ("euclidean_vectors.bin", (2747, 10), "the"),
        ("similarity.bin", (41, 100), "Berlin"),
    ],
)
def test_published_files(shared, name, shape, first):
    vectors = read_vectors(shared / "samples/vectors" / name, [], first=10_000)
    assert (vectors.table.shape, vectors.words[0]) == (shape, first)


def test_a_binary_file_equals_its_text_twin(shared):
    text, packed = (
        read_vectors(shared / f"samples/vectors/similarity.{suffix}", [], first=100)
        for suffix in ("txt", "bin")
    )
    assert text.words == packed.words
    np.testing.assert_allclose(text.table, packed.table, atol=1e-6)


def test_a_pipe_is_refused_since_it_has_no_checksum(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BionerError, match="a folder or a pipe"):
        read_vectors(tmp_path / "pipe", ["a"])


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_what_is_written_compressed_reads_back(tmp_path, suffix):
    path = tmp_path / f"v.txt{suffix}"
    write_vectors(path, [("a", format_values(np.float32([1, 2])))])
    assert not path.read_bytes().startswith(b"a 1 2")
    assert read_vectors(path, ["a"]).table.tolist() == [[1, 2]]
