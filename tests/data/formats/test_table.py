import csv

import pytest

from bioner_tf.core.documents import Document, Entity, Passage
from bioner_tf.core.errors import BionerError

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
