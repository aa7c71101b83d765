"""All the text that the word vectors learn from, cut as the model cuts text."""

import dataclasses
import itertools
import random
import sys
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bioner_tf.core.config import recipe
from bioner_tf.core.documents import Document, Sentence
from bioner_tf.data.examples import trimmed
from bioner_tf.data.formats import read_inputs
from bioner_tf.text.folding import fold
from bioner_tf.training.sentences import cut_documents
from experiments.datasets import annotated, jnlpba
from experiments.datasets.overlap import HeldOut

_DOCUMENTS_AT_ONCE = 2_000

type Tokens = tuple[str, ...]


def sentences_of(documents: Iterable[Document]) -> Iterator[Sentence]:
    """The sentences of the `documents`, with their entities as spans."""
    for batch in itertools.batched(documents, _DOCUMENTS_AT_ONCE, strict=False):
        for cut in cut_documents(batch, recipe("best")[1], splits_tokens=True):
            yield from cut.sentences


def tokens_of(documents: Iterable[Document]) -> list[Tokens]:
    """The tokens of each sentence of the `documents`. Equal ones share their memory."""
    return [tuple(map(sys.intern, s.tokens)) for s in sentences_of(map(trimmed, documents))]


def training_text(abstracts: Sequence[str]) -> Iterator[Document]:
    """The corpora's documents, and those of the files `abstracts`, unless any is held out."""
    jnlpba_train, jnlpba_dev = jnlpba.token_split()
    held_out = annotated.held_out(), HeldOut([*jnlpba_dev, *read_inputs(jnlpba.test_file())])

    def usable(documents: Iterable[Document]) -> Iterator[Document]:
        return (d for d in documents if not any(d in each for each in held_out))

    for corpus in annotated.SOURCES:
        documents = annotated.training(corpus)
        if corpus == "bioid-cellline":  # Figure captions, of which most name no cell line.
            draw = random.Random(1).random
            documents = [d for d in documents if d.entities or draw() < 0.1]
        yield from usable(documents)
    yield from (document for document in jnlpba_train if document not in held_out[0])
    for path in abstracts:
        yield from usable(dataclasses.replace(d, entities=()) for d in read_inputs(path))


def vector_lines(sentences: Sequence[Tokens]) -> Iterator[str]:
    """The `sentences` as fastText reads them. They are mixed, or the last file would count most."""
    for number in np.random.default_rng(1).permutation(len(sentences)):
        yield " ".join(fold(token) or token for token in sentences[number]).lower() + "\n"
