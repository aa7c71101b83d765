"""The network that scores pairs: from tokens to mentions, to meetings, to pairs of concepts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf

from bioner_tf.layers.dropout import ByteDropout
from bioner_tf.layers.layouts import gather_rows
from bioner_tf.model.relations.cues import CUES
from bioner_tf.model.relations.features import COMPANIONS, Inputs


@dataclass(frozen=True)
class HeadConfig:
    """The head's shape.

    Args:
        labels: the types of entity that it reads.
        kinds: the labels of the relations that it finds.
        corpora: how many it learns from. Each has outputs of its own, as each has its own rules.
        members: how many scorers are averaged.
        token_units: the size of a token's vector, and of a mention's.
        pair_units: the size of a meeting's vector, and of a pair's.
        link_units: the size of what a pair tells the pairs around it.
        dropout: the rate.
    """

    labels: tuple[str, ...]
    kinds: tuple[str, ...]
    corpora: int = 1
    members: int = 1
    token_units: int = 32
    pair_units: int = 64
    link_units: int = 16
    dropout: float = 0.25


class Logits(NamedTuple):
    """What the head gives.

    Args:
        pairs: `[pairs, corpora, 1 + kinds]`: that the pair is related, and then of each kind.
        meetings: `[meetings]`: that this is where the text says so.
        said: `[pairs]`: that any of the pair's meetings does.
    """

    pairs: Any
    meetings: Any
    said: Any


class PairScorer(keras.layers.Layer):
    """Reads narrow states of the encoder, with counts and positions beside them.

    Args:
        config: its shape. The widths of its inputs are those of its first call.
    """

    def __init__(self, config: HeadConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config = config
        token, pair, link = config.token_units, config.pair_units, config.link_units
        outputs = 1 + len(config.kinds)
        self.cues = self.add_weight(
            (len(CUES) + len(config.labels), token), keras.initializers.RandomNormal(0, 0.5)
        )
        sizes = {
            "token": token, "context": token, "mention": token, "concept": token,
            "meeting": pair, "evidence": 1, "pair": pair, "link": 2 * link, "joint": pair,
            "shared": outputs, "own": config.corpora * outputs,
        }  # fmt: skip
        self.dense = {name: keras.layers.Dense(size, name=name) for name, size in sizes.items()}
        self.dropout = ByteDropout(config.dropout)

    def call(self, inputs: Inputs, training: bool = False) -> Logits:
        """Score every pair.

        Args:
            inputs: what `describe` gave.
            training: apply dropout, and prepare for a gradient.
        """

        def take(table: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            return gather_rows(table, rows, training)

        def drop(values: tf.Tensor) -> tf.Tensor:
            return self.dropout(values, training=training)

        def layer(name: str, *parts: tf.Tensor) -> tf.Tensor:
            return tf.nn.relu(self.dense[name](tf.concat(parts, 1)))

        def side_by_side(table: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            return tf.reshape(take(table, rows), [-1, rows.shape[1] * table.shape[1]])

        mention_count = tf.size(inputs.mention_concepts)
        concept_count = tf.shape(inputs.concepts)[0]
        pair_count, owners = tf.shape(inputs.pairs)[0], inputs.meeting_links[:, 0]

        words = take(tf.convert_to_tensor(self.cues), inputs.cues)
        words = drop(words + self.dense["token"](drop(inputs.states)))
        tokens = layer("context", words, side_by_side(words, inputs.neighbours))

        def pooled(links: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
            return _highest(take(tokens, links[:, 1]), links[:, 0], count)

        around = tf.reshape(pooled(inputs.around, 2 * mention_count), [-1, 2 * tokens.shape[1]])
        mentions = layer(
            "mention", drop(tf.concat([pooled(inputs.inside, mention_count), around], 1))
        )
        average = tf.math.unsorted_segment_mean(mentions, inputs.mention_concepts, concept_count)
        concepts = layer("concept", drop(average), inputs.concepts, drop(inputs.concept_cues))

        between = pooled(inputs.between, tf.size(owners))
        ends = side_by_side(mentions, inputs.meeting_links[:, 1:])
        meetings = layer("meeting", drop(tf.concat([between, ends], 1)), inputs.meetings)
        evidence = self.dense["evidence"](meetings)
        weights = tf.exp(tf.clip_by_value(evidence, -20.0, 20.0))
        total = tf.math.unsorted_segment_sum(weights, owners, pair_count)
        summary = tf.math.unsorted_segment_sum(weights * meetings, owners, pair_count) / total

        one, other = tf.split(side_by_side(concepts, inputs.pair_concepts), 2, 1)
        read = drop(tf.concat([summary, one, other, one * other], 1))
        said = tf.math.log(total)
        pairs = layer("pair", read, said / 2, inputs.pairs, drop(inputs.pair_cues))

        # Each pair then hears of its ends' other pairs, and of the ways round through a third.
        width = self.config.link_units
        links = tf.reshape(layer("link", drop(pairs)), [-1, width])
        best = _highest(links, tf.reshape(inputs.pair_concepts, [-1]), concept_count)
        legs = take(tf.pad(links, [[0, 1], [0, 0]]), inputs.detours)
        near, far = tf.unstack(legs, 2, 3)
        detours = tf.add_n(tf.unstack(tf.tanh(near) * far, COMPANIONS, 2))
        heard = side_by_side(best, inputs.pair_concepts), tf.reshape(detours, [-1, 2 * width])
        pairs = drop(pairs + layer("joint", drop(tf.concat([pairs, *heard], 1))))

        own = tf.reshape(
            self.dense["own"](pairs), [-1, self.config.corpora, 1 + len(self.config.kinds)]
        )
        return Logits(own + self.dense["shared"](pairs)[:, None], evidence[:, 0], said[:, 0])


class RelationHead(keras.layers.Layer):
    """Several `PairScorer` layers that learnt from different starts. Their mean is steadier.

    Args:
        config: their shape and number.
    """

    def __init__(self, config: HeadConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config = config
        self.members = [PairScorer(config) for _ in range(config.members)]

    @classmethod
    def with_weights(cls, config: HeadConfig, weights: Mapping[str, np.ndarray]) -> Self:
        """A head of the shape `config` that has these `weights`, named as in `named_weights`."""
        head = cls(config)
        for member in head.members:
            for name, dense in member.dense.items():
                dense.build((None, len(weights[f"0.{name}.kernel"])))
        for name, weight in head.named_weights().items():
            weight.assign(weights[name])
        return head

    def call(self, inputs: Inputs) -> Logits:
        """Score every pair of the `inputs`, which `describe` gave."""
        columns = zip(*(member.call(inputs) for member in self.members), strict=True)
        return Logits(*(tf.add_n(column) / len(column) for column in columns))

    def named_weights(self) -> dict[str, keras.Variable]:
        """Every weight, under the name that it is stored by."""
        named = {}
        for number, member in enumerate(self.members):
            named[f"{number}.cues"] = member.cues
            for name, dense in member.dense.items():
                named[f"{number}.{name}.kernel"] = dense.kernel
                named[f"{number}.{name}.bias"] = dense.bias
        return named


def input_specs(inputs: Inputs) -> Inputs:
    """What a graph takes that is called with `inputs`, or others with more or fewer rows."""
    return Inputs(*(tf.TensorSpec([None, *each.shape[1:]], each.dtype) for each in inputs))


def _highest(values: tf.Tensor, groups: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """The maximum of each group's rows, which are not negative. An empty group's is 0."""
    return tf.nn.relu(tf.math.unsorted_segment_max(values, groups, count))
