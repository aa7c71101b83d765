"""Documents in, entities out."""

import collections
import dataclasses
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from bioner_tf.core.documents import MAX_DOCUMENT_CHARACTERS, Document, Entity
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import usable_cores
from bioner_tf.model.folder import Model, load_model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.text.batching import in_batches, passage_offsets

# Each batch in flight holds about 150 MB.
_MAX_THREADS = 8


def tagging_threads() -> int:
    return min(usable_cores(), _MAX_THREADS)


class Tagger:
    """Finds the entities in texts. One tagger may serve many threads."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._pipeline = Pipeline(model, is_final=True)

    @classmethod
    def load(cls, folder: str | os.PathLike[str] | None = None) -> Self:
        """Open a folder that `bioner train` wrote, or else the bundled model."""
        return cls(load_model(folder))

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.vocabulary.labels

    def tag(
        self, texts: Iterable[str | Document] | str | Document, min_score: float = 0.0
    ) -> Iterator[Document]:
        """Yield a document for each text, in order, reading only a few batches ahead.

        A plain string gets its position, from 1, as its id. A `Document` comes back with the
        predictions as its entities; if it has `sentences`, they follow those tokens.
        """
        if not 0 <= min_score <= 1:
            raise BionerError(f"the minimum score is a probability from 0 to 1, not {min_score}")
        if isinstance(texts, str | Document):
            texts = [texts]
        return self._tag_until_fault(as_documents(texts), min_score)

    def _tag_until_fault(self, source: Iterator[Document], min_score: float) -> Iterator[Document]:
        """Raise a fault of the source only after the documents that were read before it."""
        faults: list[Exception] = []

        def documents() -> Iterator[Document]:
            try:
                yield from source
            except Exception as error:
                faults.append(error)

        yield from self._tag_batches(in_batches(documents()), min_score)
        if faults:
            raise faults.pop()

    def _tag_batches(
        self, batches: Iterator[list[Document]], min_score: float
    ) -> Iterator[Document]:
        opening = list(itertools.islice(batches, 2))
        if len(opening) == 1:
            yield from self._tag_batch(opening[0], min_score)
            return
        # TensorFlow releases the interpreter's lock, so the caller reads and writes meanwhile.
        workers = tagging_threads()
        pending: collections.deque[Future[list[Document]]] = collections.deque()
        with ThreadPoolExecutor(workers) as pool:
            for batch in itertools.chain(opening, batches):
                pending.append(pool.submit(self._tag_batch, batch, min_score))
                if len(pending) > workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()

    def _tag_batch(self, documents: list[Document], min_score: float) -> list[Document]:
        found = itertools.chain(self._in_text(documents), self._in_tokens(documents))
        return with_entities(documents, found, self.labels, min_score)

    def _in_text(self, documents: Sequence[Document]) -> Iterable[tuple[int, int, int, int, float]]:
        parts = [
            (index, start, document.text[start:end])
            for index, document in enumerate(documents)
            if document.sentences is None
            for start, end in passage_offsets(document)
        ]
        if not parts:
            return
        for row, start, end, *rest in self._pipeline.tag_text([p[2] for p in parts]).records():
            index, origin, _ = parts[row]
            yield index, origin + start, origin + end, *rest

    def _in_tokens(
        self, documents: Sequence[Document]
    ) -> Iterator[tuple[int, int, int, int, float]]:
        sentences = [(i, offsets) for i, d in enumerate(documents) for offsets in d.sentences or ()]
        if not sentences:
            return
        tokens = [[documents[i].text[a:b] for a, b in offsets] for i, offsets in sentences]
        for row, start, end, label, score in self._pipeline.tag_tokens(tokens).records():
            index, offsets = sentences[row]
            yield index, offsets[start][0], offsets[end - 1][1], label, score


def with_entities(
    documents: Sequence[Document],
    found: Iterable[tuple[int, int, int, int, float]],
    labels: Sequence[str],
    min_score: float,
) -> list[Document]:
    """The documents with the records of a `Found` as their entities."""
    entities: list[list[Entity]] = [[] for _ in documents]
    for index, start, end, label, score in found:
        if (score := round(score, 4)) >= min_score:
            text = documents[index].text[start:end]
            entities[index].append(Entity(start, end, labels[label], text, score))
    return [
        dataclasses.replace(document, entities=tuple(own))
        for document, own in zip(documents, entities, strict=True)
    ]


def as_documents(texts: Iterable[str | Document]) -> Iterator[Document]:
    return itertools.starmap(_as_document, enumerate(texts, 1))


def _as_document(number: int, text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise TypeError(f"text {number} is a {type(text).__name__}; give a str or a Document")
    document = Document(str(number), text) if isinstance(text, str) else text
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise BionerError(
            f"document {document.id} has over {MAX_DOCUMENT_CHARACTERS:,} characters; split it"
        )
    return document
