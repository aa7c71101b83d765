"""PubMed XML, as in the baseline files and from E-utilities: titles and abstracts."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.records import Origin, Record, attempt, join_paragraphs
from bioner_tf.data.formats.xml_elements import Element, elements, exact_text, paragraphs

_TITLES = ("ArticleTitle", "VernacularTitle", "Book/BookTitle")


def read(stream: IO[bytes], name: str) -> Iterator[Record]:
    for record in elements(stream, name, "PubmedArticle", "PubmedBookArticle"):
        yield attempt(_document, record, Origin(name, record.sourceline))


def _document(record: Element, origin: Origin) -> Document:
    # Exact paths, since PMID and AbstractText also occur in comments and translations.
    pmid = exact_text(record.find("*/PMID")).strip()
    article = next(iter(record.xpath("MedlineCitation/Article | BookDocument")), None)
    if not pmid or article is None:
        raise origin.error("this citation lacks its PMID or its Article; fetch it again")
    parts = next(filter(None, (paragraphs(article.find(path)) for path in _TITLES)), [])
    for section in article.iterfind("Abstract/AbstractText"):
        label = section.get("Label", "").strip()
        heading = f"{label}: " if label and label != "UNLABELLED" else ""
        parts += [heading + text for text in paragraphs(section)]
    return Document(pmid, join_paragraphs(parts), source=origin)
