"""What the tag head should say at each token, and how far it is from saying so.

A sentence gives one of three kinds of target:

- Tags, from a corpus that marks every label.
- Sets of allowed tags, from a corpus that marks some. Outside its entities, a token is `O` or has
  any tag of the other labels, and the loss sums over all the paths that stay within the sets.
- A teacher's probabilities. The loss is their cross-entropy with each token's marginals.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Sentence
from bioner_tf.data.tags import parse_tag, spans_to_tags
from bioner_tf.layers import chain
from bioner_tf.model.tag_head import TagHead


class Targets(NamedTuple):
    """A value for each token. A batch of plain tags has only the first, which is quickest."""

    tags: Any = None  # ids
    allowed: Any = None  # a flag for each tag. Under a teacher: those that its `O` stands for
    probabilities: Any = None  # one for each tag, or all zero where no teacher speaks


def encode_targets(shards: Sequence[Sequence[Sentence]], tags: Sequence[str]) -> list[Targets]:
    """The targets of each shard's tokens in a row. All shards get the same fields.

    Args:
        shards: a batch's sentences, divided among the devices.
        tags: the model's, in id order.
    """
    ids = {tag: index for index, tag in enumerate(tags)}
    batch = [sentence for shard in shards for sentence in shard]
    has_teacher = any(sentence.probabilities is not None for sentence in batch)
    if not has_teacher and all(sentence.labels is None for sentence in batch):
        return [
            Targets(np.array([i for s in shard for i in _ids(s, ids)], np.int32))
            for shard in shards
        ]

    def joined(rows: list[np.ndarray], dtype: type) -> np.ndarray:
        return np.concatenate([np.empty((0, len(tags)), dtype), *rows])

    return [
        Targets(
            allowed=joined([_allowed(s, ids) for s in shard], bool),
            probabilities=(
                joined([_probabilities(s, ids) for s in shard], np.float32) if has_teacher else None
            ),
        )
        for shard in shards
    ]


def tag_loss(
    head: TagHead, emissions: tf.Tensor, targets: Targets, lengths: tf.Tensor
) -> tf.Tensor:
    """The loss, summed over a batch.

    Args:
        head: gives the transitions.
        emissions: `[sentences, tokens, tags]`.
        targets: padded like the emissions.
        lengths: of the sentences.
    """
    transitions = head.transitions()
    is_live = tf.sequence_mask(lengths, tf.shape(emissions)[1], tf.float32)
    if targets.tags is not None and head.config.crf:
        return -tf.reduce_sum(chain.log_likelihood(emissions, targets.tags, lengths, transitions))
    if targets.tags is not None:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets.tags, emissions)
        return tf.reduce_sum(losses * is_live)

    penalties = tf.where(targets.allowed, 0.0, chain.FORBIDDEN)
    losses = chain.log_partition(emissions, lengths, transitions)
    losses -= chain.log_partition(emissions + penalties, lengths, transitions)
    if targets.probabilities is not None:
        log_marginals = chain.messages(emissions, lengths, transitions).log_marginals
        outside = tf.reduce_logsumexp(log_marginals + penalties, axis=2, keepdims=True)
        terms = targets.probabilities * tf.concat([outside, log_marginals[:, :, 1:]], axis=2)
        has_teacher = tf.reduce_any(targets.probabilities[:, 0] > 0, axis=1)
        losses = tf.where(has_teacher, -tf.reduce_sum(terms * is_live[:, :, None], [1, 2]), losses)
    return tf.reduce_sum(losses)


def _ids(sentence: Sentence, ids: dict[str, int]) -> list[int]:
    return [ids[tag] for tag in spans_to_tags(sentence.spans, len(sentence.tokens), "iobes")]


def _allowed(sentence: Sentence, ids: dict[str, int]) -> np.ndarray:
    labels = (parse_tag(tag)[1] for tag in ids)
    outside = [not label or not sentence.annotates(label) for label in labels]
    choices = np.eye(len(ids), dtype=bool)
    choices[0] = outside
    is_certain = sentence.probabilities is None
    return choices[_ids(sentence, ids) if is_certain else [0] * len(sentence.tokens)]


def _probabilities(sentence: Sentence, ids: dict[str, int]) -> np.ndarray:
    table = np.zeros((len(sentence.tokens), len(ids)), np.float32)
    if sentence.probabilities is None:
        return table
    for span, probability in zip(sentence.spans, sentence.probabilities, strict=True):
        tags = spans_to_tags([span], span.end, "iobes")[span.start :]
        table[range(span.start, span.end), [ids[tag] for tag in tags]] += probability
    # The rest is `O`. Overlapping guesses may add up to more than 1.
    table[:, 0] = np.maximum(1 - table.sum(axis=1), 0)
    return table / table.sum(axis=1, keepdims=True)
