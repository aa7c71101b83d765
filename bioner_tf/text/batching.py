"""How much text goes into one call of the graph."""

from collections.abc import Iterable, Iterator

import tensorflow as tf

from bioner_tf.core.documents import Document

# Large enough that most words repeat within a call, and so are encoded once.
BATCH_CHARACTERS = 400_000
# Also counted for each document, so that a batch of empty ones ends too.
_DOCUMENT_OVERHEAD = 20


def batch_share(document: Document) -> int:
    return len(document.text) + _DOCUMENT_OVERHEAD


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += batch_share(document)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def encode_texts(texts: Iterable[str]) -> tf.Tensor:
    """A lone surrogate becomes one `?`, so offsets still index the original."""
    return tf.constant([text.encode(errors="replace") for text in texts], tf.string)
