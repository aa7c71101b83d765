"""What to train, and what tells one run from another."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.core.documents import Sentence
from bioner_tf.model.model import Model
from bioner_tf.text.folding import fold, lower
from bioner_tf.text.joins import MARK_CHARACTER
from bioner_tf.text.lookup import Vocabulary
from bioner_tf.training.examples import Examples
from bioner_tf.training.later_stages import LaterStages
from bioner_tf.vectors.tables import WordVectors, read_vectors


@dataclass(frozen=True, eq=False)
class Job:
    """All that one run is trained from.

    Args:
        examples: its sentences.
        model: the network's shape.
        train: how it is fitted.
        vectors: pretrained word vectors, for a shape that has them.
        extra_words: more words that get a row of a trained table. Training never sees them.
        parent: a model to fine-tune.
        frozen_by_option: the user froze the vectors, not the recipe, and must again to resume.
        later: what follows the last epoch.
    """

    examples: Examples
    model: ModelConfig
    train: TrainConfig
    vectors: WordVectors | None = None
    extra_words: Sequence[str] = ()
    parent: Model | None = None
    frozen_by_option: bool = False
    later: LaterStages = dataclasses.field(default_factory=LaterStages)

    def coverage(self, vocabulary: Vocabulary) -> float:
        """The share of the tokens that have a pretrained vector, as this vocabulary spells them."""
        tokens = self.examples.count_tokens()
        known = set(map(fold, self.vectors.words)) if self.vectors else set()
        return (
            sum(n for token, n in tokens.items() if vocabulary.key(token) in known) / tokens.total()
        )

    def identity(self) -> dict[str, Any]:
        """All that decides the result: a run resumes only under the same."""
        parts = (self.examples.train, self.examples.validation)
        corpus = json.dumps([*(list(map(_as_data, part)) for part in parts), self.extra_words])
        vectors = self.vectors and {"name": self.vectors.name, "sha256": self.vectors.sha256}
        return {
            "model": dataclasses.asdict(self.model),
            "train": dataclasses.asdict(self.train),
            "corpus": hashlib.sha256(corpus.encode()).hexdigest(),
            "vectors": vectors,
            "parent": self.parent and _digest(self.parent),
        } | ({"frozen_vectors": True} if self.frozen_by_option else {})


def corpus_vectors(
    path: Path, examples: Examples, config: TrainConfig, extra_words: Iterable[str] = ()
) -> WordVectors:
    """The rows of a vector file that a model keeps.

    Args:
        path: the file.
        examples: their tokens are kept, also in the spellings under which they are looked up.
        config: says how many frequent words to keep too, and whether lower case counts.
        extra_words: more tokens to keep.
    """
    tokens = {*examples.count_tokens(), *extra_words}
    tokens |= set(map(fold, tokens))
    if config.adapts_case:
        tokens |= set(map(lower, tokens))
    return read_vectors(path, tokens, config.frequent_words)


def vectors_of(model: Model) -> WordVectors:
    """A model's own pretrained vectors, under the name of the file that they came from."""
    source = model.provenance.get("vectors") or {"name": "the model's own", "sha256": ""}
    table = model.network.encoder.word_table.numpy()[1:]
    return WordVectors(model.vocabulary.words, table, source["name"], source["sha256"])


def _as_data(sentence: Sentence) -> list[Any]:
    """What a corpus's checksum is taken of. Stored runs hold it, so this form must not change."""
    marks = sentence.marks or [False] * len(sentence.tokens)
    tokens = [MARK_CHARACTER * mark + t for t, mark in zip(sentence.tokens, marks, strict=True)]
    if sentence.labels is None and sentence.probabilities is None:
        return [tokens, sentence.spans]
    return [tokens, sentence.spans, sorted(sentence.labels or ()), sentence.probabilities]


def _digest(model: Model) -> str:
    digest = hashlib.sha256()
    for weight in model.network.named_weights().values():
        digest.update(weight.numpy().tobytes())
    return digest.hexdigest()
