from dataclasses import replace

import pytest
from lxml import html

from bioner_tf import BionerError, Document, Entity, Relation
from bioner_tf.data.formats import write_documents
from bioner_tf.data.formats.prose import html as html_format

P53 = Entity(0, 3, "Gene", "p53", 0.9, ids=("ncbigene:7157",), name="TP53")
DOCUMENTS = [
    Document(
        "first",
        "p53 expression in cancer",
        (P53, Entity(18, 24, "Disease", "cancer", 0.8)),
        relations=(Relation("ncbigene:7157", "cancer", "Positive_Correlation", 0.75),),
    ),
    Document("second", "p53 or p53", (P53, replace(P53, start=7, end=10))),
]


@pytest.fixture
def written(tmp_path):
    write_documents(DOCUMENTS, tmp_path / "a.html")
    return tmp_path / "a.html"


def test_counts_concepts_and_relations(written):
    page = html.parse(written)
    counts = dict(zip(page.xpath("//dt/text()"), page.xpath("//dd/text()"), strict=True))
    assert counts == {"documents": "2", "mentions": "4", "concepts": "2", "relations": "1"}
    assert [[cell.text_content() for cell in row] for row in page.xpath("//tbody/tr")] == [
        ["TP53", "Gene", "ncbigene:7157", "3", "2"],
        ["cancer", "Disease", "", "1", "1"],
        ["TP53", "Positive Correlation", "cancer", "0.75"],
    ]


def test_a_coordinated_mention_gives_each_concept_its_own_name():
    ids = ("ncbigene:672", "ncbigene:675")
    entity = Entity(0, 7, "Gene", "BRCA1/2", ids=ids, name="BRCA1; BRCA2")
    page = html.fromstring("".join(html_format.write([Document("a", "BRCA1/2", (entity,))])))
    assert page.xpath("//tbody/tr/td[1]/a/text()") == ["BRCA1", "BRCA2"]


def test_a_notebook_shows_names_and_links_too():
    view = html.fromstring(DOCUMENTS[0]._repr_html_())
    assert view.xpath("//mark/@data-caption") == ["Gene · TP53", "Disease"]
    assert view.xpath("//mark/a/@href") == ["https://www.ncbi.nlm.nih.gov/gene/7157"]


def test_what_came_before_a_fault_is_written():
    def documents():
        yield DOCUMENTS[0]
        raise BionerError("broken")

    parts = []
    with pytest.raises(BionerError, match="broken"):
        parts.extend(html_format.write(documents()))
    assert "<h2>first</h2>" in "".join(parts)


def test_find_the_index_and_the_legend_in_a_browser(page, written):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(written.as_uri())
    caption = page.locator("mark").first.evaluate("m => getComputedStyle(m, '::after').content")
    assert caption == '"Gene · TP53"'
    page.get_by_text("Index of documents").click()
    page.get_by_role("link", name="second").click()
    assert page.locator(":target h2").text_content() == "second"
    page.evaluate("getSelection().collapse(document.querySelector('section'))")  # past the index
    assert page.evaluate("window.find('p53 expression')")
    assert page.evaluate("getSelection().anchorNode.parentNode.closest('mark').title")
    page.get_by_role("button", name="Disease 1").click()
    assert page.locator("section:visible h2").all_text_contents() == ["first"]
    assert page.locator("mark:not(.off)").all_text_contents() == ["cancer"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
