"""Texts, and all that is known about them. Offsets count code points, and ends are exclusive."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from bioner_tf.core.highlight import MARK_STYLE, html_text

MAX_DOCUMENT_CHARACTERS = 10_000_000

type Offsets = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled stretch of a document.

    Args:
        start: the offset of its first character.
        end: the offset after its last character.
        label: its type, such as "protein".
        text: the document's `text[start:end]`.
        score: the probability that it is right. A person's annotation has none.
        fragments: the parts of a discontinuous annotation, which `start` and `end` enclose.
        ids: the concepts that it names, such as "mesh:D003920".
        name: the concept's preferred name.
    """

    start: int
    end: int
    label: str
    text: str
    score: float | None = None
    fragments: tuple[Offsets, ...] = ()
    ids: tuple[str, ...] = ()
    name: str | None = None

    @property
    def pieces(self) -> tuple[Offsets, ...]:
        """The stretches of text that it covers: one, unless it is discontinuous."""
        return self.fragments or ((self.start, self.end),)

    @property
    def identity(self) -> tuple[tuple[Offsets, ...], str]:
        """What two annotations of the same thing share, whatever their scores."""
        return self.pieces, self.label


@dataclass(frozen=True, slots=True)
class Passage:
    """A title, a section or a cell. No sentence or prediction runs from one into the next.

    Args:
        start: the offset of its first character.
        end: the offset after its last character.
        kind: what the file calls it, such as "title" or "abstract".
    """

    start: int
    end: int
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """A definition such as "long QT syndrome (LQTS)".

    Args:
        short: the offsets of the short form.
        long: the offsets of the long form.
    """

    short: Offsets
    long: Offsets


@dataclass(frozen=True, slots=True)
class Relation:
    """What a document says of two concepts.

    Args:
        first: an identifier, or the normalised text of an entity that has none.
        second: the other end, in the same form.
        label: the kind of relation, such as "Association".
        score: the probability that it is right. A person's annotation has none.
        evidence: the offsets of the text that says so.
        metadata: what else the file says of it, such as BioRED's "novel".
    """

    first: str
    second: str
    label: str
    score: float | None = None
    evidence: Offsets | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Document:
    """A text with what was read or found about it. It shows highlighted in a notebook.

    Args:
        id: its name, such as a PMID.
        text: the user's text, unchanged.
        entities: in order of their start.
        sentences: the offsets of each sentence's tokens, once the text is tokenised.
        passages: its parts, in order. With none, the text is one passage.
        abbreviations: those that the text defines.
        relations: between the concepts that it mentions.
        metadata: the record's other fields, such as its year, as values that JSON can hold.
        source: where it was read, and what only that format's writer can put back.
    """

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
    sentences: tuple[tuple[Offsets, ...], ...] | None = field(default=None, repr=False)
    _: KW_ONLY
    passages: tuple[Passage, ...] = field(default=(), repr=False)
    abbreviations: tuple[Abbreviation, ...] = ()
    relations: tuple[Relation, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    source: object = field(default=None, repr=False, compare=False)

    def _repr_html_(self) -> str:
        return f"<style>{MARK_STYLE}</style>{html_text(self.text, self.entities)}"


class Span(NamedTuple):
    """An entity counted in the tokens of one sentence.

    Args:
        start: the position of its first token.
        end: the position after its last token.
        label: its type.
    """

    start: int
    end: int
    label: str


class Sentence(NamedTuple):
    """What the network learns from.

    Args:
        tokens: as the network reads them.
        spans: the entities. They do not overlap, unless they have probabilities.
        marks: for each token, whether it has a join mark (see `text/joins.py`). None has if empty.
        labels: those that its corpus marks, so a token outside the spans may still have another.
            None stands for all of the model's.
        probabilities: a teacher's, one for each span. None where the spans are certain.
    """

    tokens: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    marks: tuple[bool, ...] = ()
    labels: frozenset[str] | None = None
    probabilities: tuple[float, ...] | None = None

    def annotates(self, label: str) -> bool:
        """Whether its corpus says where entities of this label are."""
        return self.labels is None or label in self.labels
