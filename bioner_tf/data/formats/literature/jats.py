"""JATS, the XML of PubMed Central: title, abstracts and body, with captions and tables."""

from collections.abc import Iterator
from typing import IO

from bioner_tf.data.formats.catalogue import split_name
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record
from bioner_tf.data.formats.common.xml_elements import elements, exact_text
from bioner_tf.data.formats.literature.references import sectioned, year_in
from bioner_tf.data.formats.literature.xml_prose import paragraphs

_META = "{*}front/{*}article-meta/"
_PARTS = {
    _META + "{*}title-group/{*}article-title": "title",
    _META + "{*}title-group/{*}subtitle": "title",
    _META + "{*}abstract": "abstract",
    "{*}body": "body",
    "{*}floats-group": "body",
}
_BLOCKS = frozenset(
    {"p", "title", "label", "caption", "sec", "fig", "table-wrap", "td", "th", "break"}
    | {"list-item", "term", "def", "disp-formula", "disp-quote", "preformat", "attrib", "alt-text"}
    | {"subtitle", "long-desc", "term-head", "def-head", "kwd", "speaker", "verse-line", "code"}
    | {"chem-struct", "copyright-statement", "copyright-year", "copyright-holder", "license-p"}
)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document for each article, with a passage for each paragraph, heading and cell.

    Args:
        stream: the file's bytes.
        name: the file's name, which is the id of an article without one.
        options: none applies to this format.
    """
    for article in elements(stream, name, "article"):
        parts = [
            (kind, text)
            for path, kind in _PARTS.items()
            for part in article.iterfind(path)
            for text in paragraphs(part, _BLOCKS)
        ]
        origin = Origin(name, article.sourceline)
        if not parts:
            origin.warn("this article has no title, abstract or body")
        found = article.iterfind(_META + "{*}article-id")
        ids = {each.get("pub-id-type"): exact_text(each).strip() for each in found}
        journal = article.find("{*}front/{*}journal-meta//{*}journal-title")
        metadata = {
            "year": year_in(exact_text(article.find(_META + "{*}pub-date/{*}year"))),
            "journal": " ".join(paragraphs(journal)),
            "doi": ids.get("doi"),
            "pmid": ids.get("pmid"),
        }
        yield sectioned(_article_id(ids) or split_name(name)[0], parts, metadata, origin)


def _article_id(ids: dict[str, str]) -> str | None:
    if pmc := ids.get("pmcid") or ids.get("pmc"):
        return f"PMC{pmc.removeprefix('PMC')}"
    return ids.get("pmid") or ids.get("doi")
