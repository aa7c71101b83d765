"""The first stage: "IL-2 is made by T cells." gains the entities `IL-2` and `T cells`."""

import bisect
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from bioner_tf.core.documents import Document, Entity, Offsets
from bioner_tf.core.errors import BionerError
from bioner_tf.model.graph import Found
from bioner_tf.model.model import Model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.model.readouts import TokenStates
from bioner_tf.model.relations.part import readouts_of
from bioner_tf.stages.long_texts import (
    FindInTexts,
    ReadTexts,
    find_in_short_calls,
    read_in_short_calls,
)
from bioner_tf.text.batching import passage_offsets, untokenised_passages

_SENTENCES_A_CALL = 4096

# A document's place in its batch, and an entity's start, end, label number and score.
type _Record = tuple[int, int, int, int, float]
# A document's place in its batch, and a passage's offset and text.
type _Passage = tuple[int, int, str]


@dataclasses.dataclass(frozen=True)
class EntityStage:
    """Replaces each document's entities with predictions, none of which leaves its passage.

    Args:
        labels: the names of the model's label numbers.
        find_in_texts: the model's graph, such as `Pipeline.tag_text` or `Export.find`.
        find_in_tokens: the same for documents that have `sentences`, if the graph takes tokens.
        read_texts: the graph that also gives tokens' states, if the model has a relation head.
    """

    labels: tuple[str, ...]
    find_in_texts: FindInTexts
    find_in_tokens: Callable[[list[list[str]]], Found] | None = None
    read_texts: ReadTexts | None = None

    @classmethod
    def of(cls, model: Model) -> Self:
        """The stage that runs a model in this process.

        Args:
            model: its weights must not change afterwards.
        """
        readouts = readouts_of(model)
        pipeline = Pipeline(model, is_final=True, readouts=readouts)
        read_texts = pipeline.read_text if readouts else None
        return cls(model.vocabulary.labels, pipeline.tag_text, pipeline.tag_tokens, read_texts)

    def __call__(self, documents: list[Document]) -> list[Document]:
        passages = untokenised_passages(documents)
        texts = [text for _, _, text in passages]
        found = find_in_short_calls(self.find_in_texts, texts).records() if any(texts) else ()
        return self._with_entities(documents, _in_documents(found, passages))

    def read(self, documents: list[Document]) -> tuple[list[Document], TokenStates]:
        """The stage's result, and from the same pass the documents' tokens with their states.

        Args:
            documents: a batch. The tokens' rows and offsets are those of these documents.
        """
        passages, found, tokens = self._read(documents)
        own = (
            record
            for record in found.records()
            if documents[passages[record[0]][0]].sentences is None
        )
        return self._with_entities(documents, _in_documents(own, passages)), tokens

    def states(self, documents: Sequence[Document]) -> TokenStates:
        """As `read`, for `documents` that keep their own entities."""
        return self._read(documents)[2]

    def _read(self, documents: Sequence[Document]) -> tuple[list[_Passage], Found, TokenStates]:
        if self.read_texts is None:
            raise BionerError("this model has not learnt relations; use --model pubmed")
        # A relation head has learnt from running text, so given tokens are not used here.
        passages = [
            (index, start, document.text[start:end])
            for index, document in enumerate(documents)
            for start, end in passage_offsets(document)
        ]
        found, tokens = read_in_short_calls(self.read_texts, [text for _, _, text in passages])
        owners, origins = (
            np.array([p[:2] for p in passages], np.int32).reshape(-1, 2)[tokens.rows].T
        )
        starts, ends = tokens.starts + origins, tokens.ends + origins
        return passages, found, tokens._replace(rows=owners, starts=starts, ends=ends)

    def _with_entities(
        self, documents: list[Document], in_texts: Iterable[_Record]
    ) -> list[Document]:
        entities: list[list[Entity]] = [[] for _ in documents]
        found = itertools.chain(in_texts, self._in_tokens(documents))
        for index, start, end, label, score in found:
            text = documents[index].text[start:end]
            entities[index].append(Entity(start, end, self.labels[label], text, round(score, 4)))
        return [
            dataclasses.replace(document, entities=tuple(own))
            for document, own in zip(documents, entities, strict=True)
        ]

    def _in_tokens(self, documents: Sequence[Document]) -> Iterator[_Record]:
        given = ((i, offsets) for i, d in enumerate(documents) for offsets in _sentences(d))
        for sentences in itertools.batched(given, _SENTENCES_A_CALL, strict=False):
            if self.find_in_tokens is None:
                raise BionerError("this tagger reads only text; give documents without sentences")
            tokens = [[documents[i].text[a:b] for a, b in offsets] for i, offsets in sentences]
            for row, start, end, label, score in self.find_in_tokens(tokens).records():
                index, offsets = sentences[row]
                yield index, offsets[start][0], offsets[end - 1][1], label, score


def _in_documents(found: Iterable[_Record], passages: Sequence[_Passage]) -> Iterator[_Record]:
    """Count from the document's start what the graph counted from its passage's."""
    for row, start, end, label, score in found:
        index, origin, _ = passages[row]
        yield index, origin + start, origin + end, label, score


def _sentences(document: Document) -> Sequence[Sequence[Offsets]]:
    """The sentences that a document came with, cut where one runs into the next passage."""
    if not (document.sentences and document.passages):
        return document.sentences or ()
    starts = [start for start, _ in passage_offsets(document)]
    return [
        list(part)
        for sentence in document.sentences
        for _, part in itertools.groupby(sentence, lambda token: bisect.bisect(starts, token[0]))
    ]
