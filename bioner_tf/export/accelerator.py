"""The signatures of a static shape that XLA compiles, and those that make their inputs."""

from typing import Any

import tensorflow as tf

from bioner_tf.export.padding import Tensors, checked, count_rows, flatten_tokens, within_limit
from bioner_tf.export.signatures import TOKENS, graph
from bioner_tf.layers.layouts import Padded
from bioner_tf.model.folder import Model
from bioner_tf.model.pipeline import Pipeline
from bioner_tf.text import ragged
from bioner_tf.text.folding import MAX_TOKEN_CHARACTERS
from bioner_tf.text.static import StaticBatch, pad_to, to_static
from bioner_tf.text.tokenizer import MAX_SENTENCE_TOKENS

SENTENCES = 32
# The characters of a token, for each length. The last holds whatever the tokeniser gives.
CHARACTERS = {32: 32, 64: 32, 128: 32, MAX_SENTENCE_TOKENS: MAX_TOKEN_CHARACTERS}


class AcceleratorSignatures:
    """`compiled` lists the functions that belong on the device."""

    def __init__(self, pipeline: Pipeline, model: Model) -> None:
        self._pipeline = pipeline
        self._model = model
        self._split = graph(self._model_tokens, *TOKENS)
        self.by_name: dict[str, Any] = {}
        self.compiled: list[Any] = []
        for length, characters in CHARACTERS.items():
            self._add(length, characters)

    def _add(self, length: int, characters: int) -> None:
        def ids(tokens: tf.Tensor, lengths: tf.Tensor) -> Tensors:
            return self._ids(tokens, lengths, length, characters)

        rows = [SENTENCES, length]
        shapes = StaticBatch(rows, [*rows, characters], rows, [SENTENCES])._asdict()
        specs = [tf.TensorSpec(shape, tf.int32, name) for name, shape in shapes.items()]
        compiled = graph(self._tags, *specs, xla=True).get_concrete_function()
        self.compiled.append(compiled)
        self.by_name |= {f"accelerator_{length}": compiled, f"ids_{length}": graph(ids, *TOKENS)}

    def _tags(
        self, word_ids: tf.Tensor, char_ids: tf.Tensor, char_lengths: tf.Tensor, lengths: tf.Tensor
    ) -> Tensors:
        batch = StaticBatch(word_ids, char_ids, char_lengths, lengths).as_batch()
        emissions = self._model.network.emissions(batch, Padded)
        tags = self._pipeline.decoder.tags(emissions, lengths)
        scores = self._pipeline.decoder.scores(emissions, lengths, tags)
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

    def _model_tokens(self, tokens: tf.Tensor, lengths: tf.Tensor) -> list[tf.Tensor]:
        """The tokens that the model reads, where each came from, and each sentence's count."""
        strings, lengths = flatten_tokens(tokens, lengths)
        sources = tf.range(tf.size(strings))
        if self._model.network.config.splits_tokens:
            marks_joins = self._model.vocabulary.marks_joins
            strings, sources, *_ = self._pipeline.tokenizer.pieces(strings, marks_joins)
        splits = ragged.splits_of(lengths)
        rows = ragged.owners(splits, sources)
        return [strings, sources - tf.gather(splits, rows), count_rows(rows, tf.size(lengths))]

    def _ids(self, tokens: tf.Tensor, lengths: tf.Tensor, length: int, characters: int) -> Tensors:
        strings, owners, counts = self._split(tokens, lengths)
        remedy = "split it" if length == MAX_SENTENCE_TOKENS else "use a longer signature"
        message = f"a sentence has over {length} tokens as the model cuts it; {remedy}"
        counts = within_limit(checked(counts, counts <= length, message), length * characters)
        with tf.control_dependencies([counts]):
            batch = self._pipeline.lookup.batch(tf.identity(strings), counts)
        message = f"a token has over {characters} characters; use ids_{MAX_SENTENCE_TOKENS}"
        size = checked(tf.size(counts), batch.words.char_lengths <= characters, message)
        owners = ragged.pad_rows(owners + 1, tf.cumsum(counts, exclusive=True), counts)
        ids = to_static(batch, size, length, characters)._asdict()
        ids["owners"] = pad_to(owners, (size, length)) - 1
        shape = [None, length, characters]
        return {name: tf.ensure_shape(x, shape[: x.shape.rank]) for name, x in ids.items()}


def _rows_within(values: tf.Tensor, highest: int) -> tf.Tensor:
    return tf.reduce_all(tf.reshape((values >= 0) & (values <= highest), [SENTENCES, -1]), 1)
