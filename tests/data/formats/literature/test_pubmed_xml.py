import pytest

from bioner_tf.core.documents import Document, Passage
from bioner_tf.core.errors import BionerError


def citation(title, rest=""):
    return (
        "<PubmedArticle><MedlineCitation><PMID>1</PMID>"
        f"<Article><ArticleTitle>{title}</ArticleTitle>{rest}</Article>"
        "<OtherAbstract Type='Publisher' Language='fre'>"
        "<AbstractText>Autre</AbstractText></OtherAbstract>"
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
    parts = (Passage(0, 8, "title"), Passage(10, 31, "abstract"), Passage(33, 38, "abstract"))
    text = "IL2 gene\n\nAIM: CD4+ cells grow.\n\nMore."
    assert read(content) == [Document("1", text, passages=parts)]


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


@pytest.mark.parametrize("language", ["Language='eng'", ""])
def test_another_abstract_in_english_is_read(read, language):
    assert read(citation("a").replace("Language='fre'", language))[0].text == "a\n\nAutre"


@pytest.mark.parametrize(
    "wrapper",
    ["<BookDocumentSet>{}</BookDocumentSet>", "<PubmedBookArticle>{}</PubmedBookArticle>"],
)
def test_a_book_is_read_once(read, wrapper):
    book = (
        "<BookDocument><PMID>6</PMID><Book><BookTitle>B</BookTitle><PubDate><Year>1993</Year>"
        "</PubDate></Book><Abstract><AbstractText>a</AbstractText></Abstract></BookDocument>"
    )
    found = [(each.id, each.text, each.metadata) for each in read(wrapper.format(book))]
    assert found == [("6", "B\n\na", {"year": 1993})]


def test_a_formula_is_whole_and_apart_from_its_neighbours(read):
    math = "<m:math xmlns:m='urn:m'>\n <m:mi>CD4</m:mi>\n <m:mo>+</m:mo>\n</m:math>"
    section = f"{math} cells follow<DispFormula>{math}</DispFormula>IL-2"
    abstract = f"<Abstract><AbstractText Label='AIM'>{section}</AbstractText></Abstract>"
    assert read(citation("a", abstract))[0].text == "a\n\nAIM: CD4+ cells follow\n\nCD4+\n\nIL-2"


def test_metadata_is_the_citation_s_own(read):
    journal = (
        "<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>"
        "</JournalIssue><Title>Blood</Title></Journal>"
    )
    doi = "<ArticleIdList><ArticleId IdType='doi'>10.1/{}</ArticleId></ArticleIdList>".format
    ending = (
        "<MeshHeadingList><MeshHeading><DescriptorName>Mice</DescriptorName><QualifierName>blood"
        "</QualifierName></MeshHeading></MeshHeadingList></MedlineCitation><PubmedData>"
        f"<ReferenceList><Reference>{doi('cited')}</Reference></ReferenceList>{doi('own')}"
        "</PubmedData>"
    )
    (document,) = read(citation("a", journal).replace("</MedlineCitation>", ending))
    expected = {"year": 1998, "journal": "Blood", "doi": "10.1/own", "mesh": ["Mice"]}
    assert document.metadata == expected
