"""A batch's entities, placed among its tokens and grouped into concepts.

The head judges a *window* at a time. An abstract is one window. A longer text is cut into windows
of an abstract's size, so the work grows with its length and not with the square of its concepts.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bioner_tf.core.concepts import concept_keys, text_key
from bioner_tf.core.documents import Document, Entity
from bioner_tf.core.labels import pubmed_label
from bioner_tf.model.readouts import TokenStates

ABSTRACT_TOKENS = 1_000
WINDOW_TOKENS = 400
# Only a list of names reaches these, and it is then cut inside its sentence.
WINDOW_CONCEPTS = 64
_WINDOW_MENTIONS = 256


@dataclass(frozen=True)
class Mentions:
    """Some windows. An entity with two identifiers is two mentions, and concepts are per window.

    A short form and its long form are one concept, also where neither has an identifier.

    Args:
        tokens: those of the windows' sentences.
        first: each mention's first token, in order.
        last: its last token.
        concept: its concept's number.
        keys: its identifier or normalised text.
        label: for each concept, its label's number.
        certainty: for each concept, its mentions' highest score, or NaN if a person marked one.
        window: for each concept, its window's number.
        bounds: for each window, its first token and the one after its last.
    """

    tokens: TokenStates
    first: np.ndarray
    last: np.ndarray
    concept: np.ndarray
    keys: list[str]
    label: np.ndarray
    certainty: np.ndarray
    window: np.ndarray
    bounds: np.ndarray


def label_number(label: str, labels: Sequence[str]) -> int | None:
    """A label's place among a head's, also under another corpus's name for it, or else None.

    Args:
        label: an entity's.
        labels: those that the head has learnt from.
    """
    if label in labels:
        return labels.index(label)
    usual = [pubmed_label(each) for each in labels]
    return usual.index(pubmed_label(label)) if pubmed_label(label) in usual else None


def find_mentions(
    documents: Sequence[Document], tokens: TokenStates, labels: Sequence[str], size: int
) -> Iterator[Mentions]:
    """The documents' windows that have two concepts or more, a few at a time.

    Args:
        documents: with their entities.
        tokens: theirs, as `EntityStage.read` gives them.
        labels: those that take part.
        size: about how many tokens to give at a time. A pair of mentions counts as one more.
    """
    group: list[_Window] = []
    work = 0
    for window in _windows(documents, tokens, labels):
        if len(window.concepts) > 1:
            group.append(window)
            work += window.end - window.start + len(window.mentions) ** 2 // 2
        if work >= size:
            yield _as_arrays(group, tokens)
            group, work = [], 0
    if group:
        yield _as_arrays(group, tokens)


class _Window:
    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.concepts: dict[str, int] = {}
        # The first and last token, the concept, the label and the score of each.
        self.mentions: list[tuple[int, int, int, int, float | None]] = []
        self.keys: list[str] = []


def _windows(
    documents: Sequence[Document], tokens: TokenStates, labels: Sequence[str]
) -> Iterator[_Window]:
    numbers = {name: label_number(name, labels) for name in _labels_of(documents)}
    splits = np.searchsorted(tokens.rows, np.arange(len(documents) + 1)).tolist()
    for document, (start, end) in zip(documents, itertools.pairwise(splits), strict=True):
        entities = _once([e for e in document.entities if numbers[e.label] is not None])
        entities.sort(key=lambda entity: (entity.start, entity.end))
        firsts = start + tokens.ends[start:end].searchsorted([e.start for e in entities], "right")
        ends = start + tokens.starts[start:end].searchsorted([e.end for e in entities])
        borders = iter(_borders(tokens.opens, start, end))
        window, names = _Window(start, start), long_keys(document)
        for entity, first, after in zip(entities, firsts.tolist(), ends.tolist(), strict=True):
            if first >= after:  # It holds no token, as in markup.
                continue
            while first >= window.end:
                yield window
                window = _Window(window.end, next(borders))
            last, label = min(after, window.end) - 1, numbers[entity.label] or 0
            for key in concept_keys(entity):
                name = names.get(key, key)
                is_full = len(window.concepts) == WINDOW_CONCEPTS and name not in window.concepts
                if is_full or len(window.mentions) == _WINDOW_MENTIONS:
                    yield window
                    window = _Window(window.start, window.end)
                concept = window.concepts.setdefault(name, len(window.concepts))
                window.mentions.append((first, last, concept, label, entity.score))
                window.keys.append(key)
        yield window


def _once(entities: list[Entity]) -> list[Entity]:
    """Without the predictions that repeat a person's mention, as in a tagged gold file."""
    marked = {(each.start, each.end) for each in entities if each.score is None}
    return [each for each in entities if each.score is None or (each.start, each.end) not in marked]


def long_keys(document: Document) -> dict[str, str]:
    """For each short form's text in a `document`, the key of the entity that is its long form."""
    if not document.abbreviations:
        return {}
    entities = {(entity.start, entity.end): entity for entity in document.entities}
    return {
        text_key(document.text[slice(*each.short)]): concept_keys(entities[each.long])[0]
        for each in reversed(document.abbreviations)
        if each.long in entities
    }


def _labels_of(documents: Sequence[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities}


def _borders(opens: np.ndarray, start: int, end: int) -> list[int]:
    """Where each window of one document ends, which is where a sentence does."""
    if end - start <= ABSTRACT_TOKENS:
        return [end]
    sentences = np.append(start + np.flatnonzero(opens[start:end]), end)
    wanted = np.linspace(start, end, round((end - start) / WINDOW_TOKENS) + 1)[1:]
    return np.unique(sentences[sentences.searchsorted(wanted)]).tolist()


def _as_arrays(windows: list[_Window], tokens: TokenStates) -> Mentions:
    starts, ends, concepts, counts = np.array(
        [(w.start, w.end, len(w.concepts), len(w.mentions)) for w in windows]
    ).T
    new_ends = np.cumsum(ends - starts)
    new_starts = new_ends - (ends - starts)
    places = np.arange(new_ends[-1]) + np.repeat(starts - new_starts, ends - starts)
    table = np.array([mention for window in windows for mention in window.mentions], np.float64)
    first, last, concept, label = table[:, :4].astype(np.int32).T
    shift = np.repeat(new_starts - starts, counts)
    concept = concept + np.repeat(np.cumsum(concepts) - concepts, counts)
    certainty = np.zeros(concepts.sum())
    with np.errstate(invalid="ignore"):  # None has become NaN, which wins.
        np.maximum.at(certainty, concept, table[:, 4])
    return Mentions(
        TokenStates(*(column[places] for column in tokens)),
        first + shift,
        last + shift,
        concept,
        keys=[key for window in windows for key in window.keys],
        label=label[np.unique(concept, return_index=True)[1]],
        certainty=certainty,
        window=np.repeat(np.arange(len(windows)), concepts),
        bounds=np.stack([new_starts, new_ends], 1),
    )
