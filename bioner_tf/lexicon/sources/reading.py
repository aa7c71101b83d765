"""Tell a vocabulary's format by its content, and read it."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common import streams
from bioner_tf.data.formats.tables.workbook_size import refuse_oversized
from bioner_tf.lexicon.concept import Concept
from bioner_tf.lexicon.sources import cellosaurus, genes, mesh, obo, table, taxonomy

_TAR_MARK = slice(257, 262)
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_MESH = re.compile(r"<(?:Descriptor|Supplemental)Record")
_GENE_INFO = re.compile(r"\s*(?:#tax_id\t|#Format: tax_id|\d+\t\d+(?:\t[^\t\n]*){13})")
_TAXONOMY = re.compile(r"\s*\d+\t\|\t")
_CELLOSAURUS = re.compile(r"^AC   CVCL_|^ +Description: Cellosaurus", re.MULTILINE)
_OBO = re.compile(r"^(?:format-version:|\[Term\])", re.MULTILINE)
_LENDER = re.compile(r"^(?:ontology:|id:) (mondo|chebi)\b", re.MULTILINE | re.IGNORECASE)
_LENDS_TO = {"mondo": "Disease", "chebi": "Chemical"}


class Source(NamedTuple):
    """A file that goes into a lexicon.

    Args:
        path: the file, which may be compressed.
        label: the type of its concepts. The publishers' files need none.
        lends: its names go to the concepts that it refers to. See `lending.py`.
        is_own: the user chose it, so its names come before the publishers' and the model's.
    """

    path: Path
    label: str | None = None
    lends: bool = False
    is_own: bool = False


def read_source(
    source: Source, watch: Callable[[BinaryIO], BinaryIO] = lambda file: file
) -> Iterator[Concept]:
    """Yield a file's concepts.

    Args:
        source: the file.
        watch: wraps the open file, to show progress.
    """
    name = str(source.path)
    with source.path.open("rb") as file:
        content = streams.decompress(streams.peek(watch(file)), name)
        if content.head[_TAR_MARK] == b"ustar":
            concepts = _archive(content.stream, name)
        elif content.head.startswith(b"PK\3\4"):
            concepts = _workbook(source) if source.label else _needs_label(name)
        else:
            concepts = _text(streams.as_utf8(content, name), name, source.label)
        if source.label:
            concepts = _only(concepts, source.label)
        yield from _lending(concepts) if source.lends else concepts


def _only(concepts: Iterator[Concept], label: str) -> Iterator[Concept]:
    """A publisher's file takes the label that the user gives it: `protein=gene_info`."""
    for concept in concepts:
        if concept.label == label:
            yield concept
        elif not (concept.id.startswith("mesh:") and label in ("Disease", "Chemical")):
            yield concept._replace(label=label)


def _text(content: streams.Content, name: str, label: str | None) -> Iterator[Concept]:
    head = content.head.decode("utf-8-sig", "replace")
    if _MESH.search(head):
        return mesh.read(content.stream, name)
    lines = _lines(content.stream, name)
    if _GENE_INFO.match(head):
        return genes.read(lines, name)
    if _TAXONOMY.match(head):
        return taxonomy.read(lines, name)
    if _CELLOSAURUS.search(head):
        return cellosaurus.read(_lines(content.stream, name, cellosaurus.CODES), name)
    if table.is_hgnc(head):
        return table.read(lines, name, "Gene")
    if not _OBO.search(head):
        concepts = table.read(lines, name, label or "")  # A file without a header fails here.
        return concepts if label else _needs_label(name)
    if label:
        return obo.read(lines, name, label)
    if found := _LENDER.search(head):
        return _lending(obo.read(lines, name, _LENDS_TO[found[1].lower()]))
    return _needs_label(name)


def _lending(concepts: Iterator[Concept]) -> Iterator[Concept]:
    return (concept._replace(lends=True) for concept in concepts)


def _needs_label(name: str) -> Iterator[Concept]:
    raise BionerError(f"say which type of entity this lists, as in Chemical={name}", name)


def _lines(
    stream: IO[bytes], name: str, starts: tuple[str, ...] = ("",)
) -> Iterator[streams.NumberedLine]:
    for number, line in streams.numbered_lines(stream, name):
        if not line.startswith(starts):
            continue
        if not line.isascii() and _NOT_UTF8.search(line):
            raise BionerError("this is not UTF-8; save the file as UTF-8", name, number)
        yield number, line


def _archive(stream: IO[bytes], name: str) -> Iterator[Concept]:
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if Path(member.name).name == "names.dmp" and (file := archive.extractfile(member)):
                    yield from taxonomy.read(_lines(streams.peek(file).stream, name), name)
                    break
            else:
                raise BionerError("holds no names.dmp; unpack it, and name its files", name)
        while stream.read(1 << 20):  # Only at the end does gzip check what it has unpacked.
            pass
    except tarfile.TarError:
        raise BionerError("the archive is cut off or damaged; fetch it again", name) from None


def _workbook(source: Source) -> Iterator[Concept]:
    name = str(source.path)
    try:
        with source.path.open("rb") as file:
            refuse_oversized(file, name)
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as workbook:
                sheets = [
                    workbook.get_sheet_by_name(each, load_merged_cells=False)
                    for each in workbook.sheet_names
                ]
    except CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError:
        raise BionerError("this is no Excel workbook; unpack it, or save it as CSV", name) from None
    for sheet in sheets:
        if rows := [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]:
            yield from table.read_rows(enumerate(rows, 1), name, source.label or "")


def _cell(value: object) -> str:
    """A spreadsheet stores the identifier 7157 as 7157.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
