"""What must hold for any input. A breach raises `Finding`."""

import contextlib
import csv
import dataclasses
import gc
import io
import logging
import re
import shutil
import signal
import tracemalloc
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.printable import printable
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats import needs_tokens, read_inputs, write_documents
from bioner_tf.data.formats.common.json_values import dumps
from bioner_tf.data.formats.corpora.bioc import to_record

# A fixed allowance, and one for each byte of input. Tracing memory slows reading severalfold.
_SECONDS, _SECONDS_A_BYTE = 0.5, 30e-6
_MEMORY, _MEMORY_A_BYTE = 32e6, 1000
# Their writers give a row for each entity, so documents do not come back from them.
ENTITY_TABLES = ("csv", "tsv", "xlsx", "parquet")
# Where a person has annotated a document, these set predictions aside.
_ANNOTATION_TOOLS = ("label-studio", "doccano", "prodigy")
_BLANK = re.compile("[\\s\0-\x1f\ufffe\uffff]")
_NOT_XML = re.compile(r"\\b|\\u00|[\ud800-\udfff\ufffe\uffff]")  # As JSON spells it.


class Finding(Exception):
    """Its first argument names the kind, and the second gives the details."""


class Outcome(NamedTuple):
    documents: list[Document]
    errors: list[str]
    warnings: list[str]


def require(holds: object, kind: str, *details: object) -> None:
    if not holds:
        raise Finding(kind, " | ".join(f"{detail!r:.300}" for detail in details))


@contextlib.contextmanager
def in_proportion(size: int) -> Iterator[None]:
    """Limit CPU time and Python's memory, which leaves out libxml2's own."""

    def interrupt(*_: object) -> None:
        raise Finding("time out of proportion", f"{size} bytes")

    earlier = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS + _SECONDS_A_BYTE * size)
    gc.disable()  # A full collection takes time in proportion to the process, not the input.
    tracemalloc.start()
    try:
        yield
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
        tracemalloc.stop()
        gc.enable()
    require(peak < _MEMORY + _MEMORY_A_BYTE * size, "memory out of proportion", size, peak)


@contextlib.contextmanager
def logged() -> Iterator[list[str]]:
    """Collect the package's warnings instead of showing them."""
    messages: list[str] = []
    handler = logging.Handler()
    handler.emit = lambda record: messages.append(record.getMessage())  # type: ignore[method-assign]
    logger = logging.getLogger("bioner_tf")
    earlier = logger.handlers, logger.propagate
    logger.handlers, logger.propagate = [handler], False
    try:
        yield messages
    finally:
        logger.handlers, logger.propagate = earlier


def check_message(message: str, place: str) -> None:
    require(message.startswith(place), "a message does not name the file", message)
    is_line = [printable(message)] == message.splitlines() and len(message) < 1000
    require(is_line, "a message is not one short line", message)


def outcome(read: Callable[..., Iterator[Document]], *arguments: Any) -> Outcome:
    errors: list[BionerError] = []
    with logged() as warnings:
        documents = list(read(*arguments, on_error=errors.append))
    return Outcome(documents, list(map(str, errors)), warnings)


def check_outcome(found: Outcome, place: str) -> None:
    require(any(found), "nothing was read and nothing said")
    for message in found.errors + found.warnings:
        check_message(message, place)
    for document in found.documents:
        for entity in document.entities:
            inside = 0 <= entity.start < entity.end <= len(document.text)
            agrees = document.text[entity.start : entity.end] == entity.text
            require(inside and agrees, "an entity is not at its offsets", entity)


def check_lines_accounted_for(data: bytes, found: Outcome) -> None:
    lines = (line.decode(errors="replace").lstrip("\ufeff") for line in data.splitlines())
    count = sum(bool(line.strip()) for line in lines)
    require(count == len(found.documents) + len(found.errors), "a line is lost silently", data)


def check_strict(documents: Iterator[Document], lenient: Outcome) -> None:
    """Without `on_error`, the same documents come, up to the same first error."""
    found, errors = [], []
    try:
        with logged():
            for document in documents:
                found.append(document)
    except BionerError as error:
        errors.append(str(error))
    expected = lenient.documents[: len(found) if errors else None]
    require((found, errors) == (expected, lenient.errors[:1]), "on_error differs", errors)


def check_writer(documents: Sequence[Document], format: str, scratch: Path) -> None:
    """Sound `documents` can be written in the `format`, in `scratch`, and come back from it."""
    if needs_tokens(format):
        documents = [_tokenised(document) for document in documents]
    if format in _ANNOTATION_TOOLS:
        documents = list(map(trimmed, documents))
    # Formats that name files or records by id need distinct ones.
    documents = [dataclasses.replace(d, id=f"{n}{d.id}") for n, d in enumerate(documents)]
    path = scratch / f"written-{format}"

    def write(documents: Iterable[Document]) -> str:
        shutil.rmtree(path, ignore_errors=True)
        write_documents(documents, path, format)
        return path.read_bytes().decode(errors="replace") if path.is_file() else ""

    try:
        with logged() as warnings:
            written = write(documents)
    except BionerError as error:
        require("has more columns" in str(error), f"{format} refuses sound documents", error)
        return
    if format in ("csv", "tsv"):
        header, *rows = csv.reader(io.StringIO(written), delimiter="," if format == "csv" else "\t")
        count = sum(len(document.entities) for document in documents)
        require(list(map(len, rows)) == [len(header)] * count, f"{format} lacks rows", written)
    elif format == "html":
        pages = (written, write(map(_without_markup, documents)))
        marks = [[page.count(mark) for mark in '<"'] for page in pages]
        require(marks[0] == marks[1], "text becomes markup", written)
    elif format == "terminal":
        plain = re.sub("\x1b\\[[0-9;]*m", "", written)
        require(printable(plain) == plain, "a control character reaches the terminal", written)
    elif format not in ENTITY_TABLES:
        _compare(documents, outcome(read_inputs, path, format), format, warnings)


