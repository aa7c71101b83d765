"""Tell a file's format from its name and its first bytes."""

import re

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import conll, medline, pubtator, table
from bioner_tf.data.formats.catalogue import SUFFIXES, split_name
from bioner_tf.data.formats.options import DEFAULT_OPTIONS, ReadOptions

_XML_ELEMENTS = {
    "collection": "bioc-xml",
    **dict.fromkeys(("PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle"), "pubmed-xml"),
    **dict.fromkeys(("article", "pmc-articleset", "OAI-PMH"), "jats"),
}
_XML_ELEMENT = re.compile(rf"<(?:!DOCTYPE\s+|\w+:)?(html|{'|'.join(_XML_ELEMENTS)})[\s/>]")
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.S)
_JSON_START = re.compile(r'(\[\s*)?\{\s*"')
_BIOC_KEY = re.compile(r'"(documents|passages|PubTator3)"\s*:\s*\[')
_SHARED_SUFFIXES = (".txt", ".text", ".tsv", ".xml", ".json", ".html")
_FIRST_LINES = 30
# The surest signs first. A table's header shows its own separator.
_BY_LINES = {"pubtator": pubtator, "medline": medline, "csv": table, "conll": conll}


def recognise_binary(name: str, head: bytes) -> str | None:
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return "xlsx"
    return None


def recognise(name: str, head: bytes, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    suffix = split_name(name)[1]
    if not head and suffix in (".xml", ".nxml", ".csv", ".tsv"):
        raise BionerError("the file is empty; export or fetch it again", name)
    if suffix in SUFFIXES and suffix not in _SHARED_SUFFIXES:
        return SUFFIXES[suffix]
    text = head.decode("utf-8-sig", errors="replace").lstrip()
    if suffix in (".xml", ".html") or text.startswith(("<?xml", "<!")) or _XML_ELEMENT.match(text):
        if element := _XML_ELEMENT.search(_XML_COMMENT.sub("", text)):
            if element[1] == "html":  # It may hold an <article> too.
                raise BionerError("is a web page; save its text, or fetch the article's XML", name)
            return _XML_ELEMENTS[element[1]]
        raise BionerError("not BioC, PubMed or JATS XML; name its format with --format", name)
    if suffix == ".json" or _JSON_START.match(text):
        return "bioc-json" if _BIOC_KEY.search(text) or text.startswith("[") else "jsonl"
    lines = [line for line in re.split("[\r\n]+", text) if line.strip()][:_FIRST_LINES]
    found = [format for format, module in _BY_LINES.items() if lines and module.resembles(lines)]
    if found == ["csv", "conll"] and lines[0][:4].lower() == "text" and " " not in "".join(lines):
        return "conll"  # Under its header, each row opens with a single token.
    return found[0] if found else "tsv" if suffix == ".tsv" else "text"
