"""Tell a file's format from its name and its first bytes."""

import re

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.catalogue import BINARY, SUFFIXES, split_name
from bioner_tf.data.formats.common.options import DEFAULT_OPTIONS, ReadOptions
from bioner_tf.data.formats.corpora import conll, pubtator
from bioner_tf.data.formats.json_records import label_studio
from bioner_tf.data.formats.literature import medline, pubmed_text
from bioner_tf.data.formats.refusals import refuse_other_programs, refuse_tagged_export
from bioner_tf.data.formats.tables import table

_XML_ELEMENTS = {
    "collection": "bioc-xml",
    **dict.fromkeys(("PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle"), "pubmed-xml"),
    **dict.fromkeys(("BookDocumentSet", "PubmedBookArticle"), "pubmed-xml"),
    **dict.fromkeys(("article", "pmc-articleset", "OAI-PMH"), "jats"),
    **dict.fromkeys(("responseWrapper", "resultList"), "europepmc-xml"),
}
_XML_ELEMENT = re.compile(rf"<(?:!DOCTYPE\s+|\w+:)?(html|{'|'.join(_XML_ELEMENTS)})[\s/>]")
_XML_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.S)
_JSON_START = re.compile(r'(\[\s*)?\{\s*"')
# A BioC passage has an offset, unlike those in our own JSONL.
_BIOC_KEY = re.compile(r'"(documents|PubTator3)"\s*:\s*\[|"passages"\s*:\s*\[(?!\s*\{\s*"start")')
_EUROPE_PMC_KEY = re.compile(r'"resultList"\s*:\s*\{|"(abstractText|authorString)"\s*:')
# Records that were converted from Europe PMC's have its keys too, in their metadata.
_TEXT_KEY = re.compile(r'"text"\s*:')
_WHOLE_OBJECT_LINE = re.compile(r"\{[^\n]*(\}[ \t]*\n|\Z)")
# What opens a record of each export. Some databases write lines of their own above it.
# A search skips quickly from one "\n" to the next, whereas "^" is tried at every character.
_EXPORTS = {
    "ris": re.compile(r"\n[ \t]*TY[ \t]+- +\w+.*\n\s*[A-Z][A-Z0-9][ \t]+-\s"),
    "wos": re.compile(r"\n(?:FN .*\n\s*VR \d|PT [A-Z]\s*\n[A-Z][A-Z0-9] )"),
    "bibtex": re.compile(r"\n[ \t]*@[A-Za-z]+\s*[{(][^,\n]{0,200},\s*[\w-]+\s*="),
}
_PREAMBLE_CHARACTERS = 2000
_SHARED_SUFFIXES = (".txt", ".text", ".tsv", ".xml", ".json", ".html", ".htm", ".xls")
_FIRST_LINES = 30


def recognise_binary(name: str, head: bytes) -> str | None:
    """The format of a file that is not text, or else None. One without a reader is refused.

    Args:
        name: the file's name.
        head: its first bytes, decompressed.
    """
    refuse_other_programs(name, head)
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if head.startswith(b"PK\3\4"):
        return "xlsx"
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return "xls"
    suffix = split_name(name)[1]
    # Some sites name a text table .xls, so that Excel opens it.
    return SUFFIXES[suffix] if SUFFIXES.get(suffix) in BINARY and suffix != ".xls" else None


def recognise(name: str, head: bytes, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    """The format of a text file.

    Args:
        name: the file's name.
        head: its first bytes, as UTF-8.
        options: a chosen text column speaks for a table.
    """
    suffix = split_name(name)[1]
    if not head and suffix in (".xml", ".nxml", ".csv", ".tsv"):
        raise BionerError("the file is empty; export or fetch it again", name)
    text = head.decode("utf-8-sig", errors="replace").lstrip()
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if SUFFIXES.get(suffix) in ("ris", "medline"):  # Each is often named like the other.
        if medline.resembles(_first_lines(text)):
            return "medline"
        return _export(text) or SUFFIXES[suffix]
    if SUFFIXES.get(suffix) == "jsonl" and text.startswith("[") and _JSON_START.match(text):
        return _json_format(text)  # pandas writes an array unless it is given `lines=True`.
    if suffix in SUFFIXES and suffix not in _SHARED_SUFFIXES:
        return SUFFIXES[suffix]
    is_markup = suffix in (".xml", ".html", ".htm") or text.startswith(("<?xml", "<!"))
    if is_markup or _XML_ELEMENT.match(text):
        return _xml_format(name, text)
    if suffix == ".json" or _JSON_START.match(text):
        return _json_format(text)
    if format := _by_lines(text, options):
        return format
    if suffix in (".tsv", ".xls"):
        return "tsv"
    refuse_tagged_export(name, text)
    return "text"


def _xml_format(name: str, text: str) -> str:
    if not (element := _XML_ELEMENT.search(_XML_COMMENT.sub("", text))):
        raise BionerError(
            "not BioC, PubMed or JATS XML, nor Europe PMC's; export references as RIS, "
            "or name the format with --format",
            name,
        )
    if element[1] == "html":  # It may hold an <article> too.
        raise BionerError("is a web page; save its text, or fetch the article's XML", name)
    return _XML_ELEMENTS[element[1]]


def _json_format(text: str) -> str:
    if text.startswith("[") and label_studio.resembles(text):
        return "label-studio"
    if _BIOC_KEY.search(text):
        return "bioc-json"
    if _EUROPE_PMC_KEY.search(text) and not _TEXT_KEY.search(text):
        return "europepmc-json"
    return "jsonl" if _WHOLE_OBJECT_LINE.match(text) else "json"


def _by_lines(text: str, options: ReadOptions) -> str | None:
    """The surest signs come first."""
    if not (lines := _first_lines(text)):
        return None
    if pubtator.resembles(lines):
        return "pubtator"
    if medline.resembles(lines):
        return "medline"
    if format := _export(text):
        return format
    if pubmed_text.resembles(text):
        return "pubmed-text"
    if not table.resembles(lines, options):
        return "conll" if conll.resembles(lines) else None
    # CoNLL may have a header too, but then each row opens with a single token.
    is_tokens = lines[0][:4].lower() == "text" and " " not in "".join(lines)
    # A table's header shows its own separator, so "csv" serves for tabs as well.
    return "conll" if is_tokens and conll.resembles(lines) else "csv"


def _export(text: str) -> str | None:
    start = "\n" + text[:_PREAMBLE_CHARACTERS]
    return next((format for format, opening in _EXPORTS.items() if opening.search(start)), None)


def _first_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()][:_FIRST_LINES]
