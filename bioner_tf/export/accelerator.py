"""The signatures of a static shape that XLA compiles, and those that make their inputs."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from bioner_tf.export.padding import Tensors, checked, count_rows, flatten_tokens, within_limit
from bioner_tf.export.signatures import TOKENS, traced
from bioner_tf.layers.layouts import Padded
from bioner_tf.model.graph import Graph
from bioner_tf.model.loops import concat_over
from bioner_tf.model.model import Model
from bioner_tf.text import ragged
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS
from bioner_tf.text.lookup import Spellings
from bioner_tf.text.static import StaticBatch, pad_to, to_static
from bioner_tf.text.tokenizer import MAX_SENTENCE_TOKENS

# XLA compiles once for each shape, so it always gets this many rows.
SENTENCES = 32
# The characters of a token, for each length. The last holds whatever the tokeniser gives.
CHARACTERS = {32: 32, 64: 32, 128: 32, MAX_SENTENCE_TOKENS: MAX_TOKEN_CHARACTERS}


class AcceleratorSignatures:
    """Holds the signatures in `by_name`, and in `compiled` the functions for the device.

    Args:
        graph: the model's.
        model: the one to export.
    """

    def __init__(self, graph: Graph, model: Model) -> None:
        self._graph = graph
        self._model = model
        self._split = traced(self._model_tokens, *TOKENS)
        self.by_name: dict[str, Any] = {}
        self.compiled: list[Any] = []
        for length, characters in CHARACTERS.items():
            self._add(length, characters)

    def _add(self, length: int, characters: int) -> None:
        def specs(rows: int | None) -> list[tf.TensorSpec]:
            shapes = StaticBatch([rows, length], [rows, length, characters], [rows, length], [rows])
            return [tf.TensorSpec(s, tf.int32, name) for name, s in shapes._asdict().items()]

        def ids(tokens: tf.Tensor, lengths: tf.Tensor) -> Tensors:
            return self._ids(tokens, lengths, length, characters)

        def tags(word_ids: Any, char_ids: Any, char_lengths: Any, lengths: Any) -> Tensors:
            return _in_chunks(compiled, StaticBatch(word_ids, char_ids, char_lengths, lengths))

        compiled = traced(self._tags, *specs(SENTENCES), xla=True).get_concrete_function()
        self.compiled.append(compiled)
        self.by_name[f"accelerator_{length}"] = traced(tags, *specs(None))
        self.by_name[f"ids_{length}"] = traced(ids, *TOKENS)

    def _tags(
        self, word_ids: tf.Tensor, char_ids: tf.Tensor, char_lengths: tf.Tensor, lengths: tf.Tensor
    ) -> Tensors:
        batch = StaticBatch(word_ids, char_ids, char_lengths, lengths).as_batch()
        emissions = self._model.network(batch, recurrence=Padded)
        tags = self._graph.decoder.tags(emissions, lengths)
        scores = self._graph.decoder.scores(emissions, lengths, tags)
        # XLA cannot raise an error, and would read an index that is out of range as another.
        vocabulary = self._model.vocabulary
        is_valid = (
            _rows_within(word_ids, len(vocabulary.words))
            & _rows_within(char_ids, len(vocabulary.characters))
            & _rows_within(char_lengths, char_ids.shape[2])
            & _rows_within(lengths, word_ids.shape[1])
        )[:, None]
        outputs = {"tags": tf.where(is_valid, tags, -1), "scores": tf.where(is_valid, scores, 0.0)}
        return {name: tf.ensure_shape(value, word_ids.shape) for name, value in outputs.items()}

    def _model_tokens(self, tokens: tf.Tensor, lengths: tf.Tensor) -> list[Any]:
        """The tokens that the model reads, where each came from, and each sentence's count."""
        strings, lengths = flatten_tokens(tokens, lengths)
        pieces, sources = Spellings(strings), tf.range(tf.size(strings))
        if self._model.network.config.splits_tokens:
            pieces, cut = self._graph.pieces(strings)
            sources = cut.rows
        splits = ragged.splits_of(lengths)
        rows = ragged.owners(splits, sources)
        return [pieces, sources - tf.gather(splits, rows), count_rows(rows, tf.size(lengths))]

    def _ids(self, tokens: tf.Tensor, lengths: tf.Tensor, length: int, characters: int) -> Tensors:
        pieces, owners, counts = self._split(tokens, lengths)
        remedy = "split it" if length == MAX_SENTENCE_TOKENS else "use a longer signature"
        message = f"a sentence has over {length} tokens as the model cuts it; {remedy}"
        counts = within_limit(checked(counts, counts <= length, message), length * characters)
        with tf.control_dependencies([counts]):
            batch = self._graph.lookup.batch(
                pieces._replace(strings=tf.identity(pieces.strings)), counts
            )
        message = f"a token has over {characters} characters; use ids_{MAX_SENTENCE_TOKENS}"
        size = checked(tf.size(counts), batch.words.char_lengths <= characters, message)
        owners = ragged.pad_rows(owners + 1, tf.cumsum(counts, exclusive=True), counts)
        ids = to_static(batch, size, length, characters)._asdict()
        ids["owners"] = pad_to(owners, (size, length)) - 1
        shape = [None, length, characters]
        return {name: tf.ensure_shape(x, shape[: x.shape.rank]) for name, x in ids.items()}


def _in_chunks(compiled: Callable[..., Tensors], batch: StaticBatch) -> Tensors:
    """Run any number of rows, such as several joined requests, through the one compiled shape."""
    rows = tf.size(batch.lengths)
    is_even = tf.stack([tf.shape(column)[0] == rows for column in batch])
    rows = checked(rows, is_even, "give every input the same number of rows")
    chunks = tf.maximum((rows + SENTENCES - 1) // SENTENCES, 1)

    def run(index: tf.Tensor) -> list[tf.Tensor]:
        parts = (column[index * SENTENCES : (index + 1) * SENTENCES] for column in batch)
        shapes = ([SENTENCES, *column.shape[1:]] for column in batch)
        filled = (tf.ensure_shape(pad_to(p, s), s) for p, s in zip(parts, shapes, strict=True))
        outputs = compiled(*filled)
        return [outputs["tags"], outputs["scores"]]

    outputs = [tf.TensorSpec(batch.word_ids.shape, dtype) for dtype in (tf.int32, tf.float32)]
    tags, scores = concat_over(chunks, run, outputs, at_once=1)
    return {"tags": tags[:rows], "scores": scores[:rows]}


def _rows_within(values: tf.Tensor, highest: int) -> tf.Tensor:
    return tf.reduce_all(tf.reshape((values >= 0) & (values <= highest), [SENTENCES, -1]), 1)
