import pytest

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError

ARTICLE = """<article{}><front><journal-meta><journal-title>J</journal-title></journal-meta>
<article-meta><article-id pub-id-type="pmid">5</article-id>
<article-id pub-id-type="pmc">7</article-id>
<title-group><article-title><italic>IL2</italic> gene</article-title></title-group>
<abstract><p>Short.</p></abstract></article-meta></front>
<body><sec><title>Methods</title><p>CD4<sup>+</sup>
  cells<tex-math>\\alpha</tex-math> grew.<fig><caption><p>A plot.</p></caption></fig></p>
<table-wrap><table><tr><td>p50</td><td>p65</td></tr></table></table-wrap></sec></body>
<back><ref-list><article-title>Cited</article-title></ref-list></back></article>"""


@pytest.mark.parametrize(
    "content",
    [
        ARTICLE.format(""),
        f"\n<?xml version='1.0'?><pmc-articleset>{ARTICLE.format('')}</pmc-articleset>",
        "<OAI-PMH xmlns='urn:a'><record>"
        + ARTICLE.format(" xmlns='urn:b'")
        + "</record></OAI-PMH>",
    ],
    ids=["bare", "set", "envelope"],
)
def test_each_block_is_a_paragraph(read, content):
    text = "IL2 gene\n\nShort.\n\nMethods\n\nCD4+ cells grew.\n\nA plot.\n\np50\n\np65"
    assert read(content, "a.xml") == [Document("PMC7", text)]


def test_the_mark_of_a_note_is_not_part_of_the_word(read):
    mark = '<xref ref-type="bibr">3</xref>'
    body = f'p53<sup>{mark}</sup>, IL-2{mark} [{mark}] Fig. 1<xref ref-type="fig">A</xref>'
    assert read(f"<article><body>{body}</body></article>")[0].text == "p53 3, IL-2 3 [3] Fig. 1A"


def test_a_web_page_is_not_passed_off_as_an_empty_article(read, caplog):
    with pytest.raises(BionerError, match="is a web page"):
        read("<!DOCTYPE html><html><article><p>IL-2</p></article></html>", "a.html")
    read("<article><p>IL-2</p></article>", "a.html")
    assert "a.html:1: this article has no title" in caplog.text


def test_a_note_before_a_word_stays_out_of_it(read):
    body = '<p><xref ref-type="table-fn">a</xref>CD4</p>'
    assert read(f"<article><body>{body}</body></article>")[0].text == "a CD4"


@pytest.mark.parametrize("declaration", ["", "<?xml version='1.0'?>"])
def test_blank_lines_at_the_top_count_in_an_error(read, declaration):
    with pytest.raises(BionerError, match=r"a\.xml:4: not well-formed"):
        read(f"\n\n{declaration}<article>\n</body>", "a.xml")


@pytest.mark.parametrize("tag", ["kwd", "long-desc", "term-head", "def-head", "copyright-year"])
def test_neighbouring_fields_do_not_run_into_one_word(read, tag):
    cited = "<ref-list><ref><surname>Ota</surname><year>2001</year></ref></ref-list>"
    body = f"<{tag}>IL-2</{tag}><{tag}>CD28</{tag}>{cited}"
    assert read(f"<article><body>{body}</body></article>")[0].text == "IL-2\n\nCD28"
