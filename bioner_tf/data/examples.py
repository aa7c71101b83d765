"""From entities in characters to spans in tokens, as a tag for each token can hold them."""

import dataclasses

from bioner_tf.core.documents import Document, Entity, Offsets, Sentence, Span

# A log message, for the entities that `to_sentences` leaves out.
UNREACHABLE = (
    "%d of %d %s entities are nested, overlapping or discontinuous, or cross a token or a "
    "sentence; the tagger cannot represent them, and they count against recall"
)


def trimmed(document: Document) -> Document:
    """A document's entities as they count for training and scoring.

    Each loses the white space at its borders, since annotators select a space too many. Fragments
    with only white space between them join, since brat splits an entity at a line break. A
    prediction that repeats a person's annotation, as in a tagged gold file, counts once.
    """
    if document.sentences is not None:  # Its entities already follow its tokens.
        return document
    entities = [trimmed_entity(entity, document.text) for entity in document.entities]
    annotated = {each.identity for each in entities if each.score is None}
    once = (each for each in entities if each.score is None or each.identity not in annotated)
    return dataclasses.replace(document, entities=tuple(once))


def trimmed_entity(entity: Entity, text: str) -> Entity:
    """An entity of `text` without white space at its borders or as its only gaps."""
    pieces: list[Offsets] = []
    for start, end in entity.pieces:
        if words := text[start:end].strip():
            start = text.index(words, start)
            end = start + len(words)
            if pieces and not text[pieces[-1][1] : start].strip():
                start, earlier_end = pieces.pop()
                end = max(end, earlier_end)
            pieces.append((start, end))
    if not pieces:
        return entity
    start, end = pieces[0][0], pieces[-1][1]
    fragments = tuple(pieces) if len(pieces) > 1 else ()
    return dataclasses.replace(
        entity, start=start, end=end, text=text[start:end], fragments=fragments
    )


def to_sentences(document: Document) -> tuple[list[Sentence], list[Entity]]:
    """Return a tokenised document's sentences, and the entities that they cannot represent.

    Those are the discontinuous ones, those with a border inside a token or in another sentence,
    and those that overlap a longer one.
    """
    if document.sentences is None:
        raise ValueError(f"document {document.id!r} has no sentences; tokenise it first")
    starts, ends = {}, {}
    for row, offsets in enumerate(document.sentences):
        for position, (start, end) in enumerate(offsets):
            starts[start] = row, position
            ends[end] = row, position + 1

    spans: list[list[Span]] = [[] for _ in document.sentences]
    taken = [bytearray(len(offsets)) for offsets in document.sentences]
    left_out = []
    for entity in sorted(document.entities, key=lambda entity: entity.start - entity.end):
        row, first = starts.get(entity.start, (-1, 0))
        end_row, last = ends.get(entity.end, (-1, 0))
        fits = row == end_row != -1 and first < last and not entity.fragments
        # Longer entities came first, so any that overlaps this one holds one of its end tokens.
        if fits and not (taken[row][first] or taken[row][last - 1]):
            taken[row][first:last] = b"\1" * (last - first)
            spans[row].append(Span(first, last, entity.label))
        else:
            left_out.append(entity)

    text = document.text
    sentences = [
        Sentence(tuple([text[start:end] for start, end in offsets]), tuple(sorted(found)))
        for offsets, found in zip(document.sentences, spans, strict=True)
    ]
    return sentences, sorted(left_out, key=lambda entity: (entity.start, entity.end))
