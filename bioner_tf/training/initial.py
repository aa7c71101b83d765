"""The untrained model that a job starts from: its vocabulary and its first weights."""

import dataclasses
import string
from collections import Counter

import keras
import numpy as np

from bioner_tf.model.model import Model
from bioner_tf.model.network import Network
from bioner_tf.text.folding import fold, lower
from bioner_tf.text.joins import MARK_CHARACTER
from bioner_tf.text.lookup import Vocabulary
from bioner_tf.training.job import Job
from bioner_tf.vectors.tables import WordVectors


def initial_model(job: Job) -> Model:
    """Draw the weights by the job's seed, then copy in its vectors and any parent's weights."""
    keras.utils.set_random_seed(job.train.seed)
    config, rows = job.model, {}
    if job.vectors is not None:
        config = dataclasses.replace(config, word_dim=job.vectors.table.shape[1])
        rows = _rows(job.vectors)
    vocabulary = _vocabulary(job, sorted(rows, key=rows.__getitem__))
    network = Network(config, vocabulary)
    if job.vectors is not None:
        table = np.zeros(network.encoder.word_table.shape, np.float32)
        for word_id, word in enumerate(vocabulary.words, 1):
            if word in rows:
                table[word_id] = job.vectors.table[rows[word]]
        network.encoder.word_table.assign(table)
    if job.parent is not None:
        _inherit(network, vocabulary, job.parent)
    return Model(network, vocabulary)


def find_joiners(tokens: Counter[str]) -> str:
    """The punctuation that is more often inside `tokens`, which are counted, than one itself."""
    inside: Counter[str] = Counter()
    for token, count in tokens.items():
        for before, character, after in zip(token, token[1:], token[2:], strict=False):
            if before.isalnum() and after.isalnum() and character in string.punctuation:
                inside[character] += count
    return "".join(sorted(c for c, count in inside.items() if count > tokens[c]))


def _rows(vectors: WordVectors) -> dict[str, int]:
    """Each folded word's row. Where several fold alike, the one already spelled so wins."""
    rows = {fold(word): row for row, word in reversed(list(enumerate(vectors.words)))}
    return rows | {word: row for row, word in enumerate(vectors.words) if word in rows}


def _vocabulary(job: Job, pretrained: list[str]) -> Vocabulary:
    examples = job.examples
    tokens = examples.count_tokens()
    spellings = set(map(fold, tokens))
    characters = {*"".join(spellings), *(MARK_CHARACTER if examples.has_marks else "")}
    labels = {span.label for s in (*examples.train, *examples.validation) for span in s.spans}
    lower_case = job.train.adapts_case and job.vectors is not None and _is_uncased(job.vectors)
    # A parent's words and characters keep their ids.
    inherited = job.parent.vocabulary if job.parent else Vocabulary((), "", (), "", lower_case)
    # In a table that is trained, a word without a pretrained vector learns a row of its own.
    own = () if job.model.frozen_words else map(inherited.key, (*tokens, *job.extra_words))
    return Vocabulary(
        words=tuple(dict.fromkeys([*inherited.words, *pretrained, *sorted(set(own))])),
        characters="".join(dict.fromkeys([*inherited.characters, *sorted(characters)])),
        labels=tuple(sorted(labels)),
        joiners="" if job.model.splits_tokens else find_joiners(tokens),
        lower_case=inherited.lower_case,
        marks_joins=examples.has_marks,
    )


def _is_uncased(vectors: WordVectors) -> bool:
    return all(word == lower(word) for word in vectors.words)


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
