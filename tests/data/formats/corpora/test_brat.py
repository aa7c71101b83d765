import pytest
from bioc import brat

from bioner_tf.core.documents import Document, Entity, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import ReadOptions, read_inputs, write_documents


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
    write_documents([tagged(document, "c", label="X")], tmp_path / "out", "brat")
    result = (tmp_path / "out/a.ann").read_text()
    assert result == earlier + "T2\tX 4 5\tc\n#1\tAnnotatorNotes T2\tscore=0.5\n"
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


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n\n"])
def test_an_entity_is_split_at_a_line_break(tmp_path, gap):
    text, end = f"Binding of tumor necrosis{gap}factor alpha.", 37 + len(gap)
    write_documents(
        [Document("a", text, (Entity(11, end, "protein", text[11:end]),))], tmp_path, "brat"
    )
    line = f"T1\tprotein 11 25;{25 + len(gap)} {end}\ttumor necrosis factor alpha\n"
    assert (tmp_path / "a.ann").read_text() == line
    assert next(read_inputs(tmp_path)).entities == (Entity(11, end, "protein", text[11:end]),)


def test_the_shared_line_break(shared, tmp_path):
    write_documents(read_inputs(shared / "cases/inputs/brat_line_break.jsonl"), tmp_path, "brat")
    assert (tmp_path / "wrapped.ann").read_text().startswith("T1\tprotein 11 25;26 38\t")


def test_identifiers_names_and_relations(tmp_path):
    entities = (
        Entity(0, 3, "Gene", "p53", ids=("ncbigene:7157",), name="TP53"),
        Entity(4, 7, "Gene", "p53", ids=("ncbigene:7157",)),
        Entity(8, 11, "Disease", "SLE", 0.5),
    )
    relation = Relation("sle", "ncbigene:7157", "Cause", 0.25, (4, 11))
    document = Document("a", "p53 p53 SLE", entities, relations=(relation,))
    write_documents([document], tmp_path, "brat")
    assert list(read_inputs(tmp_path)) == [document]
    content = (tmp_path / "a.ann").read_text()
    assert "N1\tReference T1 ncbigene:7157\tTP53\n" in content
    assert brat.loads_ann(content).relations[0].arguments == {"Arg1": "T3", "Arg2": "T2"}


def test_a_prediction_that_a_person_built_on_outlasts_tagging(tmp_path, tagged):
    used = "T1\tX 0 1\ta\n#1\tAnnotatorNotes T1\tscore=0.1\nA1\tNegated T1\n"
    (document,) = read_inputs(
        pair(tmp_path, "a b", used + "T2\tX 2 3\tb\n#2\tAnnotatorNotes T2\tscore=0.1\n")
    )
    write_documents([tagged(document)], tmp_path / "out", "brat")
    assert (tmp_path / "out/a.ann").read_text() == used


def test_a_relation_without_a_mention_is_reported(tmp_path, caplog):
    write_documents([Document("a", "a", relations=(Relation("x", "y", "Z"),))], tmp_path, "brat")
    assert "not written, first that of 'x' and 'y'" in caplog.text


def test_the_encoding_reaches_both_files_of_a_pair(tmp_path):
    (tmp_path / "a.txt").write_text("Sjögren", "cp1252")
    (tmp_path / "a.ann").write_text("T1\tDisease 0 7\tSjögren\n", "cp1252")
    with pytest.raises(BionerError, match="--encoding"):
        list(read_inputs(tmp_path))
    (document,) = read_inputs(tmp_path, ReadOptions(encoding="cp1252"))
    assert [entity.text for entity in document.entities] == ["Sjögren"]
