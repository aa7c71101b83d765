"""PubMed XML, as in the baseline files and from E-utilities: titles and abstracts."""

import re
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, attempt
from bioner_tf.data.formats.common.xml_elements import Element, elements, exact_text
from bioner_tf.data.formats.literature.medline import NO_ABSTRACT
from bioner_tf.data.formats.literature.references import sectioned, year_in
from bioner_tf.data.formats.literature.xml_prose import paragraphs

_LATER_VERSION = re.compile("[2-9]|[1-9][0-9]{1,3}")
_TITLES = ("ArticleTitle", "VernacularTitle", "Book/BookTitle")
# Exact paths, since PMID, AbstractText and ArticleId also occur in comments and reference lists.
_CITATION = etree.XPath("MedlineCitation | self::BookDocument")
_SECTIONS = etree.XPath(
    "(Article/Abstract | Abstract | OtherAbstract[@Language='eng' or @Type and not(@Language)])"
    "/AbstractText"
)
_DATE = etree.XPath("string(Article/Journal/JournalIssue/PubDate/* | Book/PubDate/*)")
_JOURNAL = etree.XPath("string(Article/Journal/Title)")
_DOI = etree.XPath(
    "string((../PubmedData | .)/ArticleIdList/ArticleId[@IdType='doi']"
    " | Article/ELocationID[@EIdType='doi' and not(@ValidYN='N')])"
)
_MESH = etree.XPath("MeshHeadingList/MeshHeading/DescriptorName/text()", smart_strings=False)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document of each citation's title and abstracts in English, or a fault.

    Args:
        stream: the file's bytes.
        name: the file's name.
        options: none applies to this format.
    """
    for record in elements(stream, name, "PubmedArticle", "BookDocument"):
        yield attempt(_document, record, Origin(name, record.sourceline))


def _document(record: Element, origin: Origin) -> Document:
    citation = next(iter(_CITATION(record)), record)
    pmid = citation.find("PMID")
    article = citation if citation.tag == "BookDocument" else citation.find("Article")
    if not exact_text(pmid).strip() or article is None:
        raise origin.error("this citation lacks its PMID or its Article; fetch it again")
    title = next(filter(None, (paragraphs(article.find(path)) for path in _TITLES)), [])
    parts = [("title", text) for text in title]
    for section in _SECTIONS(citation):
        texts = [text for text in paragraphs(section, {"DispFormula"}) if text != NO_ABSTRACT]
        if texts and (label := section.get("Label", "").strip()) not in ("", "UNLABELLED"):
            texts[0] = f"{label}: {texts[0]}"
        parts += [("abstract", text) for text in texts]
    return sectioned(exact_text(pmid).strip(), parts, _metadata(citation, pmid), origin)


def _metadata(citation: Element, pmid: Element) -> dict[str, Any]:
    version = pmid.get("Version", "1")
    return {
        "year": year_in(_DATE(citation)),
        "journal": " ".join(_JOURNAL(citation).split()),
        "doi": "".join(_DOI(citation).split()),
        "mesh": _MESH(citation),
        "version": int(version) if _LATER_VERSION.fullmatch(version) else None,
    }
