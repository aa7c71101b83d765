from lxml import html

from bioner_tf.core.documents import Document, Entity
from bioner_tf.data.formats import write_documents
from bioner_tf.data.formats.prose.terminal import terminal_text

HOSTILE = Document("<i>", "<b>&amp; x", (Entity(0, 3, '"><img>', "<b>", 0.5),))


def test_the_page_is_self_contained_and_text_stays_text(tmp_path):
    write_documents([HOSTILE], tmp_path / "a.html")
    page = html.parse(tmp_path / "a.html")
    assert page.xpath("//section/div//text()") == ["<b>", "&amp; x"]
    assert page.xpath("//mark/@data-caption") == ['"><img>']
    assert page.xpath("//mark/@title") == ['"><img>, 0–3, 0.50']
    assert not page.xpath("//b | //i | //img | //main//script | //@src")


def test_a_document_shows_highlighted_in_a_notebook():
    assert html.fromstring(HOSTILE._repr_html_()).xpath("//mark/text()") == ["<b>"]


def test_terminal_colours():
    document = Document("d", "a IL-2", (Entity(2, 6, "protein", "IL-2"),))
    assert terminal_text(document, colour=True) == "a \x1b[1;34mIL-2\x1b[22m[protein]\x1b[0m"
    assert terminal_text(document, colour=False) == "a [IL-2][protein]"


def test_overlapping_and_discontinuous_entities_show_the_text_once():
    entities = (
        Entity(0, 5, "X", "a b c", fragments=((0, 1), (4, 5))),
        Entity(4, 7, "Y", "c d"),
    )
    assert terminal_text(Document("d", "a b c d", entities), colour=False) == "[a] b [c][X][ d][Y]"
