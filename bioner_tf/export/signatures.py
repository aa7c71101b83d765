"""The signatures that take text or tokens, and run anywhere without XLA."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from bioner_tf.export.padding import Tensors, count_rows, flatten_tokens, pad_columns
from bioner_tf.model.graph import Found, Graph
from bioner_tf.text import ragged
from bioner_tf.text.lookup import Vocabulary

TEXT = tf.TensorSpec([None], tf.string, "text")
TOKENS = (
    tf.TensorSpec([None, None], tf.string, "tokens"),
    tf.TensorSpec([None], tf.int32, "lengths"),
)
_FOUND = [*[tf.TensorSpec([None], tf.int32)] * 4, tf.TensorSpec([None], tf.float32)]


def traced(function: Callable[..., Any], *inputs: Any, xla: bool = False) -> Any:
    """`function` as a graph that takes these inputs, compiled by XLA if asked."""
    return tf.function(function, input_signature=inputs, autograph=False, jit_compile=xla or None)


class CpuSignatures:
    """Holds the signatures in `by_name`.

    `find` and `pad` are the two halves of the default one. A server joins several requests' texts
    for `find`, and then pads each request's entities alone.

    Args:
        graph: the model's.
        vocabulary: names its labels.
    """

    def __init__(self, graph: Graph, vocabulary: Vocabulary) -> None:
        self._graph = graph
        self._vocabulary = vocabulary
        self.find = traced(lambda text: list(graph.find_in_text(text)), TEXT)
        self.pad = traced(self._pad, _FOUND, tf.TensorSpec([], tf.int32))
        self.by_name = {
            tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY: traced(self._entities, TEXT),
            "tokens": traced(self._tags, *TOKENS),
            "tokenize": traced(self._tokenize, TEXT),
        }

    def read(self) -> Any:
        """`find` with the tokens' states, as one list of columns. The graph must have readouts."""
        return traced(lambda text: tf.nest.flatten(self._graph.read_text(text)), TEXT)

    def _entities(self, text: tf.Tensor) -> Tensors:
        return self.pad(self.find(text), tf.size(text))

    def _pad(self, columns: list[tf.Tensor], batch: tf.Tensor) -> Tensors:
        found = Found(*columns)
        named = {"start": found.starts, "end": found.ends, "score": found.scores}
        padded = pad_columns({**named, "label": found.labels + 1}, count_rows(found.rows, batch))
        return {**padded, "label": tf.gather(["", *self._vocabulary.labels], padded["label"])}

    def _tags(self, tokens: tf.Tensor, lengths: tf.Tensor) -> Tensors:
        flat, lengths = flatten_tokens(tokens, lengths)
        found = self._graph.find_in_tokens(flat, lengths)
        batch, width = tf.shape(tokens)[0], tf.shape(tokens)[1]
        splits, columns = ragged.ranges(found.starts, found.ends - found.starts)
        entities = ragged.owners(splits, tf.range(tf.size(columns)))
        rows, starts, ends, labels, scores = (tf.gather(column, entities) for column in found)
        ids = self._graph.decoder.iobes.tag_ids(labels, columns > starts, columns < ends - 1)

        def spread(values: tf.Tensor) -> tf.Tensor:
            return tf.scatter_nd(tf.stack([rows, columns], 1), values, [batch, width])

        # Index 0 is the padding's empty name, so a real token's index is its tag's id plus 1.
        places = spread(ids) + tf.sequence_mask(lengths, width, tf.int32)
        return {"tags": tf.gather(["", *self._vocabulary.tags], places), "scores": spread(scores)}

    def _tokenize(self, text: tf.Tensor) -> Tensors:
        tokens, lengths = self._graph.sentences(text)
        places = tf.range(tf.size(tokens.rows))
        counts = count_rows(tokens.rows, tf.size(text))
        sentences = ragged.owners(ragged.splits_of(lengths), places)
        sentences -= tf.gather(sentences, tf.gather(ragged.splits_of(counts), tokens.rows))
        named = {"start": tokens.starts, "end": tokens.ends, "sentence": sentences}
        padded = pad_columns({**named, "token": places + 1}, counts)
        strings = tf.concat([[""], tokens.strings], 0)
        return {**padded, "token": tf.gather(strings, padded["token"])}
