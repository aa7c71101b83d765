"""The one graph from text to entities. Training, `Tagger` and the export all call it."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.core.documents import Span
from bioner_tf.layers.bilstm import Pair
from bioner_tf.layers.layouts import Kernel, Packed, choose_kernel
from bioner_tf.model.decoder import Decoder
from bioner_tf.model.folder import Model
from bioner_tf.model.word_cache import WordCache
from bioner_tf.text import ragged
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.lookup import Lookup, Words, heads
from bioner_tf.text.tokenizer import Tokenizer, window_lengths

# A block's distinct words are encoded once; its size bounds the memory that they take.
_BLOCK_TOKENS = 98_304
# Sequences of like length run together: enough for quick products, few enough for the cache.
_GROUP_SENTENCES = 128
_GROUP_WORDS = 512
_SHORT_CHARACTERS = 2_000

_TAGS_AND_SCORES = [tf.TensorSpec([None], tf.int32), tf.TensorSpec([None], tf.float32)]


class Route(NamedTuple):
    """What a graph may leave out."""

    scored: bool = True  # or else every score is 0
    is_short: bool = False  # the input needs no blocks and groups, whose loops take time
    repaired: bool = True  # or else the tags stay as decoded, well formed or not


_ANY_INPUT = Route()


class Found(NamedTuple):
    """Entities in order, a value each. Positions count within their row: a text or a sentence."""

    rows: Any
    starts: Any
    ends: Any
    labels: Any
    scores: Any

    def records(self) -> Iterator[tuple[int, int, int, int, float]]:
        return zip(*(np.asarray(column).tolist() for column in self), strict=True)


class Pipeline(tf.Module):
    """Splits, tokenises, looks up, packs, runs the network and decodes, in core ops.

    With `is_final`, the model's weights must not change again: words are then encoded only once.
    With `is_cut`, given tokens are those of a training corpus, and so already the model's own.
    """

    def __init__(
        self,
        model: Model,
        kernel: Kernel | None = None,
        is_final: bool = False,
        is_cut: bool = False,
    ) -> None:
        super().__init__()
        self.tokenizer = Tokenizer(model.vocabulary.joiners)
        self.lookup = Lookup(model.vocabulary)
        self.decoder = Decoder(model)
        self._model = model
        self._splits_tokens = model.network.config.splits_tokens and not is_cut
        self._kernel = kernel or choose_kernel()
        self.cache = None
        if is_final and self._kernel is Packed:  # The stock LSTM projects its inputs itself.
            self.cache = WordCache(4 * model.network.config.word_units)
        self._graph = functools.cache(self._trace)
        self._tracing = threading.Lock()
        self._is_first_call = True

    def tag_text(self, texts: Sequence[str]) -> Found:
        route = Route(is_short=_is_short(texts))
        return self._run(self.find_in_text, route, encode_texts(texts))

    def tag_tokens(self, sentences: Sequence[Sequence[str]], scored: bool = True) -> Found:
        route = Route(scored, _is_short(itertools.chain.from_iterable(sentences)))
        return self._run(self.find_in_tokens, route, *flatten(sentences))

    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[Span]]:
        """The spans of each tokenised sentence, without the work of their probabilities."""
        found = self.tag_tokens(sentences, scored=False)
        spans: list[list[Span]] = [[] for _ in sentences]
        labels = self._model.vocabulary.labels
        for row, start, end, label, _ in found.records():
            spans[row].append(Span(start, end, labels[label]))
        return spans

    def predict_tags(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        """The tags of sentences that are in the model's own tokens, well formed or not."""
        route = Route(scored=False, repaired=False)
        ids = self._run(self._tag_ids, route, *flatten(sentences)).numpy().tolist()
        tags = map(self._model.vocabulary.tags.__getitem__, ids)
        return [list(itertools.islice(tags, len(sentence))) for sentence in sentences]

    def _tag_ids(self, tokens: tf.Tensor, lengths: tf.Tensor, route: Route) -> tf.Tensor:
        return self._read_in_blocks(tokens, _windows(lengths), route)[0]

    def _run[T](self, find: Callable[..., T], route: Route, *inputs: tf.Tensor) -> T:
        # Op by op is quicker than building the graph, for a command that tags one short text.
        is_one_off, self._is_first_call = self._is_first_call and route.is_short, False
        if is_one_off:
            return find(*inputs, route)
        with self._tracing:
            graph = self._graph(find, route, *(column.dtype for column in inputs))
        return graph(*inputs)

    @staticmethod
    def _trace(find: Callable[..., Any], route: Route, *dtypes: tf.DType) -> Callable[..., Any]:
        """A concrete function skips `tf.function`'s dispatch, which is a tenth of a short call."""
        traced = tf.function(lambda *inputs: find(*inputs, route), autograph=False)
        return traced.get_concrete_function(*(tf.TensorSpec([None], dtype) for dtype in dtypes))

    def find_in_text(self, texts: tf.Tensor, route: Route = _ANY_INPUT) -> Found:
        """The entities of each text, by code points."""
        tokens, lengths = self.tokenizer.sentences(texts)
        first, last, labels, scores = self._entities(tokens.strings, lengths, route)
        starts, ends = tf.gather(tokens.starts, first), tf.gather(tokens.ends, last)
        return Found(tf.gather(tokens.rows, first), starts, ends, labels, scores)

    def find_in_tokens(
        self, tokens: tf.Tensor, lengths: tf.Tensor, route: Route = _ANY_INPUT
    ) -> Found:
        """The entities of each sentence, by the caller's tokens, which stand in one row."""
        splits = ragged.splits_of(lengths)
        if self._splits_tokens:
            first, last, labels, scores = self._entities_by_pieces(tokens, splits, route)
        else:
            first, last, labels, scores = self._entities(tokens, _windows(lengths), route)
        rows = ragged.owners(splits, first)
        origins = tf.gather(splits, rows)
        return Found(rows, first - origins, last + 1 - origins, labels, scores)

    def _entities_by_pieces(self, tokens: tf.Tensor, splits: tf.Tensor, route: Route) -> list[Any]:
        """An entity takes every token that it touches; of two in one token, the first stays."""
        pieces = self.tokenizer.pieces(tokens, self._model.vocabulary.marks_joins)
        sentences = ragged.owners(splits, pieces.rows)
        opens = sentences != tf.concat([[-1], sentences], 0)[:-1]
        windows = window_lengths(opens, tf.cast(pieces.starts == 0, tf.int32))
        first, last, labels, scores = self._entities(pieces.strings, windows, route)
        first, last = tf.gather(pieces.rows, first), tf.gather(pieces.rows, last)
        kept = ragged.places_of(first > tf.concat([[-1], last], 0)[:-1])
        return [tf.gather(column, kept) for column in (first, last, labels, scores)]

    def _entities(self, tokens: tf.Tensor, lengths: tf.Tensor, route: Route) -> list[Any]:
        """Each entity's first and last token, label and score."""
        if route.is_short:
            projected, rows = self._project(tokens, self._embed)
            rows = ragged.pad_rows(rows, tf.cumsum(lengths, exclusive=True), lengths)
            emissions = self._model.network.read(projected, rows, lengths, self._kernel)
            tags, scores = self._decode(emissions, lengths, route)
        else:
            tags, scores = self._read_in_blocks(tokens, lengths, route)
        first = ragged.places_of(tf.gather(self.decoder.opens, tags))
        last = ragged.places_of(tf.gather(self.decoder.closes, tags))
        labels = tf.gather(self.decoder.label_ids, tf.gather(tags, first))
        return [first, last, labels, tf.gather(scores, first)]

    def _read_in_blocks(
        self, tokens: tf.Tensor, lengths: tf.Tensor, route: Route
    ) -> list[tf.Tensor]:
        splits = ragged.splits_of(lengths)

        def block(index: tf.Tensor) -> list[tf.Tensor]:
            sentences = ragged.places_of(splits[:-1] // _BLOCK_TOKENS == index)
            _, places = ragged.ranges(tf.gather(splits, sentences), tf.gather(lengths, sentences))
            return self._read_block(tf.gather(tokens, places), tf.gather(lengths, sentences), route)

        blocks = tf.reduce_max(tf.pad(splits[:-1], [[1, 0]])) // _BLOCK_TOKENS + 1
        return _concat_over(blocks, block, _TAGS_AND_SCORES, at_once=1)

    def _read_block(self, tokens: tf.Tensor, lengths: tf.Tensor, route: Route) -> list[tf.Tensor]:
        network, kernel = self._model.network, self._kernel
        projected, rows = self._project(tokens, self._embed_in_groups)
        starts = tf.cumsum(lengths, exclusive=True)

        def read(group: tf.Tensor) -> list[tf.Tensor]:
            group_lengths = tf.gather(lengths, group)
            group_rows = ragged.pad_rows(rows, tf.gather(starts, group), group_lengths)
            emissions = network.read(projected, group_rows, group_lengths, kernel)
            return self._decode(emissions, group_lengths, route)

        order, columns = _by_length(lengths, _GROUP_SENTENCES, read, _TAGS_AND_SCORES)
        _, places = ragged.ranges(tf.gather(starts, order), tf.gather(lengths, order))
        return [tf.gather(column, tf.math.invert_permutation(places)) for column in columns]

    def _project(
        self, tokens: tf.Tensor, embed: Callable[[Words], tf.Tensor]
    ) -> tuple[Pair, tf.Tensor]:
        """The word BiLSTM's inputs, a row for each distinct word, and each token's row."""

        def compute(words: tf.Tensor) -> Pair:
            table = embed(self.lookup.words(words))
            return self._model.network.word_encoder.project(table, self._kernel)

        distinct, rows = tf.unique(tokens)
        if self.cache is None:
            return compute(distinct), rows
        return self.cache.get(heads(distinct), compute), rows

    def _embed(self, words: Words) -> tf.Tensor:
        return self._model.network.embed(words, self._kernel)

    def _embed_in_groups(self, words: Words) -> tf.Tensor:
        def embed(group: tf.Tensor) -> list[tf.Tensor]:
            word_ids, char_ids, char_lengths = (tf.gather(column, group) for column in words)
            width = tf.maximum(tf.reduce_max(char_lengths), 1)
            return [self._embed(Words(word_ids, char_ids[:, :width], char_lengths))]

        features = tf.TensorSpec([None, self._model.network.features])
        order, (table,) = _by_length(words.char_lengths, _GROUP_WORDS, embed, [features])
        return tf.gather(table, tf.math.invert_permutation(order))

    def _decode(self, emissions: tf.Tensor, lengths: tf.Tensor, route: Route) -> list[tf.Tensor]:
        """Each token's tag and score, without the padding."""
        decode = self.decoder.tags if route.repaired else self._model.network.decode
        tags = decode(emissions, lengths)
        scores = (
            self.decoder.scores(emissions, lengths, tags)
            if route.scored
            else tf.zeros_like(tags, tf.float32)
        )
        _, live = ragged.ranges(tf.range(tf.size(lengths)) * tf.shape(tags)[1], lengths)
        return [tf.gather(tf.reshape(column, [-1]), live) for column in (tags, scores)]


def _windows(lengths: tf.Tensor) -> tf.Tensor:
    """The lengths of given sentences, with overlong ones cut and empty ones left out."""
    splits = ragged.splits_of(lengths)
    opens = ragged.flags_at(splits, splits[-1])
    return window_lengths(opens, tf.zeros_like(opens, tf.int32))


def _is_short(texts: Iterable[str]) -> bool:
    sizes = itertools.accumulate(len(text) + 1 for text in texts)
    return all(size <= _SHORT_CHARACTERS for size in sizes)


def flatten(sentences: Sequence[Sequence[str]]) -> tuple[tf.Tensor, tf.Tensor]:
    """The arguments of `find_in_tokens`."""
    tokens = encode_texts(itertools.chain.from_iterable(sentences))
    return tokens, tf.constant([len(sentence) for sentence in sentences], tf.int32)


def _by_length(
    lengths: tf.Tensor,
    size: int,
    function: Callable[[tf.Tensor], list[tf.Tensor]],
    outputs: list[tf.TensorSpec],
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """Call `function` on groups of indices, longest first: their order, and the joined results."""
    order = tf.math.top_k(lengths, tf.size(lengths)).indices
    groups = tf.maximum((tf.size(lengths) + size - 1) // size, 1)
    return order, _concat_over(
        groups, lambda index: function(order[index * size : (index + 1) * size]), outputs, at_once=2
    )


def _concat_over(
    count: tf.Tensor,
    function: Callable[[tf.Tensor], list[tf.Tensor]],
    outputs: list[tf.TensorSpec],
    at_once: int,
) -> list[tf.Tensor]:
    def step(index: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple[Any, ...]:
        values = function(index)
        return index + 1, [a.write(index, v) for a, v in zip(arrays, values, strict=True)]

    empty = [
        tf.TensorArray(spec.dtype, count, element_shape=spec.shape, infer_shape=False)
        for spec in outputs
    ]
    _, arrays = tf.while_loop(
        lambda index, _: index < count, step, (0, empty), parallel_iterations=at_once
    )
    return [array.concat() for array in arrays]
