"""How much text goes into one call of the graph."""

import itertools
from collections.abc import Iterable, Iterator

import tensorflow as tf

from bioner_tf.core.documents import Document, Offsets

# Large enough that most words repeat within a call, and so are encoded once.
BATCH_CHARACTERS = 400_000
# Also counted for each document, so that a batch of empty ones ends too.
_DOCUMENT_OVERHEAD = 20


def batch_share(text: str) -> int:
    """How much of a batch's `BATCH_CHARACTERS` a text takes."""
    return len(text) + _DOCUMENT_OVERHEAD


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group documents in order. If reading one fails, those before it still come, then the fault.

    Args:
        documents: read no further ahead than the batch that is being filled.
    """
    batch: list[Document] = []
    size = 0
    try:
        for document in documents:
            batch.append(document)
            size += batch_share(document.text)
            if size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def passage_offsets(document: Document) -> list[Offsets]:
    """The stretches to read apart: each passage, and any text that lies between passages.

    Args:
        document: with no passages, its whole text is one stretch.
    """
    text = document.text
    if not document.passages:
        return [(0, len(text))]
    borders = {min(max(at, 0), len(text)) for p in document.passages for at in (p.start, p.end)}
    stretches = itertools.pairwise(sorted({0, *borders, len(text)}))
    return [(start, end) for start, end in stretches if text[start:end].strip(" \n")]


def untokenised_passages(documents: Iterable[Document]) -> list[tuple[int, int, str]]:
    """The texts for the tokeniser, each with its document's position and its offset in that.

    Args:
        documents: those that already have sentences are passed over.
    """
    return [
        (index, start, document.text[start:end])
        for index, document in enumerate(documents)
        if document.sentences is None
        for start, end in passage_offsets(document)
    ]


def encode_texts(texts: Iterable[str]) -> tf.Tensor:
    """`texts` as a tensor of UTF-8. A lone surrogate becomes one `?`, so no offset moves."""
    return tf.constant([text.encode(errors="replace") for text in texts], tf.string)
