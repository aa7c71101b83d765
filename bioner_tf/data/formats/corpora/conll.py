"""CoNLL: a token on each line, its tag in the last column, and a blank line after a sentence."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.losses import unheld
from bioner_tf.data.formats.common.options import ReadOptions
from bioner_tf.data.formats.common.records import (
    Origin,
    ReadEntities,
    Record,
    attempt,
    one_line,
    origin_of,
)
from bioner_tf.data.formats.common.streams import numbered_lines, too_large
from bioner_tf.data.formats.common.token_tags import entities_of, tags_of, token_offsets
from bioner_tf.data.tags import OUTSIDE, parse_tag

_MARKER = re.compile(r"\s*(?:-DOCSTART-|###MEDLINE:(\S*)|#\s*(?:doc_id|newdoc id)\s*=(.*))", re.I)
_COMMENT = re.compile(r"# ?\w+ = ")
_NEW_HEADING = "predicted"
_TAG_HEADINGS = (
    "tag",
    "tags",
    "label",
    "labels",
    "ner",
    "ner_tag",
    "ner_tags",
    "entity",
    _NEW_HEADING,
)
# A first document may lack its marker. A file with none this far in is taken to mark none.
_UNMARKED_SENTENCES = 2000
_TELLING_ROWS = 5
_TABS_DECLARED = "# separator = tab"
# Says what `_NEW_HEADING` does, in a file without a header row.

# Label Studio puts these between a token and its tag, whose label may hold spaces.
_FILLERS = ["-X-", "_"]


class _Block(NamedTuple):
    """A sentence as the file has it."""

    line: int
    rows: list[list[str]]
    comments: list[str]
    size: int
    # Only a file's first sentence can have a header row above it.
    header: list[str]


class _Kept(NamedTuple):
    marker: str
    blocks: list[_Block]
    tagged: bool
    # Whether the header row says that the last column is an earlier run's.
    has_predictions: bool


def resembles(lines: list[str]) -> bool:
    """Whether a file's first lines look like CoNLL."""
    if _MARKER.match(lines[0]) or _declares(lines, _TABS_DECLARED):
        return True
    rows = [(line, _columns(line)) for line in lines if not line.startswith("#")]
    tagged = [(line, row) for line, row in rows if len(row) > 1 and _is_tag(row[-1])]
    # A line of prose may end in "B-cell" or "group O", but few in a row, all of one width, do.
    widths = collections.Counter(len(row) for _, row in tagged)
    alike = max(widths.values(), default=0)
    # Phrases such as "loss of E-cadherin" have over two words, no O, and continue no entity.
    tags = [row[-1].upper() for _, row in tagged]
    continues = any(a[0] == "B" != b[0] and a[1:] == b[1:] for a, b in itertools.pairwise(tags))
    has_phrases = any(" " in line.strip() and len(line.split()) > 2 for line, _ in tagged)
    return (
        2 * alike >= len(rows)
        and alike >= (1 if "\t" in lines[0] else 2)
        and (OUTSIDE in tags or continues or not has_phrases)
    )


