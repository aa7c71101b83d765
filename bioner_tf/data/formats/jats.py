"""JATS, the XML of PubMed Central: title, abstracts and body, with captions and tables."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.core.documents import Document
from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.records import Origin, Record, join_paragraphs
from bioner_tf.data.formats.xml_elements import Element, elements, exact_text, paragraphs

_META = "{*}front/{*}article-meta/"
_PARTS = (
    _META + "{*}title-group/{*}article-title",
    _META + "{*}title-group/{*}subtitle",
    _META + "{*}abstract",
    "{*}body",
    "{*}floats-group",
)
_BLOCKS = frozenset(
    {"p", "title", "label", "caption", "sec", "fig", "table-wrap", "td", "th", "break"}
    | {"list-item", "term", "def", "disp-formula", "disp-quote", "preformat", "attrib", "alt-text"}
    | {"subtitle", "long-desc", "term-head", "def-head", "kwd", "speaker", "verse-line", "code"}
    | {"chem-struct", "copyright-statement", "copyright-year", "copyright-holder", "license-p"}
)


def read(stream: IO[bytes], name: str) -> Iterator[Record]:
    for article in elements(stream, name, "article"):
        parts = (part for path in _PARTS for part in article.iterfind(path))
        text = join_paragraphs(each for part in parts for each in paragraphs(part, _BLOCKS))
        document_id = _article_id(article) or split_name(name)[0]
        origin = Origin(name, article.sourceline)
        if not text:
            origin.warn("this article has no title, abstract or body")
        yield Document(document_id, text, source=origin)


def _article_id(article: Element) -> str | None:
    found = article.iterfind(_META + "{*}article-id")
    ids = {each.get("pub-id-type"): exact_text(each).strip() for each in found}
    if pmc := ids.get("pmcid") or ids.get("pmc"):
        return f"PMC{pmc.removeprefix('PMC')}"
    return ids.get("pmid") or ids.get("doi")
