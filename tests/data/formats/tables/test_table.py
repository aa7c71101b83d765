import csv

import pytest

from bioner_tf.core.documents import Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import ReadOptions
from bioner_tf.data.formats.tables.entity_table import entity_table, losses

CLEAN = 'id,text\n7,"IL-2, ""p50""\nbinds"\n8,κB\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        'sep=;\nExport of today;\n\nPMID; Text \n7;"IL-2, ""p50""\nbinds"\n;\n8;κB;;\n',
        '"TEXT"\t"Id"\n"IL-2, ""p50""\nbinds"\t7\n"TEXT"\t"Id"\nκB\t8',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_files_as_they_are_saved(read, saved, name):
    assert read(saved, name) == [Document("7", 'IL-2, "p50"\nbinds'), Document("8", "κB")]


def test_a_title_goes_before_the_text(read):
    parts = (Passage(0, 1, "title"), Passage(2, 4, "abstract"))
    assert read("title,text\nA,B.\n", "a.csv") == [Document("1", "A B.", passages=parts)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,title,body\n1,a,b\n", "give --text-column one of these: id, title, body"),
        ("id,text\n1,a\n2,b, c\n", "a.csv:3: the header and this row have 2 and 3 cells"),
        ('id,text\n1,"a\n2,b\n', "a.csv:2: .*in quotes"),
        ("id,body,type\n1,a,text\n2,b,text\n", "seems to be a value here"),
        ('text\tid\n"Knock-in\t1\np53"\t2\n', "a.csv:2: .*runs over later rows"),
        ('id\ttext\n1\t"Knock-in\n2\tp53\n3\tend"\n', "a.csv:2: .*runs over later rows"),
        ('id\ttext\n1\t"Knock-in" mice\n', "a.csv:2: a tab expected"),
        (",body,section\n0,a,Abstract\n1,b,Methods\n", '"Abstract" seems to be a value here'),
        ("text,Text\na,b\n", "several columns"),
        ("id,start,end,label,text,score\n", "entities without their documents"),
    ],
)
def test_ambiguous_tables_are_refused(read, content, message):
    with pytest.raises(BionerError, match=message):
        read(content, "a.csv")


@pytest.mark.parametrize(("format", "delimiter"), [("tsv", "\t"), ("csv", ",")])
def test_a_row_for_each_entity_and_no_formula(written, format, delimiter):
    document = Document("@d", "=1,\t2", (Entity(0, 5, "+X", "=1,\t2", 0.25),))
    assert list(csv.reader(written([document], format).splitlines(), delimiter=delimiter)) == [
        ["id", "start", "end", "label", "text", "score"],
        ["'@d", "0", "5", "'+X", "'=1, 2", "0.25"],
    ]


def test_offsets_count_the_spaces_that_open_a_cell(read):
    assert read("id,text\n1,  IL-2\n", "a.csv") == [Document("1", "  IL-2")]
    assert read("id, text\n1,  IL-2\n", "a.csv") == [Document("1", "IL-2")]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('id,text\n1, "a, b"\n', "a, b"),
        ('id,text\n1, "a"\n', "a"),
        ("# exported, 2024\nlabel,text\nx,a\n", "a"),
        ('id\ttext\n1\t"a\nb\nc\td"\n', "a\nb\nc\td"),
    ],
)
def test_what_only_looks_ambiguous_is_read(read, content, text):
    assert [(each.id, each.text) for each in read(content, "a.csv")] == [("1", text)]


def test_other_columns_are_metadata_even_without_a_name_of_their_own(read):
    (document,) = read(",doi,year,text,year,note\n0,10.1/x,2020,a,2021,\n", "a.csv")
    assert document.id == "1"
    assert document.metadata == {
        "column 1": "0",
        "doi": "10.1/x",
        "year": "2020",
        "year (column 5)": "2021",
    }


def test_cells_that_spell_out_emptiness(read):
    documents = read("pmid,title,text\nNA,NA,NaN\n1,A,null\n2,,NA\n", "a.csv")
    assert [(each.id, each.text) for each in documents] == [
        ("a.csv#1", ""),
        ("1", "A"),
        ("2", "NA"),
    ]


def test_titles_alone_are_read_with_a_message(read, caplog):
    assert read("PMID,Title,Authors,Type\n7,A,Ota,Abstract\n", "a.csv")[0].text == "A"
    assert "a.csv:1: there is no column of abstracts" in caplog.text


def test_a_preamble_that_only_mentions_a_column_is_passed_over(read):
    assert read("Abstract\n\nid;title;abstract\n7;A;b\n", "a.csv")[0].text == "A b"


def test_a_chosen_column_makes_any_file_a_table(read):
    options = ReadOptions(text_column="body", id_column="name")
    assert read("name;Body\nx;a\n", "stdin", options) == [Document("x", "a")]


def test_metadata_of_any_document_gets_a_column(written):
    entity = Entity(0, 1, "X", "a")
    documents = [
        Document("1", "a", (entity,), metadata={"year": 2020, "label": "=x"}),
        Document("2", "a", (entity,), metadata={"mesh": ["Mice", "Rats"], "=f": {"a": 1}}),
    ]
    assert written(documents, "csv").splitlines() == [
        "id,start,end,label,text,score,year,metadata.label,mesh,'=f",
        "1,0,1,X,a,,2020,'=x,,",
        '2,0,1,X,a,,,,Mice; Rats,"{""a"": 1}"',
    ]


def test_greek_letters_bring_the_mark_that_excel_needs(written):
    documents = [Document("1", "κB", (Entity(0, 2, "X", "κB"),))]
    assert written(documents, "csv").startswith("\ufeffid,")
    assert written(documents, "tsv").startswith("id\t")


def test_rows_before_a_bad_record_are_still_given():
    def documents():
        yield Document("1", "a", (Entity(0, 1, "X", "a", ids=("x:1", "x:2")),))
        raise BionerError("bad")

    table = entity_table(documents())
    assert next(table.rows) == ["1", 0, 1, "X", "a", None, "x:1; x:2"]
    with pytest.raises(BionerError, match="bad"):
        next(table.rows)


@pytest.mark.parametrize(
    ("cell", "text"),
    [('"Big" data', '"Big" data'), ('"a', '"a'), ('"a\nb"', "a\nb"), ('"a\t""b"""', 'a\t"b"')],
)
def test_web_of_science_quotes_no_cell_until_a_spreadsheet_saves_it(read, cell, text):
    documents = read(f"PT\tTI\tAB\tUT\nJ\t\t{cell}\t1\nJ\t\tc\t2\t\n", "savedrecs.txt")
    assert [(each.id, each.text) for each in documents] == [("1", text), ("2", "c")]


def test_what_a_table_cannot_hold_is_said():
    document = Document("1", "a", relations=(Relation("x:1", "x:2", "Bind"),), metadata={"a": 1})
    assert list(losses(document)) == [
        "a table has no place for relations; write jsonl to lose nothing"
    ]


@pytest.mark.parametrize("padding", ["", ",,"])
def test_a_subheading_between_rows_is_skipped_with_a_warning(read, caplog, padding):
    content = f"id,abstract,label\n1,a,yes\nnot yet labeled{padding}\n2,b\n"
    assert [each.text for each in read(content, "a.csv")] == ["a", "b"]
    assert "a.csv:3: skipped 'not yet labeled'" in caplog.text


def test_the_rest_of_an_unquoted_text_is_no_subheading(read):
    with pytest.raises(BionerError, match=r"a\.csv:3: the header and this row"):
        read("id,text\n1,IL-2 binds\nto its receptor\n", "a.csv")
