import pytest
from bioc import brat

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs, write_documents


def pair(folder, text, annotations):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_bytes(annotations.encode())
    return folder / "a.txt"


@pytest.mark.parametrize(
    ("text", "offsets"),
    [("a\r\nbc", "3 5"), ("a\r\nbc", "2 4"), ("\ufeffa\nbc", "2 4"), ("\ufeffa\nbc", "3 5")],
)
def test_offsets_with_or_without_cr_and_bom(tmp_path, mentions, text, offsets):
    path = pair(tmp_path, text, f"T1\tX {offsets}\tbc\r\n")
    assert mentions(read_inputs(path)) == [("bc", "X")]


@pytest.mark.parametrize("stated", ["a c", "ac", "a [...] c"])
def test_discontinuous_spans(tmp_path, stated):
    (document,) = read_inputs(pair(tmp_path, "a b c", f"T1\tX 0 1;4 5\t{stated}"))
    assert [(e.text, e.fragments) for e in document.entities] == [("a b c", ((0, 1), (4, 5)))]


def test_a_pair_is_read_once(tmp_path, caplog):
    text = pair(tmp_path, "a", "")
    (tmp_path / "annotation.conf").write_text("[entities]")
    assert list(read_inputs([tmp_path, text, text.with_suffix(".ann")])) == [Document("a", "a")]
    assert not caplog.records


def test_faults_are_named(tmp_path):
    text = pair(tmp_path, "a", "\nT1\tX zero 1\ta")
    with pytest.raises(BionerError, match=r"a\.ann:2: write an entity as"):
        list(read_inputs(text))
    text.unlink()
    with pytest.raises(BionerError, match=r"put a\.txt beside it"):
        list(read_inputs(tmp_path))


def test_tagging_keeps_the_other_lines(tmp_path, tagged):
    earlier = "T1\tX 0 1\ta\nT3\tX 2 3\tb\nR1\tBinds Arg1:T1 Arg2:T3\n"
    (document,) = read_inputs(pair(tmp_path, "a b c", earlier))
    write_documents([tagged(document, "b", "c", label="X")], tmp_path / "out", "brat")
    result = (tmp_path / "out/a.ann").read_text()
    assert result == earlier + "T2\tX 4 5\tc\n"
    assert len(brat.loads_ann(result).entities) == 3


def test_ids_become_distinct_names_inside_the_folder(tmp_path):
    documents = [Document(name, "a") for name in ("../x", "a", "A", "a-2", "é" * 300)]
    write_documents(documents, tmp_path / "out", "brat")
    assert len(list(read_inputs(tmp_path / "out"))) == 5
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_folder_with_files_is_not_replaced(tmp_path):
    pair(tmp_path, "a", "")
    with pytest.raises(BionerError, match="already exists"):
        write_documents([], tmp_path, "brat")


@pytest.mark.parametrize("text", ["\ufeff\ufeffA\nIL-2", "A\r\r\nIL-2"])
def test_a_text_that_was_converted_twice_reads_as_the_clean_one(tmp_path, text):
    pair(tmp_path, text, "T1\tprotein 2 6\tIL-2\n")
    (document,) = read_inputs(tmp_path)
    assert document.text == "A\nIL-2"
    assert [entity.text for entity in document.entities] == ["IL-2"]