def _without_markup(document: Document) -> Document:
    def safe(text: str) -> str:
        return text.replace("<", "\uff1c").replace('"', "\uff02")

    def cleaned(value, **changes):
        texts = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
        texts = {name: safe(text) for name, text in texts.items() if isinstance(text, str)}
        return dataclasses.replace(value, **texts, **changes)

    entities = tuple(cleaned(e, ids=tuple(map(safe, e.ids))) for e in document.entities)
    return cleaned(document, entities=entities, relations=tuple(map(cleaned, document.relations)))


def _tokenised(document: Document) -> Document:
    """A stand-in for the tokeniser, which has its own target and is slow to start."""
    if document.sentences is not None:
        return document
    tokens = tuple(match.span() for match in re.finditer(r"\w+|[^\s\0-\x1f\ufeff]", document.text))
    return dataclasses.replace(document, sentences=(tokens,) if tokens else ())


def _compare(written: Sequence[Document], back: Outcome, format: str, warnings: list[str]) -> None:
    require(not back.errors, f"our {format} is refused", back.errors)
    before, after = ([_content(d, format) for d in side] for side in (written, back.documents))
    if format == "huggingface":  # Each sentence comes back as a document of its own.
        tokens = [[token for own, _ in side for token in own] for side in (before, after)]
        require(tokens[0] == tokens[1], f"{format} changes the tokens", before, after)
        return
    require(len(before) == len(after), f"{format} changes the documents", before, after)
    lost = 0
    for document, (text, entities), (new_text, new_entities) in zip(
        written, before, after, strict=True
    ):
        if format == "bioc-xml" and _NOT_XML.search(dumps(to_record(document))):
            # Such a character becomes a space, and so an annotation may come to match.
            new_entities &= entities
        require(text == new_text, f"{format} changes the text", text, new_text)
        require(new_entities <= entities, f"{format} changes the entities", entities, new_entities)
        if format in _ANNOTATION_TOOLS:
            people = tuple(each for each in document.entities if each.score is None)
            marked = _content(dataclasses.replace(document, entities=people), format)[1]
            entities = Counter(set(marked))  # They also show a repeated span once.
        lost += (entities - new_entities).total()
    admitted = sum(int(count) for each in warnings for count in re.findall(r"left out (\d+)", each))
    require(lost <= admitted, f"{format} loses entities silently", before, after)


def _content(document: Document, format: str) -> tuple[Sequence[str], Counter[object]]:
    """The text and the entities, as far as a format keeps them."""
    keeps_nul = "json" in format or format in _ANNOTATION_TOOLS
    text = document.text if keeps_nul else document.text.replace("\0", " ")

    def label(entity: Entity) -> str:
        plain = _BLANK.sub("", entity.label).replace("_", "")
        return (entity.label if plain and format == "jsonl" else plain) or "entity"

    if needs_tokens(format):
        tokens = [token for sentence in document.sentences or () for token in sentence]
        numbers = {start: number for number, (start, _) in enumerate(tokens)}
        ends = {end: number for number, (_, end) in enumerate(tokens)}
        places = ((numbers.get(e.start), ends.get(e.end), label(e)) for e in document.entities)
        return [text[start:end] for start, end in tokens], Counter(places)
    if format == "brat":
        text = text.lstrip("\ufeff")  # At the start of a file it is a byte-order mark.
        # An entity is cut in pieces at a line break, so only its outer ends stay.
        return text, Counter((e.start, e.end, label(e)) for e in document.entities)
    if format in ("pubtator", "bioc-xml"):
        text = _BLANK.sub(" ", text).rstrip()
    return text, Counter((entity.pieces, label(entity)) for entity in document.entities)


def check_tokens(text: str, sentences: Sequence[Sequence[tuple[int, int]]], limit: int) -> None:
    require(all(0 < len(each) <= limit for each in sentences), "a sentence's length", text)
    position, between = 0, []
    for start, end in (token for sentence in sentences for token in sentence):
        require(position <= start < end <= len(text), "tokens out of order", text, start, end)
        require(text[start:end].split() == [text[start:end]], "a token holds a space", text, start)
        between.append(text[position:start])
        position = end
    for character in set("".join(between) + text[position:]):
        # An accent counts as unseen, also one that stands alone and so decomposes to a space.
        categories = map(unicodedata.category, unicodedata.normalize("NFKD", character))
        unseen = all(each[0] in "ZM" or each in ("Cc", "Cf") for each in categories)
        require(unseen, "a visible character is in no token", character, text)
