"""From an annotated document to the sentences that the network learns from."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.documents import Document, Entity, Sentence, Span
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import to_sentences
from bioner_tf.data.formats.common.records import unmatched
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.joins import join_marks
from bioner_tf.text.markup import plain_document
from bioner_tf.text.tokenizer import Tokenizer, tokenize_documents


class Cut(NamedTuple):
    """A document as the network sees it.

    Args:
        document: with the offsets of its tokens.
        sentences: those tokens, with the entities as spans.
        unreachable: the entities that no tags can hold, or that do not match the text.
    """

    document: Document
    sentences: list[Sentence]
    unreachable: list[Entity]


def cut_documents(
    documents: Sequence[Document], config: TrainConfig, splits_tokens: bool, soft: bool = False
) -> Iterator[Cut]:
    """Tokenise documents, and turn their entities into spans.

    Args:
        documents: running text, or text with tokens of its own.
        config: says whether to mark joins, and whether to heed layout and markup.
        splits_tokens: cut a document's own tokens further, as running text is cut.
        soft: keep each entity's score as a probability, and let entities overlap.
    """
    if config.reads_layout:
        documents = [plain_document(document) for document in documents]
    marked: Sequence[set[int]] = [set()] * len(documents)
    if splits_tokens:
        documents, marked = _split_own_tokens(documents)
    tokenised = tokenize_documents(documents, reads_layout=config.reads_layout)
    for document, starts in zip(tokenised, marked, strict=True):
        sentences, unreachable = _soft_sentences(document) if soft else to_sentences(document)
        if starts and config.marks_joins:
            sentences = [
                sentence._replace(marks=tuple(start in starts for start, _ in offsets))
                for sentence, offsets in zip(sentences, document.sentences or (), strict=True)
            ]
        yield Cut(document, sentences, [*unreachable, *unmatched([document])])


def _split_own_tokens(documents: Sequence[Document]) -> tuple[list[Document], list[set[int]]]:
    """The documents with their tokens cut into pieces, and where each one's marked pieces start."""
    tokens = list({d.text[a:b] for d in documents for s in d.sentences or () for a, b in s})
    cut = Tokenizer().tokens(encode_texts(tokens))
    columns = (c.numpy().tolist() for c in (cut.rows, cut.starts, cut.ends, join_marks(cut)))
    pieces: dict[str, list[tuple[int, int, bool]]] = {token: [] for token in tokens}
    for row, start, end, is_marked in zip(*columns, strict=True):
        pieces[tokens[row]].append((start, end, is_marked))

    split, marked = [], []
    for document in documents:
        rows = [
            [(a + i, a + j, mark) for a, b in sentence for i, j, mark in pieces[document.text[a:b]]]
            for sentence in document.sentences or ()
        ]
        if document.sentences is not None:
            sentences = tuple(tuple((start, end) for start, end, _ in row) for row in rows if row)
            document = dataclasses.replace(document, sentences=sentences)
        split.append(document)
        marked.append({start for row in rows for start, _, mark in row if mark})
    return split, marked


def _soft_sentences(document: Document) -> tuple[list[Sentence], list[Entity]]:
    """As `to_sentences`, but overlapping entities all stay, each with its probability."""
    sentences, _ = to_sentences(dataclasses.replace(document, entities=()))
    offsets = document.sentences or ()
    scores = {(e.start, e.end, e.label): e.score for e in document.entities}
    if wrong := [s for s in scores.values() if s is not None and not 0 <= s <= 1]:
        raise BionerError(
            f"document {document.id} has the score {wrong[0]}; give probabilities from 0 to 1"
        )
    guesses: list[dict[Span, float]] = [{} for _ in sentences]
    left = list(document.entities)
    while left:  # Each round takes entities that do not overlap one another.
        layer, rest = to_sentences(dataclasses.replace(document, entities=tuple(left)))
        if len(rest) == len(left):
            break
        for own, tokens, sentence in zip(guesses, offsets, layer, strict=True):
            for span in sentence.spans:
                score = scores[tokens[span.start][0], tokens[span.end - 1][1], span.label]
                own[span] = 1.0 if score is None else score
        left = rest
    rows = zip(sentences, guesses, strict=True)
    return [s._replace(spans=tuple(g), probabilities=tuple(g.values())) for s, g in rows], left
