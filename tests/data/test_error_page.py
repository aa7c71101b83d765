import io

from lxml import html

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.error_page import error_page, find_mistakes
from bioner_tf.data.formats import read_stream

TEXT = "aa bb cc dd ee ff <script>"


def entities(*spans):
    return tuple(Entity(start, end, label, TEXT[start:end]) for start, end, label in spans)


GOLD = entities((0, 2, "X"), (3, 5, "X"), (6, 11, "X"), (12, 14, "X"))
PREDICTED = entities((0, 2, "X"), (3, 5, "Y"), (9, 11, "X"), (18, 26, "X"))


def test_each_kind_of_mistake():
    assert find_mistakes(GOLD, PREDICTED) == [
        ("wrong type", GOLD[1], PREDICTED[1]),
        ("wrong boundary", GOLD[2], PREDICTED[2]),
        ("missed", GOLD[3], None),
        ("spurious", None, PREDICTED[3]),
    ]


def test_an_entity_is_in_one_mistake_only():
    mistakes = find_mistakes(entities((0, 5, "X")), entities((0, 2, "X"), (3, 5, "X")))
    assert [mistake.kind for mistake in mistakes] == ["wrong boundary", "spurious"]


def test_the_page_shows_each_mistake_as_text():
    page = html.fromstring(
        error_page([(Document("<i>", TEXT, GOLD), Document("", TEXT, PREDICTED))])
    )
    headings = ["Missed (1)", "Spurious (1)", "Wrong type (1)", "Wrong boundary (1)"]
    assert page.xpath("//h2/text()") == headings
    assert page.xpath("//mark/text()") == ["ee", "<script>", "bb", "bb", "cc dd", "dd"]
    assert not page.xpath("//main//script | //i")


def test_a_missed_entity_shows_what_was_predicted_there():
    text = "IL-2 gene"
    gold = Document("d", text, (Entity(0, 9, "DNA", text),))
    predicted = Document("d", text, (Entity(0, 4, "protein", "IL-2"),))
    missed = error_page([(gold, predicted)]).split('id="missed"')[1].split("<h2")[0]
    assert missed.count("<mark") == 2
    assert "protein" in missed


def test_an_annotation_that_does_not_match_its_text_is_missed():
    (gold,) = read_stream(io.BytesIO(b"1|t|a\n1|a|\n1\t5\t8\t<b>\tX\t-\n"), "gold")
    page = error_page([(gold, gold)])
    assert "Missed (1)" in page and "&lt;b&gt; (X) does not match" in page
