"""From annotated documents to the batches that a relation head learns from."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bioner_tf.core.concepts import concept_keys
from bioner_tf.core.documents import Document, Relation
from bioner_tf.model.model import Model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.model.readouts import Readouts
from bioner_tf.model.relations.features import Inputs, describe
from bioner_tf.model.relations.head import HeadConfig
from bioner_tf.model.relations.mentions import find_mentions
from bioner_tf.model.relations.pairs import find_pairs
from bioner_tf.stages.entities import EntityStage
from bioner_tf.text.batching import in_batches

# About seven abstracts.
_BATCH_SIZE = 6_000
# Each of the encoder's three values is kept in memory as this many principal components.
_COMPONENTS = 64
_SAMPLE_CHARACTERS = 200_000
# Two labels that have a smaller share of a corpus's relations are taken for its slips.
_RAREST_TYPE = 0.002


class Batch(NamedTuple):
    """Some windows' pairs, and what their corpus says of them.

    Args:
        inputs: what the head reads, but with wider states.
        labels: `[pairs, 2]`: the numbers of each pair's two labels.
        targets: `[pairs, kinds]`: which relations each pair has.
    """

    inputs: Inputs
    labels: np.ndarray
    targets: np.ndarray


def typed_relations(documents: Sequence[Document]) -> list[tuple[str, str, str]]:
    """The two labels and the kind of each relation in `documents` that a head can learn."""
    typed = [each for document in documents for each in _typed(document)]
    counts = Counter(each[:2] for each in typed)
    return [each for each in typed if counts[each[:2]] >= _RAREST_TYPE * len(typed)]


def reader(model: Model, readouts: Readouts) -> EntityStage:
    """A `model`'s first stage, which gives its states times these `readouts`."""
    pipeline = Pipeline(model, is_final=True, readouts=readouts)
    return EntityStage(model.vocabulary.labels, pipeline.tag_text, None, pipeline.read_text)


def principal_readouts(model: Model, documents: Sequence[Document]) -> Readouts:
    """The directions in which a `model`'s states vary most over a sample of `documents`."""
    shape = model.network.config
    sizes = shape.word_units, shape.word_units, shape.word_dim
    step = 1 + sum(len(document.text) for document in documents) // _SAMPLE_CHARACTERS
    sample = [Document(d.id, d.text[:_SAMPLE_CHARACTERS]) for d in documents[::step]]
    whole = Readouts(*(np.eye(size, dtype=np.float32) for size in sizes))
    states = reader(model, whole).states(sample).states

    def principal(values: np.ndarray) -> np.ndarray:
        variances, directions = np.linalg.eigh(values.T @ values / len(values))
        spreads = np.sqrt(np.maximum(variances[::-1][:_COMPONENTS], 1e-6))
        # Half-way to equal variances, so that the first few do not drown the others.
        return directions[:, ::-1][:, :_COMPONENTS] / np.sqrt(spreads * spreads.mean())

    return Readouts(*map(principal, np.split(states, np.cumsum(sizes[:2]), 1)))


def make_batches(
    documents: Sequence[Document], entities: EntityStage, config: HeadConfig
) -> Iterator[Batch]:
    """Run the encoder over a corpus, once.

    Args:
        documents: with their entities and relations.
        entities: gives the states.
        config: has the labels and kinds.
    """
    # A corpus may relate a short form and not its long form, so each stays a concept of its own.
    for some in in_batches(dataclasses.replace(d, abbreviations=()) for d in documents):
        tokens = entities.states(some)
        tokens = tokens._replace(states=tokens.states.astype(np.float16))
        gold = [_kinds_by_pair(document.relations, config.kinds) for document in some]
        for mentions in find_mentions(some, tokens, config.labels, _BATCH_SIZE):
            pairs = find_pairs(mentions)
            ends = np.stack([pairs.one, pairs.other], 1)
            rows = mentions.tokens.rows[mentions.bounds[mentions.window[pairs.one], 0]]
            keys = dict(zip(mentions.concept.tolist(), mentions.keys, strict=True))
            targets = np.zeros((len(ends), len(config.kinds)), bool)
            for pair, (row, (a, b)) in enumerate(zip(rows.tolist(), ends.tolist(), strict=True)):
                if kinds := gold[row].get(frozenset((keys[a], keys[b]))):
                    targets[pair, kinds] = True
            yield Batch(describe(pairs, len(config.labels)), mentions.label[ends], targets)


def _typed(document: Document) -> Iterator[tuple[str, str, str]]:
    labels = {key: e.label for e in reversed(document.entities) for key in concept_keys(e)}
    for each in document.relations:
        if each.first != each.second and each.first in labels and each.second in labels:
            first, second = sorted((labels[each.first], labels[each.second]))
            yield first, second, each.label


def _kinds_by_pair(
    relations: Sequence[Relation], kinds: tuple[str, ...]
) -> dict[frozenset[str], list[int]]:
    found: dict[frozenset[str], list[int]] = {}
    for each in relations:
        if each.label in kinds:
            found.setdefault(frozenset((each.first, each.second)), []).append(
                kinds.index(each.label)
            )
    return found
