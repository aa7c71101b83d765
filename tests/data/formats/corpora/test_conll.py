import gzip
import itertools
import zlib

import pytest

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import read_inputs
from bioner_tf.data.formats.corpora import conll

CLEAN = "IL-2\tB-DNA\ngene\tI-DNA\nis\tO\n\nT\tB-cell-line\n#\tO\n"


def test_text_tokens_and_entities(read):
    (document,) = read("###MEDLINE:7\n\n" + CLEAN)
    assert document == Document(
        "7",
        "IL-2 gene is\nT #",
        (Entity(0, 9, "DNA", "IL-2 gene"), Entity(13, 14, "cell-line", "T")),
        (((0, 4), (5, 9), (10, 12)), ((13, 14), (15, 16))),
    )


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", "\t\t"),
        CLEAN.replace("\n", " \t\n"),
        "\t" + CLEAN.replace("\n", "\n\t"),
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n").rstrip(),
        "Token\tTag\n" + CLEAN,
        "# sent_id = 1\n# checked twice\n" + CLEAN,
        CLEAN.replace("\t", "\tNN\t"),
        CLEAN.replace("B-", "b-").replace("\tO", "\to"),
    ],
)
def test_files_as_they_are_saved(read, saved):
    assert read(saved, "corpus.txt") == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "documents"),
    [
        ("a O\n\nb O\n", [("1", "a"), ("2", "b")]),
        ("-DOCSTART- -X- O\n\na O\n\nb O\n\n-DOCSTART- O\nc O\n", [("1", "a\nb"), ("2", "c")]),
        ("a O\n\nb O\n\n-DOCSTART- O\n\nc O\n\n-DOCSTART- O\n", [("1", "a\nb"), ("2", "c")]),
        ("# doc_id = x y\n# O\n\n# doc_id = z\n", [("x y", "#"), ("z", "")]),
        ("###MEDLINE:1\n\nIL-2\nO\n", [("1", "IL-2 O")]),
    ],
)
def test_where_documents_open(read, content, documents):
    assert [(each.id, each.text) for each in read(content, "a.conll")] == documents


def test_a_long_file_without_markers(read, monkeypatch):
    monkeypatch.setattr(conll, "_UNMARKED_SENTENCES", 2)
    assert [each.text for each in read("\n\n".join(f"{w}\tO" for w in "abcde"))] == list("abcde")


@pytest.mark.parametrize("row", [" \tO", "\tO", "  O", "\xa0\tO", "\u2009 O"])
def test_a_token_of_white_space_shifts_no_tag(read, mentions, row):
    documents = read(f"a\tO\n{row}\nb\tB-X\n")
    assert len(documents[0].sentences[0]) == 3
    assert mentions(documents) == [("b", "X")]


def test_a_corpus_without_o(read, mentions):
    assert mentions(read("a B-X\nb B-X\n")) == [("a", "X"), ("b", "X")]


@pytest.mark.parametrize(
    ("row", "message"),
    [("c", "a.conll:3: ragged columns: 1 here, but 2"), ("c\tX-DNA", "a.conll:3: 'X-DNA' is not")],
)
def test_a_bad_row_is_named(read, row, message):
    with pytest.raises(BionerError, match=message):
        read(f"a\tO\nb\tO\n{row}\n", "a.conll")


def test_converting_writes_iob2_and_keeps_other_columns(read, written):
    documents = read("-DOCSTART- O\n\n# text = a b\na NN S-X\nb VB O\n")
    assert written(documents, "conll") == "-DOCSTART- O\n\n# text = a b\na\tNN\tB-X\nb\tVB\tO\n\n"


def test_predictions_get_a_column_of_their_own(read, written, tagged):
    first, second = read("a\tB-X\nb\tO\n\nc\tO\n")
    assert written([tagged(first, "b"), tagged(second)], "conll") == (
        "a\tB-X\tO\nb\tO\tB-new\n\nc\tO\tO\n\n"
    )


def test_bare_tokens_gain_their_tags(read, written, tagged):
    (document,) = read("a\nb\n", "a.conll")
    assert written([tagged(document, "a")], "conll") == "a\tB-new\nb\tO\n\n"


def test_an_entity_inside_a_token_is_reported(written, caplog):
    document = Document("d", "abc", (Entity(0, 2, "X", "ab"),), (((0, 3),),))
    assert written([document], "conll") == "# doc_id = d\n\nabc\tO\n\n"
    assert "left out 1 of the entities of 'd', first 'ab'" in caplog.text


def test_spaces_beside_tabs_are_not_taken_for_part_of_each_token(read):
    assert read("New York\tB-X\nis\tO\n")[0].sentences == (((0, 8), (9, 11)),)
    with pytest.raises(BionerError, match="input:1: both spaces and tabs"):
        read("IL-2 NN\tB-X\nbinds VBZ\tO\n")
    assert len(read("New York\tB-X\nLos Angeles\tB-X\n\nis\tO\n")) == 2


