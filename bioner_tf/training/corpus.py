"""From annotated documents to the sentences that a recipe trains and validates on."""

import bisect
import dataclasses
import functools
import logging
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bioner_tf.core.config import TrainConfig
from bioner_tf.core.documents import Document, Entity, Offsets, Sentence
from bioner_tf.core.errors import BionerError
from bioner_tf.data.examples import UNREACHABLE, to_sentences
from bioner_tf.text.joins import MARK, unmarked
from bioner_tf.text.tokenizer import Piece, split_tokens, tokenize_documents
from bioner_tf.training.sampling import hold_out

logger = logging.getLogger(__name__)

# A batch pads to its longest sentence, and no real one comes near this.
MAX_TRAINING_TOKENS = 2_000
# Where a file marks no documents, a block of this many sentences stands in for a few.
_BLOCK_SENTENCES = 50


@dataclass(frozen=True)
class Corpus:
    train: Sequence[Sentence]
    validation: Sequence[Sentence]
    # Validation entities that no tag sequence can give. They count against recall.
    unreachable: Sequence[Entity] = ()

    @functools.cached_property
    def unmarked_train(self) -> Sequence[Sentence]:
        return _without_marks(self.train)

    @property
    def has_marks(self) -> bool:
        return any(token.startswith(MARK) for sentence in self.train for token in sentence.tokens)


def prepare_corpus(
    train: Iterable[Document],
    validation: Iterable[Document] | None,
    config: TrainConfig,
    splits_tokens: bool = False,
) -> Corpus:
    """Without `validation`, hold out the config's share of `train`."""
    examples = _examples(train, splits_tokens, config.marks_joins, "training")
    if validation is not None:
        held_out = _examples(validation, splits_tokens, config.marks_joins, "validation")
    else:
        if config.split_by == "sentences":
            examples = [single for example in examples for single in _by_sentence(example)]
        elif len(examples) == 1 or all(len(example.sentences) == 1 for example in examples):
            examples = _blocks([one for example in examples for one in _by_sentence(example)])
        if len(examples) < 2:
            raise BionerError(
                "one sentence cannot be split for validation; add more, or give --dev"
            )
        examples, held_out = hold_out(examples, config.validation_share)
    kept, held = _join(examples), _join(held_out)
    for name, part in (("training", kept), ("validation", held)):
        if not _labels(part):
            raise BionerError(f"the {name} sentences hold no entity; give more annotated text")
    if untaught := sorted(_labels(held) - _labels(kept)):
        logger.warning("only validation has the labels %s, so none is learnt", ", ".join(untaught))
    corpus = Corpus(kept.sentences, held.sentences, held.unreachable)
    if corpus.has_marks:
        return corpus
    # A model that learns no marks is shown none when it tags.
    return dataclasses.replace(corpus, validation=_without_marks(held.sentences))


def _without_marks(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [Sentence(tuple(map(unmarked, s.tokens)), s.spans) for s in sentences]


@dataclass(frozen=True)
class _Example:
    """Sentences that stay on one side of the split."""

    sentences: list[Sentence]
    unreachable: list[Entity]
    ends: Sequence[int] = ()  # of each sentence in its document's text


def _labels(example: _Example) -> set[str]:
    return {span.label for sentence in example.sentences for span in sentence.spans}


def _examples(
    documents: Iterable[Document], splits_tokens: bool, marks_joins: bool, name: str
) -> list[_Example]:
    documents = list(documents)
    marks: list[set[int]] = [set() for _ in documents]
    if splits_tokens:
        spellings = list({d.text[a:b] for d in documents for s in d.sentences or () for a, b in s})
        pieces = dict(zip(spellings, split_tokens(spellings, marks_joins), strict=True))
        for index, document in enumerate(documents):
            documents[index], marks[index] = _split(document, pieces)
    examples = []
    for document, marked in zip(tokenize_documents(documents), marks, strict=True):
        sentences, unreachable = to_sentences(document)
        if marked:
            rows = zip(sentences, document.sentences or (), strict=True)
            sentences = [_with_marks(sentence, offsets, marked) for sentence, offsets in rows]
        if any(len(sentence.tokens) > MAX_TRAINING_TOKENS for sentence in sentences):
            raise BionerError(
                f"{name} document {document.id} has a sentence of over {MAX_TRAINING_TOKENS:,} "
                "tokens; put an empty line after each sentence"
            )
        if sentences:
            ends = [offsets[-1][1] for offsets in document.sentences or ()]
            examples.append(_Example(sentences, unreachable, ends))
    if not examples:
        raise BionerError(f"the {name} corpus is empty; give a file of annotated text")
    if lost := sum(len(example.unreachable) for example in examples):
        logger.warning(UNREACHABLE, lost, sum(len(d.entities) for d in documents), name)
    return examples


def _split(document: Document, pieces: Mapping[str, list[Piece]]) -> tuple[Document, set[int]]:
    """The document with any given tokens cut into their pieces, and where the marked ones start."""
    if document.sentences is None:
        return document, set()
    sentences, marked = [], set()
    for sentence in document.sentences:
        own = [(a, piece) for a, b in sentence for piece in pieces[document.text[a:b]]]
        sentences.append(tuple((a + piece.start, a + piece.end) for a, piece in own))
        marked |= {a + piece.start for a, piece in own if piece.string.startswith(MARK)}
    return dataclasses.replace(document, sentences=tuple(filter(None, sentences))), marked


def _with_marks(sentence: Sentence, offsets: Sequence[Offsets], marked: set[int]) -> Sentence:
    tokens = zip(sentence.tokens, offsets, strict=True)
    return Sentence(tuple(MARK + t if a in marked else t for t, (a, _) in tokens), sentence.spans)


def _by_sentence(example: _Example) -> list[_Example]:
    singles = [_Example([sentence], []) for sentence in example.sentences]
    for entity in example.unreachable:
        row = bisect.bisect_right(example.ends, entity.start, hi=len(singles) - 1)
        singles[row].unreachable.append(entity)
    return singles


def _blocks(singles: list[_Example]) -> list[_Example]:
    size = max(1, min(_BLOCK_SENTENCES, len(singles) // _BLOCK_SENTENCES))
    return [_join(singles[start : start + size]) for start in range(0, len(singles), size)]


def _join(examples: list[_Example]) -> _Example:
    return _Example(
        [sentence for example in examples for sentence in example.sentences],
        [entity for example in examples for entity in example.unreachable],
    )


def find_joiners(tokens: Counter[str]) -> str:
    """The punctuation that a corpus leaves inside its words more often than it cuts it out."""
    inside: Counter[str] = Counter()
    for token, count in tokens.items():
        for before, character, after in zip(token, token[1:], token[2:], strict=False):
            if before.isalnum() and after.isalnum() and character in string.punctuation:
                inside[character] += count
    return "".join(sorted(c for c, count in inside.items() if count > tokens[c]))
