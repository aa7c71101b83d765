"""What the formats with a tag for each token share."""

from collections.abc import Iterable, Sequence

from bioner_tf.core.documents import Document, Entity, Offsets
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats.common.records import named, origin_of, warn_unwritten
from bioner_tf.data.tags import spans_to_tags, tags_to_spans


def token_offsets(tokens: Iterable[str], start: int = 0) -> tuple[Offsets, ...]:
    """Where tokens lie once they are joined by single spaces, from `start` on."""
    offsets = []
    for token in tokens:
        offsets.append((start, start + len(token)))
        start += len(token) + 1
    return tuple(offsets)


def entities_of(tags: Iterable[str], offsets: Sequence[Offsets], text: str) -> list[Entity]:
    """The entities of one sentence, by conlleval's rule.

    Args:
        tags: a tag for each token.
        offsets: the tokens' places.
        text: the whole document's.
    """
    places = ((offsets[a][0], offsets[b - 1][1], label) for a, b, label in tags_to_spans(tags))
    return [Entity(start, end, named(label), text[start:end]) for start, end, label in places]


def tags_of(document: Document) -> list[list[str]]:
    """Each sentence's IOB2 tags. Entities that tags cannot hold are left out, with a warning."""
    if document.sentences is None:
        raise origin_of(document).error("has no tokens to tag; write it with `bioner convert`")
    sentences, left_out = to_sentences(document)
    warn_unwritten(document, left_out, "tags hold only whole tokens in a row, without overlap")
    return [spans_to_tags(each.spans, len(each.tokens), "iob2") for each in sentences]
