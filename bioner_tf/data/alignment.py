"""Line up the annotations of two files that hold the same text, in any two formats."""

import array
import bisect
import dataclasses
import itertools
import os
from collections.abc import Iterator, Sequence

from bioner_tf.core.documents import Abbreviation, Document, Entity, Offsets
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats.common.records import Origin, origin_of, without_spaces
from bioner_tf.data.formats.corpora import conll

_EXCERPT = 20


def align(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[list[Entity], list[Entity]]:
    """Return the entities of both sides, with offsets that can be compared.

    Formats differ in their white space and in where documents end, so these offsets count only
    the other characters, from the start of the file. Any other difference is an error.

    Args:
        gold: the documents with the right entities.
        predicted: the same text with predictions.
    """
    gold, predicted = _in_one_order(gold, predicted)
    if all(origin_of(document).format == "conll" for document in (*gold, *predicted)):
        _compare_tokens(gold, predicted)
    else:
        _compare_texts(gold, predicted)
    return list(_entities(gold)), list(_entities(predicted))


def align_tags(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> list[tuple[list[str], list[str]]]:
    """Return the tags of each gold sentence and the predicted ones, as two CoNLL files state them.

    Args:
        gold: the documents with the right tags.
        predicted: the same tokens with predictions.
    """
    for origin in map(origin_of, (*gold, *predicted)):
        if origin.format != "conll":
            raise BionerError(
                "is not CoNLL, so it has no tags for --rule; leave that out", origin.name
            )
    gold, predicted = _in_one_order(gold, predicted)
    _compare_tokens(gold, predicted)
    found = (tag for document in predicted for tags in conll.file_tags(document) for tag in tags)
    return [
        (tags, list(itertools.islice(found, len(tags))))
        for document in gold
        for tags in conll.file_tags(document)
    ]


def align_documents(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> list[tuple[Document, Document]]:
    """Pair each gold document with the predicted one, whose offsets then refer to the gold text.

    There are no pairs if the two files end their documents in different places.

    Args:
        gold: the documents with the right annotations.
        predicted: the same text with predictions.
    """
    gold, predicted = _in_one_order(gold, predicted)
    texts = [[without_spaces(each.text) for each in side] for side in (gold, predicted)]
    if texts[0] != texts[1]:
        return []
    pairs = zip(gold, map(trimmed, predicted), strict=True)
    return [(right, _on_text(found, right.text)) for right, found in pairs]


def _on_text(document: Document, text: str) -> Document:
    """Move a document's entities and abbreviations to the same text with other white space."""
    if document.text == text:
        return document
    own, other = (
        array.array("L", (index for index, each in enumerate(side) if not each.isspace()))
        for side in (document.text, text)
    )

    def moved(place: Offsets) -> Offsets:
        first, after = (bisect.bisect_left(own, border) for border in place)
        return (other[first], other[after - 1] + 1) if first < after else (0, 0)

    def moved_entity(entity: Entity) -> Entity:
        start, end = moved((entity.start, entity.end))
        fragments = tuple(map(moved, entity.fragments))
        return dataclasses.replace(entity, start=start, end=end, fragments=fragments)

    forms = (Abbreviation(moved(each.short), moved(each.long)) for each in document.abbreviations)
    entities = tuple(map(moved_entity, document.entities))
    return dataclasses.replace(document, text=text, entities=entities, abbreviations=tuple(forms))


def _in_one_order(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> tuple[Sequence[Document], Sequence[Document]]:
    gold_ids, predicted_ids = ([each.id for each in side] for side in (gold, predicted))
    if gold_ids != predicted_ids and sorted(gold_ids) == sorted(predicted_ids):
        gold, predicted = (sorted(side, key=lambda each: each.id) for side in (gold, predicted))
    return gold, predicted


def _difference(
    unit: str, expected: tuple[str, Origin] | None, found: tuple[str, Origin] | None
) -> BionerError:
    remedy = f"both files must hold the same {unit}"
    if expected and found:
        place = ":".join(str(part) for part in expected[1][:2] if part)
        return found[1].error(f"{found[0]!r:.80}, where {place} has {expected[0]!r:.80}; {remedy}")
    excerpt, origin = expected or found or ("", Origin(""))
    return origin.error(f"the other file ends before {excerpt!r:.80}; {remedy}")


def _tokens(documents: Sequence[Document]) -> Iterator[tuple[str, Origin]]:
    for document in documents:
        name = origin_of(document).name
        offsets = itertools.chain.from_iterable(document.sentences or ())
        for (start, end), line in zip(offsets, conll.token_lines(document), strict=True):
            yield document.text[start:end], Origin(name, line)


def _compare_tokens(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    for expected, found in itertools.zip_longest(_tokens(gold), _tokens(predicted)):
        if not (expected and found and expected[0] == found[0]):
            raise _difference("tokens", expected, found)


def _compare_texts(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    texts = ["".join(without_spaces(each.text) for each in side) for side in (gold, predicted)]
    if texts[0] != texts[1]:
        position = len(os.path.commonprefix(texts))  # noqa: RUF071 (these are not paths)
        raise _difference("text", _excerpt(gold, position), _excerpt(predicted, position))


def _excerpt(documents: Sequence[Document], position: int) -> tuple[str, Origin] | None:
    """The text at a position that counts no white space, and its place in the file."""
    for document in documents:
        size = len(without_spaces(document.text))
        if position >= size:
            position -= size
            continue
        visible = (index for index, each in enumerate(document.text) if not each.isspace())
        start = next(itertools.islice(visible, position, None))
        origin = origin_of(document)
        if origin.format == "conll":
            ends = [end for sentence in document.sentences or () for _, end in sentence]
            origin = Origin(origin.name, conll.token_lines(document)[bisect.bisect(ends, start)])
        return document.text[start : start + _EXCERPT], origin
    return None


def _entities(documents: Sequence[Document]) -> Iterator[Entity]:
    count = 0
    for document in map(trimmed, documents):
        borders = {border for each in document.entities for pair in each.pieces for border in pair}
        moved, previous = {}, 0
        for border in sorted({*borders, len(document.text)}):
            count += len(without_spaces(document.text[previous:border]))
            moved[border], previous = count, border
        for entity in document.entities:
            fragments = tuple((moved[start], moved[end]) for start, end in entity.fragments)
            start, end = moved[entity.start], moved[entity.end]
            yield dataclasses.replace(entity, start=start, end=end, fragments=fragments)
