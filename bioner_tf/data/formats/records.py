"""What readers and writers share: where a document came from, and its checked annotations."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document, Entity, Offsets, Passage
from bioner_tf.core.errors import BionerError

Record = Document | BionerError

# The fields or columns that name a document, the first one present counting.
ID_KEYS = ("id", "pmid")
# A sentence never runs on past a blank line, so a heading stays out of the text below it.
PARAGRAPH_BREAK = "\n\n"
_LINE_BREAK_OR_TAB = re.compile("[\0\t-\r\x1c-\x1e\x85\u2028\u2029]")
NOT_UTF8 = re.compile("[\ud800-\udfff]")
_GAP_MARK = re.compile(r"\[\.\.\.\]|\.\.\.|…")
# Checking an annotation copies its text. All together may span this, and ten times the document.
_FREE_OVERLAP = 5_000_000

logger = logging.getLogger(__name__)


class Origin(NamedTuple):
    """The `source` of a document that was read from a file."""

    name: str
    line: int | None = None
    # The rest is set by readers that keep the record for their own writer.
    format: str = ""
    kept: Any = None
    entities: tuple[Entity, ...] = ()
    # Whether the record has relations, identifiers or fields that no other format would get.
    has_extras: bool = False

    def error(self, message: str) -> BionerError:
        return BionerError(message, self.name, self.line)

    def warn(self, message: str) -> None:
        logger.warning("%s", self.error(message))


class Mention(NamedTuple):
    """An annotation as its file states it, before it is checked against the text."""

    fragments: Sequence[Offsets]
    label: str
    text: str | None
    line: int | None
    score: float | None = None

    def fits(self, text: str) -> bool:
        if not self.fragments or not all(0 <= a < b <= len(text) for a, b in self.fragments):
            return False
        if self.text is None:
            return True
        found, stated = "".join([text[a:b] for a, b in self.fragments]), self.text
        if len(self.fragments) > 1:  # Tools join fragments with dots, a space or nothing.
            found, stated = _GAP_MARK.sub("", found), _GAP_MARK.sub("", stated)
        return found == stated or without_spaces(found) == without_spaces(stated)


def attempt(parse: Callable[..., Document], *arguments: Any) -> Record:
    """Parse one record, and hand back its fault so that the reader can go on to the next."""
    try:
        return parse(*arguments)
    except BionerError as error:
        return error


def require_utf8(text: str, name: str, line: int | None = None) -> None:
    """Without a `line`, the text is the whole file."""
    if not text.isascii() and (bad := NOT_UTF8.search(text)):
        before = text[max(0, bad.start() - 20) : bad.start()]
        message = f"what follows {before!r} is not UTF-8; save the file as UTF-8"
        raise BionerError(message, name, line or text.count("\n", 0, bad.start()) + 1)


def fitting(mentions: Sequence[Mention], text: str, origin: Origin) -> list[bool]:
    """Whether each mention matches the text, in time and memory that suit the text's size."""
    limit = _FREE_OVERLAP + 10 * len(text)
    size = 0
    for mention in mentions:
        borders = [border for fragment in mention.fragments for border in fragment]
        if borders and min(borders) >= 0 and max(borders) <= len(text):
            size += (max(borders) - min(borders)) * len(mention.fragments)
    if size > limit:
        raise origin.error(
            f"the annotations span over {limit:,} characters in all; remove those that overlap most"
        )
    return [mention.fits(text) for mention in mentions]


def best_reading(texts: Iterable[str], mentions: Sequence[Mention], origin: Origin) -> str:
    """Of the texts that offsets might refer to, the first that most mentions match."""
    first, *others = dict.fromkeys(texts)
    if not others:
        return first
    return max(first, *others, key=lambda text: sum(fitting(mentions, text, origin)))


def annotated(document_id: str, text: str, mentions: Sequence[Mention], origin: Origin) -> Document:
    """Build a document from the mentions that match its text, and report the others."""
    entities = []
    for mention, fits in zip(mentions, fitting(mentions, text, origin), strict=True):
        fragments = tuple(sorted(mention.fragments))
        label = named(mention.label)
        if fits:
            start, end = fragments[0][0], max(end for _, end in fragments)
            parts = fragments if len(fragments) > 1 else ()
            entities.append(Entity(start, end, label, text[start:end], mention.score, parts))
        else:
            place = ";".join(f"{start}-{end}" for start, end in fragments) or "no offset"
            Origin(origin.name, mention.line).warn(
                f"document {document_id!r:.80}: annotation {mention.text or label!r:.80} "
                f"does not match the text at {place:.80}, and is not read as an entity"
            )
    ordered = tuple(sorted(entities, key=lambda entity: (entity.start, entity.end)))
    return Document(document_id, text, ordered, source=origin._replace(entities=ordered))


def origin_of(document: Document) -> Origin:
    source = document.source
    return source if isinstance(source, Origin) else Origin(f"document {document.id!r:.80}")


def kept_and_new(document: Document, format: str) -> tuple[Any, Sequence[Entity]]:
    """What this format's reader kept of a document, or None, and the entities that it lacks."""
    origin = document.source
    if not isinstance(origin, Origin) or origin.format != format:
        return None, document.entities
    known = {entity.identity for entity in origin.entities}
    return origin.kept, [entity for entity in document.entities if entity.identity not in known]


def warn_unwritten(document: Document, entities: Sequence[Entity], reason: str) -> None:
    if entities:
        origin_of(document).warn(
            f"left out {len(entities)} of the entities of {document.id!r:.80}, "
            f"first {entities[0].text!r:.80}: {reason}"
        )


def named(label: str) -> str:
    """Most formats cannot hold a blank label."""
    return label if one_line(label).strip() else "entity"


def with_title(title: str, text: str) -> str:
    return f"{title} {text}" if title and text else title or text


def title_passages(title: str, text: str) -> tuple[Passage, ...]:
    """The parts of `with_title(title, text)`."""
    if not (title and text):
        return ()
    start = len(title) + 1
    return Passage(0, len(title), "title"), Passage(start, start + len(text), "abstract")


def join_paragraphs(paragraphs: Iterable[str]) -> str:
    return PARAGRAPH_BREAK.join(filter(None, paragraphs))


def one_line(text: str) -> str:
    """Turn tabs, line breaks and NULs into spaces, without moving any offset."""
    return _LINE_BREAK_OR_TAB.sub(" ", text)


def without_spaces(text: str) -> str:
    return "".join(text.split())
