"""What readers and writers share: where a document came from, and its checked annotations."""

import dataclasses
import logging
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from bioner_tf.core.documents import Document, Entity, Offsets, Passage, Relation
from bioner_tf.core.errors import BionerError

Record = Document | BionerError

# A sentence never runs on past a blank line, so a heading stays out of the text below it.
PARAGRAPH_BREAK = "\n\n"
# A tagged record has one of these marks if its annotations might else pass for its predictions:
# nothing was found, or the format cannot show a prediction beside a person's annotation.
NO_PREDICTIONS, HIDDEN_PREDICTIONS = MARKS = ("no_predictions", "hidden_predictions")
_LINE_BREAK_OR_TAB = re.compile("[\0\t-\r\x1c-\x1e\x85\u2028\u2029]")
NOT_UTF8 = re.compile("[\ud800-\udfff]")
_OTHER_ENCODING = "give the file's --encoding, such as cp1252, or save it as UTF-8"
_GAP_MARK = re.compile(r"\[\.\.\.\]|\.\.\.|…")
# Checking an annotation copies its text. All together may span this, and ten times the document.
_FREE_OVERLAP = 5_000_000

logger = logging.getLogger(__name__)


class ReadEntities(tuple[Entity, ...]):
    """Entities straight from a file. Unlike a tagger's, even when there are none."""


NO_ENTITIES = ReadEntities()


class Origin(NamedTuple):
    """The `source` of a document that was read from a file.

    Args:
        name: the file's name.
        line: where the record starts.
        format: the format whose writer understands `kept`.
        kept: what the values cannot hold, such as the file's own spelling of each annotation.
        entities: the entities as they were read, to tell later which of them changed.
        has_extras: whether `kept` holds information, and not only spelling.
        relations: the relations as they were read.
        text: the text as it was read. `kept` is of no use for another.
        unmatched: the annotations that do not match the text, and so are not entities.
        predictions: a model's entities, where the file holds them apart from people's.
        mark: the one of `MARKS` that the record has, if any.
    """

    name: str
    line: int | None = None
    format: str = ""
    kept: Any = None
    entities: tuple[Entity, ...] = NO_ENTITIES
    has_extras: bool = False
    relations: tuple[Relation, ...] = ()
    text: str = ""
    unmatched: tuple[Entity, ...] = ()
    predictions: tuple[Entity, ...] | None = None
    mark: str = ""

    def error(self, message: str) -> BionerError:
        return BionerError(message, self.name, self.line)

    def warn(self, message: str) -> None:
        logger.warning("%s", self.error(message))


class Mention(NamedTuple):
    """An annotation as its file states it, before it is checked against the text.

    Args:
        fragments: the offsets of its parts.
        label: its type.
        text: the words that the file says it covers, if the file says.
        line: its line in the file.
        score: a prediction's probability.
        ids: the concepts that it names.
        name: the concept's preferred name.
    """

    fragments: Sequence[Offsets]
    label: str
    text: str | None
    line: int | None
    score: float | None = None
    ids: tuple[str, ...] = ()
    name: str | None = None

    def entity(self, text: str | None) -> Entity:
        """As an entity of the document's `text`, or, without one, with the words as stated."""
        fragments = tuple(sorted(self.fragments)) or ((0, 0),)
        start, end = fragments[0][0], max(end for _, end in fragments)
        words = (self.text or "") if text is None else text[start:end]
        parts = fragments if len(fragments) > 1 else ()
        return Entity(start, end, named(self.label), words, self.score, parts, self.ids, self.name)

    def fits(self, text: str) -> bool:
        """Whether it lies inside `text`, and has the stated words there, white space aside."""
        if not self.fragments or not all(0 <= a < b <= len(text) for a, b in self.fragments):
            return False
        if self.text is None:
            return True
        found, stated = "".join([text[a:b] for a, b in self.fragments]), self.text
        if len(self.fragments) > 1:  # Tools join fragments with dots, a space or nothing.
            found, stated = _GAP_MARK.sub("", found), _GAP_MARK.sub("", stated)
        return found == stated or without_spaces(found) == without_spaces(stated)


def attempt[T](parse: Callable[..., T], *arguments: Any) -> T | BionerError:
    """Parse one record, and hand back its fault so that the reader can go on to the next."""
    try:
        return parse(*arguments)
    except BionerError as error:
        return error


def require_utf8(text: str, name: str, line: int | None = None) -> None:
    """Refuse text that came from undecodable bytes. Without a `line`, it is the whole file."""
    try:
        text.encode()
    except UnicodeEncodeError as bad:
        before = text[max(0, bad.start - 20) : bad.start]
        message = f"what follows {before!r} is not UTF-8; {_OTHER_ENCODING}"
        raise BionerError(message, name, line or text.count("\n", 0, bad.start) + 1) from None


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


def checked(document: Document, mentions: Sequence[Mention], origin: Origin) -> list[bool]:
    """Whether each mention matches the document's text. One that does not gets a warning."""
    fits = fitting(mentions, document.text, origin)
    for mention in (each for each, fit in zip(mentions, fits, strict=True) if not fit):
        place = ";".join(f"{start}-{end}" for start, end in mention.fragments) or "no offset"
        Origin(origin.name, mention.line).warn(
            f"document {document.id!r:.80}: annotation {mention.text or mention.label!r:.80} "
            f"does not match the text at {place:.80}, and is not read as an entity"
        )
    return fits


def annotated(document: Document, mentions: Sequence[Mention], origin: Origin) -> Document:
    """The document with its source, and with the mentions that match its text as entities.

    Args:
        document: all that the record holds apart from entities.
        mentions: the record's annotations.
        origin: where it was read, and what its writer needs.
    """
    matched, unmatched = [], []
    for mention, fits in zip(mentions, checked(document, mentions, origin), strict=True):
        if fits:
            matched.append(mention.entity(document.text))
        else:
            unmatched.append(mention.entity(None))
    entities = ReadEntities(in_order(matched))
    origin = origin._replace(
        entities=entities,
        relations=document.relations,
        text=document.text,
        unmatched=tuple(unmatched),
    )
    return dataclasses.replace(document, entities=entities, source=origin)


def in_order(entities: Iterable[Entity]) -> list[Entity]:
    """By start, then by end."""
    return sorted(entities, key=lambda entity: (entity.start, entity.end))


def origin_of(document: Document) -> Origin:
    """Where a document was read. One that was made in Python goes by its id."""
    source = document.source
    return source if isinstance(source, Origin) else Origin(f"document {document.id!r:.80}")


def is_tagged(document: Document) -> bool:
    """Whether a document's entities are a tagger's, and not those of its file or of a person."""
    if isinstance(document.entities, ReadEntities):
        return False
    if not document.entities:
        return isinstance(document.source, Origin)
    return all(each.score is not None for each in document.entities)


def unmatched(documents: Iterable[Document]) -> list[Entity]:
    """The annotations that did not match their text. In gold files they count against recall."""
    return [entity for document in documents for entity in origin_of(document).unmatched]


def warn_unwritten(document: Document, entities: Sequence[Entity], reason: str) -> None:
    """Say that a writer left these entities out, if there are any, and why."""
    if entities:
        origin_of(document).warn(
            f"left out {len(entities)} of the entities of {document.id!r:.80}, "
            f"first {entities[0].text!r:.80}: {reason}"
        )


def named(label: str) -> str:
    """The label, or "entity" for a blank one, which most formats cannot hold."""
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
