"""BibTeX: each entry's title and abstract, with LaTeX's escapes decoded."""

import logging
import re
from collections.abc import Iterator
from typing import IO, Any

import bibtexparser
from bibtexparser.model import Entry, ParsingFailedBlock, String

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import Origin, Record, join_paragraphs
from bioner_tf.data.formats.common.streams import line_groups
from bioner_tf.data.formats.literature.latex import from_latex
from bioner_tf.data.formats.literature.references import Reference, one_or_all, to_records, year_in

_BLOCK_START = re.compile(r"\s*@\w+\s*[{(]")
# Strings that are made of other strings could double in size on every line.
_LONGEST_STRING = 10_000
_VALUE_MARK = re.compile(r'\\.|[{}"#]')
_VERBATIM_FIELDS = frozenset({"url", "doi", "file", "eprint"})
_VERBATIM_ESCAPE = re.compile(r"\\(?=[_%&#])|[{}]")

# Each fault is reported here, with its file and line.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document, or a fault, for each entry. Its id is its PMID, or else its key.

    Args:
        stream: UTF-8 bytes.
        name: the file's name.
        options: may choose other fields as the text and the id.
    """
    return to_records(_references(stream, name), name, options)


def _references(stream: IO[bytes], name: str) -> Iterator[Reference | BionerError]:
    """The parser gets one entry at a time, since it would hold a whole file in memory."""
    strings: dict[str, str] = {}
    groups = line_groups(
        stream, name, lambda _, line: _BLOCK_START.match(line), lambda last: last.strip() in "}"
    )
    for lines in groups:
        library = bibtexparser.parse_string("\n".join(line for _, line in lines), parse_stack=[])
        for block in library.blocks:
            origin = Origin(name, lines[min(block.start_line or 0, len(lines) - 1)][0])
            if isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
                block = block.ignore_error_block  # Scopus repeats keys and fields.
            if isinstance(block, String):
                strings[block.key.lower()] = value = _expanded(block.value, strings)
                if len(value) > _LONGEST_STRING:
                    raise origin.error(
                        f"this @string has over {_LONGEST_STRING:,} characters; write it in place"
                    )
            elif isinstance(block, Entry):
                yield _reference(block, strings, origin)
            elif isinstance(block, ParsingFailedBlock):
                yield origin.error(
                    "this entry is not valid BibTeX; close each { and put a comma after each field"
                )


def _reference(entry: Entry, strings: dict[str, str], origin: Origin) -> Reference:
    fields: dict[str, list[str]] = {}
    for field in entry.fields:
        key, value = field.key.lower(), _expanded(field.value, strings)
        value = _VERBATIM_ESCAPE.sub("", value) if key in _VERBATIM_FIELDS else from_latex(value)
        fields.setdefault(key, []).append(value)
    title, abstract = " ".join(fields.pop("title", [])), join_paragraphs(fields.pop("abstract", []))
    pmid = next(iter(fields.pop("pmid", []) or fields.pop("pubmed_id", [])), "")
    metadata: dict[str, Any] = {key: one_or_all(values) for key, values in fields.items()}
    metadata["year"] = year_in(metadata.get("year") or metadata.get("date")) or metadata.get("year")
    metadata["key"] = entry.key if pmid else metadata.get("key")
    reference_id = pmid or entry.key.removeprefix("PMID:")  # As Europe PMC makes its keys.
    return Reference(reference_id, title, abstract, metadata, origin)


def _expanded(value: str, strings: dict[str, str]) -> str:
    """A field without its braces or quotes: `{a} # jan` joins "a" and the @string named jan."""
    parts, start, depth, is_quoted = [], 0, 0, False
    for mark in _VALUE_MARK.finditer(value) if "#" in value else ():
        depth += (mark[0] == "{") - (mark[0] == "}")
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not is_quoted:
            parts.append(value[start : mark.start()].strip())
            start = mark.end()
    parts.append(value[start:].strip())
    return "".join(
        part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else strings.get(part.lower(), part)
        for part in parts
    )
