import pytest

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
    (document,) = read(content, "a.xml")
    assert (document.id, document.text) == ("PMC7", text)
    assert [text[each.start : each.end] for each in document.passages] == text.split("\n\n")
    assert [each.kind for each in document.passages[:3]] == ["title", "abstract", "body"]
    assert document.metadata == {"journal": "J", "pmid": "5"}


CITE = '<xref ref-type="bibr">{}</xref>'.format
MATH = '<m:math xmlns:m="urn:m">\n <m:mi> κ </m:mi>\n</m:math>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (f"p53<sup>{CITE(3)}</sup>, IL-2{CITE(3)} bind", "p53, IL-2 bind"),
        (f"STAT5<sup>{CITE(4)},5–{CITE(7)}</sup>.", "STAT5."),
        (f"IL-4.{CITE('<sup>6</sup>')} Then", "IL-4. Then"),
        (f"CD4<sup>+{CITE(7)}</sup> cells", "CD4+ cells"),
        ('IL-7<xref ref-type="ref">8</xref> and IL-1<xref rid="d">9</xref>', "IL-7 and IL-1"),
        (f"IL-1{CITE(9)}binds", "IL-1 binds"),
        (f"IL-1 {CITE(9)}, {CITE(10)} binds", "IL-1 [9, 10] binds"),
        (f"IL-1 [{CITE(9)}–{CITE(12)}] ({CITE(3)})", "IL-1 [9–12] (3)"),
        (f"IL-1{CITE('Ota, 2001')}", "IL-1 Ota, 2001"),
        ('Fig. 1<xref ref-type="fig">A</xref>, 10<sup>6</sup>', "Fig. 1A, 106"),
        ("NF-<inline-formula><tex-math>$\\kappa$</tex-math></inline-formula>B", "NF-κB"),
        (f"NF-<alternatives><tex-math>$\\kappa$</tex-math>{MATH}</alternatives>B", "NF-κB"),
        (
            "TGF-<inline-formula><tex-math>\\documentclass{minimal}\\begin{document}"
            "$$\\upbeta_{1}$$\\end{document}</tex-math></inline-formula>",
            "TGF-β1",
        ),
    ],
    ids=range(13),
)
def test_citations_and_formulas_leave_names_whole(read, body, text):
    assert read(f"<article><body>{body}</body></article>")[0].text == text


def test_a_web_page_is_not_passed_off_as_an_empty_article(read, caplog):
    with pytest.raises(BionerError, match="is a web page"):
        read("<!DOCTYPE html><html><article><p>IL-2</p></article></html>", "a.html")
    read("<article><p>IL-2</p></article>", "a.html")
    assert "a.html:1: this article has no title" in caplog.text


def test_a_note_before_a_word_stays_out_of_it(read):
    body = '<p><xref ref-type="table-fn">a</xref>CD4</p>'
    assert read(f"<article><body>{body}</body></article>")[0].text == "CD4"


@pytest.mark.parametrize("declaration", ["", "<?xml version='1.0'?>"])
def test_blank_lines_at_the_top_count_in_an_error(read, declaration):
    with pytest.raises(BionerError, match=r"a\.xml:4: not well-formed"):
        read(f"\n\n{declaration}<article>\n</body>", "a.xml")


@pytest.mark.parametrize("tag", ["kwd", "long-desc", "term-head", "def-head", "copyright-year"])
def test_neighbouring_fields_do_not_run_into_one_word(read, tag):
    cited = "<ref-list><ref><surname>Ota</surname><year>2001</year></ref></ref-list>"
    body = f"<{tag}>IL-2</{tag}><{tag}>CD28</{tag}>{cited}"
    assert read(f"<article><body>{body}</body></article>")[0].text == "IL-2\n\nCD28"
