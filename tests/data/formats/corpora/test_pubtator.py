import pytest
from bioc import pubtator

from bioner_tf.core.documents import Document, Entity, Passage, Relation
from bioner_tf.core.errors import BionerError

RECORD = "1|t|IL-2 binds.\n1|a|So does κB.\n1\t0\t4\tIL-2\tGene\t3558\n1\tBind\t3558\t4790\n\n"


def test_title_and_abstract_are_joined_by_one_space(read):
    assert read(RECORD) == [
        Document(
            "1",
            "IL-2 binds. So does κB.",
            (Entity(0, 4, "Gene", "IL-2", ids=("ncbigene:3558",)),),
            passages=(Passage(0, 11, "title"), Passage(12, 23, "abstract")),
            relations=(Relation("ncbigene:3558", "4790", "Bind"),),
        )
    ]


def test_crlf_a_bom_and_missing_blank_lines(read):
    saved = "\ufeff" + (RECORD[:-1] * 2).replace("\n", "\r\n")
    assert read(saved, "a.txt") == read(RECORD) * 2


def test_converting_changes_nothing(read, written):
    assert written(read(RECORD), "pubtator") == RECORD


def test_tagging_keeps_mentions_and_relations(read, written, tagged):
    (result,) = pubtator.loads(written([tagged(read(RECORD)[0], "κB")], "pubtator"))
    assert [(each.start, each.text, each.id) for each in result.annotations] == [
        (0, "IL-2", "3558"),
        (20, "κB", "-"),
    ]
    assert [each.type for each in result.relations] == ["Bind"]


def test_lines_that_do_not_fit_are_reported_and_kept(read, written, caplog):
    content = "1|t|abc\n1|a|\n1\t0\t2\txy\tX\n1 0 2 ab X\n\n"
    documents = read(content, "a.txt")
    assert documents == [Document("1", "abc")]
    assert "a.txt:3: document '1': annotation 'xy' does not match" in caplog.text
    assert "a.txt:4: not a mention" in caplog.text
    assert written(documents, "pubtator") == content


def test_an_abstract_without_its_title(read):
    with pytest.raises(BionerError, match="input:6: this abstract lacks"):
        read(RECORD + "2|a|text\n")


def test_discontinuous_entities_are_reported(read, written, caplog):
    entity = Entity(0, 5, "X", "a b c", fragments=((0, 1), (4, 5)))
    assert read(written([Document("d", "a b c", (entity,))], "pubtator"))[0].entities == ()
    assert "no discontinuous spans" in caplog.text


def test_spaces_after_the_title_count_only_if_the_offsets_say_so(read, mentions):
    for start in (2, 4):
        content = f"1|t|a  \n1|a|bc\n1\t{start}\t{start + 2}\tbc\tX\n"
        assert mentions(read(content)) == [("bc", "X")]


def test_a_mention_without_a_type(read, mentions):
    assert mentions(read("1|t|a\n1|a|\n1\t0\t1\ta\t\t-\n")) == [("a", "entity")]


def test_scores_take_the_optional_last_column(read, written):
    entity = Entity(0, 1, "Gene", "a", 0.5, ids=("ncbigene:1",))
    relation = Relation("ncbigene:1", "ncbigene:2", "Bind", 0.25, metadata={"novel": "No"})
    document = Document("1", "a", (entity,), relations=(relation,))
    content = written([document], "pubtator")
    assert content.splitlines()[2:4] == [
        "1\t0\t1\ta\tGene\t1\tscore=0.5",
        "1\tBind\t1\tNCBIGene:2\tNo;score=0.25",
    ]
    assert read(content) == [document]
    (other,) = pubtator.loads(content)
    assert (other.annotations[0].id, other.relations[0].id1) == ("1", "1")


def test_a_title_stays_a_title_through_jsonl(read, written):
    documents = read(written(read('{"title": "No stop", "text": "A\\nB."}'), "jsonl"))
    assert written(documents, "pubtator") == "1|t|No stop\n1|a|A B.\n\n"