def read(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a document or a fault for each record of the file called `name`."""
    first = None
    for number, (marker, blocks) in enumerate(_groups(stream, name), 1):
        first = first or (blocks[0] if blocks else None)
        yield attempt(_document, marker, blocks, first, number, name)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Write IOB2. Predictions for a CoNLL file go into a new column, after the file's own."""
    width, needs_marker = 0, False
    for marker, document in _with_markers(documents):
        kept = _kept(document)
        # Sentences without a marker are one document only if a marker follows them.
        needs_marker = not marker and len(document.sentences or ()) > 1
        lines = [marker, ""] if marker else []
        for comments, rows in _sentence_rows(document, kept):
            if not width:
                width = len(rows[0])
                if _has_only_phrases(rows) and not _declares(comments, _TABS_DECLARED):
                    lines.append(_TABS_DECLARED)
                if kept and (header := kept.blocks[0].header):
                    is_widened = width > len(kept.blocks[0].rows[0])
                    lines.insert(0, "\t".join([*header, _NEW_HEADING] if is_widened else header))
            if len(rows[0]) > width:
                raise origin_of(document).error(
                    "has more columns than the input before it; write it to a file of its own"
                )
            padding = ["_"] * (width - len(rows[0]))
            lines += [*comments, *("\t".join([*row[:-1], *padding, row[-1]]) for row in rows), ""]
        # At the very start of a line, U+FEFF would be read as a byte-order mark.
        yield "".join(f" {line}\n" if line[:1] == "\ufeff" else f"{line}\n" for line in lines)
    if needs_marker:
        yield "-DOCSTART-\n"


def losses(document: Document) -> Iterator[str]:
    """Say what CoNLL cannot hold of a document."""
    return unheld(
        document, "conll", "identifiers", "names", "relations", "abbreviations", "metadata"
    )


def file_tags(document: Document) -> list[list[str]]:
    """Each sentence's tags as they stand in the file, for a document that this module read."""
    kept: _Kept = origin_of(document).kept
    return [[row[-1] if kept.tagged else OUTSIDE for row in block.rows] for block in kept.blocks]


def token_lines(document: Document) -> list[int]:
    """The line of each token of a document that this module read."""
    blocks = origin_of(document).kept.blocks
    return [block.line + row for block in blocks for row in range(len(block.rows))]


def _kept(document: Document) -> _Kept | None:
    origin = origin_of(document)
    return origin.kept if origin.format == "conll" else None


def _with_markers(documents: Iterable[Document]) -> Iterator[tuple[str, Document]]:
    """Documents that had no marker get one only where the reader would join or split them."""
    documents = iter(documents)
    held: list[Document] = []
    patience, size = _UNMARKED_SENTENCES, 0
    try:
        for document in documents:
            kept = _kept(document)
            held.append(document)
            if not kept or kept.marker or len(kept.blocks) > 1:
                break
            size += kept.blocks[0].size
            if len(held) > patience or size > MAX_DOCUMENT_CHARACTERS + 1:
                yield from zip(itertools.repeat(""), held)
                held, patience = [], 0
        else:
            yield from zip(itertools.repeat(""), held)
            return
    except BionerError:  # What came before a bad record is written, as in every format.
        yield from zip(itertools.repeat(""), held)
        raise
    for index, document in enumerate(itertools.chain(held, documents)):
        kept = _kept(document)
        if kept and (kept.marker or (patience and not index)):
            yield kept.marker, document
        else:
            yield f"# doc_id = {one_line(document.id).strip() or '_'}", document


def _sentence_rows(
    document: Document, kept: _Kept | None
) -> Iterator[tuple[list[str], list[list[str]]]]:
    is_as_read = isinstance(document.entities, ReadEntities)
    replaces_tags = kept and kept.tagged and (is_as_read or kept.has_predictions)
    for index, (tags, offsets) in enumerate(
        zip(tags_of(document), document.sentences or (), strict=True)
    ):
        if kept:
            rows, comments = kept.blocks[index].rows, kept.blocks[index].comments
            rows = [row[:-1] for row in rows] if replaces_tags else rows
        else:
            rows, comments = [[one_line(document.text[start:end])] for start, end in offsets], []
        if rows:
            yield comments, [[*row, one_line(tag)] for row, tag in zip(rows, tags, strict=True)]


def _is_tag(column: str) -> bool:
    try:
        parse_tag(column)
    except ValueError:
        return False
    return True


def _columns(line: str) -> list[str]:
    """Split at tabs, or failing that at spaces. Other white space can be a token."""
    columns = line.split("\t")
    if "" in columns or " " in line:
        columns = [column.strip(" ") for column in columns if column.strip(" ")]
        if len(columns) == 1:
            columns = [column for column in columns[0].split(" ") if column]
            if columns[1:3] == _FILLERS:
                columns[3:] = [" ".join(columns[3:])] if columns[3:] else []
    return columns


def _has_only_phrases(rows: list[list[str]]) -> bool:
    return all(" " in row[0].strip() for row in rows)


def _declares(comments: list[str], declaration: str) -> bool:
    return any(comment.strip().lower() == declaration for comment in comments)


def _refusing_mixed_separators(items: Iterator[str | _Block], name: str) -> Iterator[str | _Block]:
    """Between tabs a token may hold a space, but not each of a file's first tokens does."""
    held: list[str | _Block] = []
    rows = line = 0
    for item in items:
        held.append(item)
        if isinstance(item, _Block):
            if _declares(item.comments, _TABS_DECLARED) or not _has_only_phrases(item.rows):
                rows = 0
                break
            rows, line = rows + len(item.rows), line or item.line
        if max(rows, len(held)) >= _TELLING_ROWS:
            break
    if rows > 1:
        raise BionerError(
            "both spaces and tabs seem to separate the columns; use only one of them, "
            f"or, if the tokens hold spaces, open the file with the line '{_TABS_DECLARED}'",
            name,
            line,
        )
    return itertools.chain(held, items)


def _markers_and_blocks(stream: IO[bytes], name: str) -> Iterator[str | _Block]:
    rows: list[list[str]] = []
    comments: list[str] = []
    header: list[str] = []
    width = size = first_line = 0
    for number, line in itertools.chain(numbered_lines(stream, name), [(0, "")]):
        columns = _columns(line)
        marker = _MARKER.match(line)
        if marker or not columns:
            if rows:
                yield _Block(first_line, rows, comments, size, header)
                rows, comments, size, header = [], [], 0, []
            if marker:
                yield line.strip()
            continue
        if not rows:
            first_line = number
            is_remark = line.startswith("# ") and len(columns) > 1 and not _is_tag(columns[-1])
            if _COMMENT.match(line) or (is_remark and "\t" not in line):
                comments.append(line)
                continue
            if not width and len(columns) > 1 and columns[-1].lower() in _TAG_HEADINGS:
                header = columns
                continue
        is_short = len(columns) == (width or 2) - 1 or (not width and line.startswith(" \t"))
        if line[0] in " \t" and is_short and _is_tag(columns[-1]):
            columns.insert(0, " ")  # The token itself is a space.
        width = width or len(columns)
        rows.append(columns)
        size += len(columns[0]) + 1
        if size > MAX_DOCUMENT_CHARACTERS + 1:
            raise too_large(name, first_line)


def _groups(stream: IO[bytes], name: str) -> Iterator[tuple[str, list[_Block]]]:
    """Each document's marker and sentences. Without markers, each sentence is a document."""
    marker, size = "", 0
    pending: list[_Block] = []
    patience = _UNMARKED_SENTENCES
    faults: list[Exception] = []
    for item in _refusing_mixed_separators(
        _until_fault(_markers_and_blocks(stream, name), faults), name
    ):
        if isinstance(item, str):
            if pending or _marked_id(marker):
                yield marker, pending
            marker, pending, size = item, [], 0
            continue
        pending.append(item)
        size += item.size
        overflows = size > MAX_DOCUMENT_CHARACTERS + 1
        if not marker and (overflows or len(pending) > patience):
            yield from (("", [block]) for block in pending)
            pending, size, patience = [], 0, 0
        elif overflows:
            raise too_large(name, pending[0].line, _marked_id(marker))
    if not marker:
        yield from (("", [block]) for block in pending)
    elif not faults and (pending or _marked_id(marker)):
        yield marker, pending
    if faults:
        raise faults[0]


def _until_fault(items: Iterator[str | _Block], faults: list[Exception]) -> Iterator[str | _Block]:
    """Hold a fault back, so that the sentences before a cut in the file are still read."""
    try:
        yield from items
    except Exception as error:
        faults.append(error)


def _marked_id(marker: str) -> str:
    found = _MARKER.match(marker)
    return (found[1] or found[2] or "").strip() if found else ""


def _tags(block: _Block, width: int, name: str) -> list[str]:
    for line, row in enumerate(block.rows, block.line):
        if len(row) != width:
            raise BionerError(
                f"ragged columns: {len(row)} here, but {width} in the first row; "
                "give every row a token and a tag",
                name,
                line,
            )
        try:
            parse_tag(row[-1] if width > 1 else OUTSIDE)
        except ValueError as error:
            raise BionerError(str(error), name, line) from None
    return [row[-1] for row in block.rows] if width > 1 else []


def _document(
    marker: str, blocks: list[_Block], first: _Block | None, number: int, name: str
) -> Document:
    """`first` is the file's first sentence, which shows its columns."""
    width = len(first.rows[0]) if first else 0
    has_predictions = first is not None and first.header[-1:] == [_NEW_HEADING]
    text = "\n".join(" ".join([row[0] for row in block.rows]) for block in blocks)
    position = 0
    sentences, entities = [], []
    for block in blocks:
        sentences.append(offsets := token_offsets([row[0] for row in block.rows], position))
        position = offsets[-1][1] + 1
        entities += entities_of(_tags(block, width, name), offsets, text)
    kept = _Kept(marker, blocks, width > 1, has_predictions)
    has_extras = first is not None and first.rows[0][1:-1] not in ([], _FILLERS)
    origin = Origin(name, blocks[0].line if blocks else None, "conll", kept, has_extras=has_extras)
    document_id = _marked_id(marker) or str(number)
    return Document(document_id, text, ReadEntities(entities), tuple(sentences), source=origin)