def test_tokens_that_all_hold_spaces_are_written_so_that_they_read_back(read, written):
    phrases = read("New York\tB-X\nLos Angeles\tB-X\n\nis\tO\n")[:1]
    once = written(phrases, "conll")
    assert once == "# separator = tab\nNew York\tB-X\nLos Angeles\tB-X\n\n"
    assert read(once) == phrases
    assert written(read(once), "conll") == once


def test_joined_files_keep_their_documents_apart(read, written, monkeypatch):
    monkeypatch.setattr(conll, "_UNMARKED_SENTENCES", 3)
    files = ["a O\n\n" * count for count in (1, 2, 3, 4)]
    files += ["b O\n\nc O\n\n-DOCSTART-\n", "d O\n\n-DOCSTART-\ne O\n", "###MEDLINE:1\nf O\n"]
    for choice in itertools.product([read(file, "a.conll") for file in files], repeat=3):
        for count in (1, 2, 3):
            documents = list(itertools.chain(*choice[:count]))
            back = read(written(documents, "conll"), "b.conll")
            assert [each.text for each in back] == [each.text for each in documents]


@pytest.mark.parametrize("content", ["a\tO\n\nb\tO\n\n", "a\tO\n\nb\tO\n\n-DOCSTART-\n\nc\tO\n\n"])
def test_no_marker_is_added_where_none_is_needed(read, written, content):
    assert written(read(content), "conll") == content


def test_a_header_row_is_kept_and_names_the_new_column(read, written, tagged, mentions):
    documents = read("Token\tTag\na\tO\n\nb\tO\n")
    assert written(documents * 2, "conll") == "Token\tTag\n" + "a\tO\n\nb\tO\n\n" * 2
    output = written([tagged(documents[0], "a")], "conll")
    assert output == "Token\tTag\tpredicted\na\tO\tB-new\n\n"
    assert mentions(read(output)) == [("a", "new")]


def test_a_header_row_above_a_marker_is_still_recognised(read, written):
    documents = read("Token\tTag\n-DOCSTART-\tO\n\na\tO\n\nb\tO\n", "a.conll")
    assert read(written(documents, "conll")) == documents


def test_tagging_again_replaces_the_column_of_predictions(read, written, tagged):
    documents = read("Token\tTag\tpredicted\na\tB-X\tB-old\n\nb\tO\tB-old\n")
    output = written([tagged(documents[0]), tagged(documents[1], "b")], "conll")
    assert output == "Token\tTag\tpredicted\na\tB-X\tO\n\nb\tO\tB-new\n\n"


def test_label_studios_labels_may_hold_spaces(read, written, mentions):
    documents = read("-DOCSTART- -X- O\nK562 -X- _ B-cell line\ncells -X- _ I-cell line\n\n")
    assert (
        mentions(documents)
        == mentions(read(written(documents, "conll")))
        == [("K562 cells", "cell line")]
    )


def test_label_studios_shared_export(shared, mentions):
    documents = read_inputs(shared / "cases/inputs/label_studio.conll")
    assert mentions(documents) == [("IL-2", "protein"), ("Jurkat cells", "cell line")]


@pytest.mark.parametrize("marker", ["", "-DOCSTART-\n\n"])
@pytest.mark.parametrize("count", [9, 500])
def test_a_cut_gzip_gives_every_sound_document(read, marker, count):
    content = "".join(f"{marker}w{n * 7919}\tO\nx\tB-X\n\n" for n in range(count))
    packed = gzip.compress(content.encode())[:-20]
    readable = zlib.decompressobj(31).decompress(packed).decode()
    # A marked document may go on until the next marker.
    sound = readable.count("-DOCSTART-\n") - 1 if marker else readable.count("\n\n")
    errors = []
    assert len(read(packed, "a.conll.gz", on_error=errors.append)) == sound > 2
    assert "cut off" in str(errors[0])


@pytest.mark.parametrize("content", ["a\nb\n", "a O\nb B-X\n", "-DOCSTART-\n\na B-NP O\nb O B-X\n"])
@pytest.mark.parametrize("earlier", [[], ["b"]])
def test_after_tagging_again_only_the_new_predictions_count(
    read, written, tagged, content, earlier
):
    def tag(content, words):
        return written([tagged(*read(content, "a.conll"), *words)], "conll")

    output = tag(tag(content, earlier), ["a"])
    assert "#" not in output  # conlleval would take a comment for a token.
    assert [(e.text, e.label) for e in read(output)[0].entities] == [("a", "new")]
