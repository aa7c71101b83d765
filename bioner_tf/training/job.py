"""What to train, and the untrained model that it starts from."""

import dataclasses
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.model.folder import Model
from bioner_tf.model.network import Network
from bioner_tf.text.folding import fold
from bioner_tf.text.joins import unmarked
from bioner_tf.text.lookup import Vocabulary
from bioner_tf.training.corpus import Corpus, find_joiners
from bioner_tf.vectors.tables import WordVectors, read_vectors


@dataclass(frozen=True, eq=False)
class Job:
    corpus: Corpus
    model: ModelConfig
    train: TrainConfig
    vectors: WordVectors | None = None
    # More words that get a row of a trained table; training never sees them.
    extra_words: Sequence[str] = ()
    parent: Model | None = None  # to fine-tune

    def identity(self) -> dict[str, Any]:
        """All that decides the result: a run resumes only under the same."""
        corpus = json.dumps([self.corpus.train, self.corpus.validation, self.extra_words])
        vectors = self.vectors and {"name": self.vectors.name, "sha256": self.vectors.sha256}
        return {
            "model": dataclasses.asdict(self.model),
            "train": dataclasses.asdict(self.train),
            "corpus": hashlib.sha256(corpus.encode()).hexdigest(),
            "vectors": vectors,
            "parent": self.parent and _digest(self.parent),
        }


def corpus_vectors(
    path: Path, corpus: Corpus, config: TrainConfig, extra_words: Iterable[str] = ()
) -> WordVectors:
    """The rows of a vector file that a model keeps."""
    tokens = {*map(unmarked, _count_tokens(corpus)), *extra_words}
    tokens |= set(map(fold, tokens))
    if config.adapts_case:
        tokens |= set(map(str.lower, tokens))
    return read_vectors(path, tokens, config.frequent_words)


def vectors_of(model: Model) -> WordVectors:
    """A model's own pretrained vectors, under the name of the file that they came from."""
    source = model.provenance["vectors"]
    table = model.network.word_table.numpy()[1:]
    return WordVectors(model.vocabulary.words, table, source["name"], source["sha256"])


def coverage(model: Model, corpus: Corpus) -> float:
    """The share of the corpus's tokens that have a row in the model's word table."""
    tokens, known = _count_tokens(corpus), set(model.vocabulary.words)
    found = (count for token, count in tokens.items() if model.vocabulary.key(token) in known)
    return sum(found) / tokens.total()


def initial_model(job: Job) -> Model:
    keras.utils.set_random_seed(job.train.seed)
    tokens = _count_tokens(job.corpus)
    spellings = sorted(set(map(fold, tokens)))
    sentences = (*job.corpus.train, *job.corpus.validation)
    labels = sorted({span.label for sentence in sentences for span in sentence.spans})
    config = job.model
    words: list[str] = []
    if job.vectors is not None:
        # Where several of the file's words fold alike, the one already spelled so wins.
        rows = {fold(word): row for row, word in reversed(list(enumerate(job.vectors.words)))}
        rows |= {word: row for row, word in enumerate(job.vectors.words) if word in rows}
        words = sorted(rows, key=rows.__getitem__)
        config = dataclasses.replace(config, word_dim=job.vectors.table.shape[1])

    # A parent's words and characters keep their ids.
    joiners = "" if config.splits_tokens else find_joiners(tokens)
    lower_case = job.train.adapts_case and job.vectors is not None and _is_uncased(job.vectors)
    inherited = job.parent.vocabulary if job.parent else Vocabulary((), "", (), "", lower_case)
    if not config.frozen_words:  # A word that the vectors lack learns a row of its own.
        own = {*map(unmarked, spellings), *map(fold, job.extra_words)}
        words += sorted(map(str.lower, own) if inherited.lower_case else own)
    vocabulary = Vocabulary(
        tuple(dict.fromkeys([*inherited.words, *words])),
        "".join(dict.fromkeys([*inherited.characters, *sorted(set("".join(spellings)))])),
        tuple(labels),
        joiners,
        inherited.lower_case,
        job.corpus.has_marks,
    )
    network = Network(config, vocabulary)
    if job.vectors is not None:
        table = np.zeros(network.word_table.shape, np.float32)
        for word_id, word in enumerate(vocabulary.words, 1):
            if word in rows:
                table[word_id] = job.vectors.table[rows[word]]
        network.word_table.assign(table)
    if job.parent is not None:
        _inherit(network, vocabulary, job.parent)
    return Model(network, vocabulary)


def _is_uncased(vectors: WordVectors) -> bool:
    return all(word == word.lower() for word in vectors.words)


def _inherit(network: Network, vocabulary: Vocabulary, parent: Model) -> None:
    """Copy every weight that has a counterpart; new words, characters and tags stay as drawn."""
    shared = [tag for tag in vocabulary.tags if tag in parent.vocabulary.tags]
    new = [vocabulary.tags.index(tag) for tag in shared]
    old = [parent.vocabulary.tags.index(tag) for tag in shared]
    parent_weights = parent.network.named_weights()
    for name, weight in network.named_weights().items():
        value, source = weight.numpy().copy(), parent_weights[name].numpy()
        if name == "transitions":
            value[np.ix_(new, new)] = source[np.ix_(old, old)]
        elif name.startswith("dense."):
            value[..., new] = source[..., old]
        else:
            value[: len(source)] = source
        weight.assign(value)


def _count_tokens(corpus: Corpus) -> Counter[str]:
    return Counter(t for sentence in (*corpus.train, *corpus.validation) for t in sentence.tokens)


def _digest(model: Model) -> str:
    digest = hashlib.sha256()
    for weight in model.network.named_weights().values():
        digest.update(weight.numpy().tobytes())
    return digest.hexdigest()
