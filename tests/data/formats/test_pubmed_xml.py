import pytest

from bioner_tf.core.documents import Document
from bioner_tf.core.errors import BionerError


def citation(title, rest=""):
    return (
        "<PubmedArticle><MedlineCitation><PMID>1</PMID>"
        f"<Article><ArticleTitle>{title}</ArticleTitle>{rest}</Article>"
        "<OtherAbstract><AbstractText>Autre</AbstractText></OtherAbstract>"
        "<CommentsCorrections><PMID>9</PMID></CommentsCorrections>"
        "</MedlineCitation></PubmedArticle>\n"
    )


def test_title_and_sections_with_their_markup(read):
    abstract = (
        '<Abstract><AbstractText Label="AIM">CD4<sup>+</sup>\n'
        "   cells<!-- x --> grow.</AbstractText>"
        "<AbstractText>More.</AbstractText><CopyrightInformation>©</CopyrightInformation></Abstract>"
    )
    deleted = "<DeleteCitation><PMID>5</PMID></DeleteCitation>"
    content = (
        f"<PubmedArticleSet>{citation('<i>IL2</i> gene', abstract)}{deleted}</PubmedArticleSet>"
    )
    assert read(content) == [Document("1", "IL2 gene\n\nAIM: CD4+ cells grow.\n\nMore.")]


def test_a_cut_file_gives_its_whole_records_and_an_error(read):
    errors = []
    content = f"<PubmedArticleSet>{citation('a')}<PubmedArticle/>\n{citation('b')}<PubmedArt"
    assert [each.text for each in read(content, on_error=errors.append)] == ["a", "b"]
    assert str(errors[0]).startswith("input:2: this citation lacks")
    assert str(errors[1]).startswith("input:4: not well-formed XML")


def test_declared_entities_are_never_expanded(read, tmp_path):
    (tmp_path / "other").write_text("private")
    for definition in ('"private"', f'SYSTEM "{(tmp_path / "other").as_uri()}"'):
        doctype = f"<!DOCTYPE PubmedArticleSet [<!ENTITY e {definition}>]>"
        with pytest.raises(BionerError, match="declares XML entities"):
            read(f"{doctype}<PubmedArticleSet>{citation('&e;')}</PubmedArticleSet>")


def test_a_dtd_is_not_loaded(read, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY e "private">')
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{(tmp_path / "a.dtd").as_uri()}">'
    content = f"{doctype}<PubmedArticleSet>{citation('&e; TNF-&alpha; x')}</PubmedArticleSet>"
    assert read(content)[0].text == "&e; TNF-α x"


def test_deep_nesting_is_refused(read):
    with pytest.raises(BionerError, match="depth"):
        read(f"<PubmedArticleSet>{citation('<i>' * 5000 + '</i>' * 5000)}</PubmedArticleSet>")
