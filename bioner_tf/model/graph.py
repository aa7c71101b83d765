"""The one graph from text to entities, in core ops. Tagging, training and the export all use it.

A large input is read in *blocks* of tokens, one after another, and a block in *groups* of sentences
of like length. *Pieces* are what the tokeniser cuts a caller's own tokens into.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from bioner_tf.layers.bilstm import Pair
from bioner_tf.layers.layouts import Packed, Recurrence
from bioner_tf.model.decoder import Decoder
from bioner_tf.model.encoder import States
from bioner_tf.model.loops import by_length, concat_over
from bioner_tf.model.model import Model
from bioner_tf.model.readouts import Readouts, TokenStates
from bioner_tf.model.word_cache import WordCache
from bioner_tf.text import ragged
from bioner_tf.text.joins import join_marks
from bioner_tf.text.lookup import Lookup, Spellings, Words
from bioner_tf.text.markup import without_markup
from bioner_tf.text.tokenizer import Tokenizer, Tokens, window_lengths

# A block's distinct words are encoded once; its size bounds the memory that they take.
_BLOCK_TOKENS = 98_304
# Sequences of like length run together: enough for quick products, few enough for the cache.
_GROUP_SENTENCES = 128
_GROUP_WORDS = 512

_TAGS_AND_SCORES = [tf.TensorSpec([None], tf.int32), tf.TensorSpec([None], tf.float32)]


class Route(NamedTuple):
    """Which steps a call needs. Each route is traced as a graph of its own."""

    scored: bool = True  # or else every score is 0
    is_short: bool = False  # the input needs no blocks and groups, whose loops take time
    repaired: bool = True  # or else the tags stay as decoded, well formed or not
    keeps_states: bool = False  # each token's states times the readouts come out too


_ANY_INPUT = Route()


class Found(NamedTuple):
    """Entities in order, as five flat arrays or tensors with a value for each entity.

    Args:
        rows: the number of its text or sentence.
        starts: where it starts in that row, in code points or tokens.
        ends: where it ends, exclusive.
        labels: its label's position among the model's.
        scores: its probability.
    """

    rows: Any
    starts: Any
    ends: Any
    labels: Any
    scores: Any

    def records(self) -> Iterator[tuple[int, int, int, int, float]]:
        """Each entity's five values, as Python numbers."""
        return zip(*(np.asarray(column).tolist() for column in self), strict=True)


class Reading(NamedTuple):
    """What one pass over some texts gives.

    Args:
        found: their entities.
        tokens: their tokens, with what the encoder made of each.
    """

    found: Found
    tokens: TokenStates


class Graph(tf.Module):
    """Splits, tokenises, looks up, runs the network and decodes.

    Args:
        model: the one to run.
        recurrence: the way to run its LSTMs.
        is_final: its weights will not change again, so each word need be encoded only once.
        readouts: what `read_text` multiplies the states by. Nothing else uses them.
    """

    def __init__(
        self, model: Model, recurrence: Recurrence, is_final: bool, readouts: Readouts | None = None
    ) -> None:
        super().__init__()
        self._readouts = readouts
        self._tokenizer = Tokenizer(model.vocabulary.joiners)
        self.lookup = Lookup(model.vocabulary)
        self.decoder = Decoder(model)
        self._model = model
        self._recurrence = recurrence
        self.cache = None
        if is_final and recurrence is Packed:  # The stock LSTM projects its inputs itself.
            self.cache = WordCache(4 * model.network.config.word_units)

    def find_in_text(self, texts: tf.Tensor, route: Route = _ANY_INPUT) -> Found:
        """The entities of each of `texts`, by code points. `route` says which steps are needed."""
        tokens, lengths = self.sentences(texts)
        return _in_texts(tokens, *self._entities(Spellings(tokens.strings), lengths, route))

    def read_text(self, texts: tf.Tensor, route: Route = _ANY_INPUT) -> Reading:
        """As `find_in_text`, with the same arguments, and also each token's narrow states."""
        tokens, lengths = self.sentences(texts)
        spellings = Spellings(tokens.strings)
        *entities, states = self._entities(spellings, lengths, route._replace(keeps_states=True))
        distinct, rows = spellings.distinct()
        vectors = self._model.network.encoder.vectors(self.lookup.words(distinct))
        vectors = tf.gather(tf.matmul(vectors, self._given_readouts().words), rows)
        opens = ragged.flags_at(ragged.splits_of(lengths), tf.size(rows))
        columns = tokens.rows, tokens.starts, tokens.ends, opens, tokens.strings
        states = tf.concat([states, vectors], 1)
        return Reading(_in_texts(tokens, *entities), TokenStates(*columns, states))

    def find_in_tokens(
        self, tokens: tf.Tensor, lengths: tf.Tensor, route: Route = _ANY_INPUT
    ) -> Found:
        """The entities of each sentence, by the caller's tokens.

        Where the model cuts tokens into pieces, an entity takes every token that it touches. Of
        two entities in one token, the first stays.

        Args:
            tokens: those of all the sentences, in one row.
            lengths: how many each sentence has.
            route: which steps the call needs.
        """
        if not self._model.network.config.splits_tokens:
            return self.find_in_pieces(Spellings(tokens), lengths, route)
        splits = ragged.splits_of(lengths)
        pieces, cut = self.pieces(tokens)
        sentences = ragged.owners(splits, cut.rows)
        opens = sentences != ragged.previous(sentences, -1)
        windows = window_lengths(opens, tf.cast(cut.starts == 0, tf.int32))
        first, last, labels, scores = self._entities(pieces, windows, route)
        first, last = tf.gather(cut.rows, first), tf.gather(cut.rows, last)
        kept = ragged.places_of(first > ragged.previous(last, -1))
        return _in_sentences(splits, *(tf.gather(c, kept) for c in (first, last, labels, scores)))

    def find_in_pieces(self, pieces: Spellings, lengths: tf.Tensor, route: Route) -> Found:
        """As `find_in_tokens`, for `pieces` that are already cut as the model cuts tokens."""
        entities = self._entities(pieces, _windows(lengths), route)
        return _in_sentences(ragged.splits_of(lengths), *entities)

    def tag_ids(self, pieces: Spellings, lengths: tf.Tensor, route: Route) -> tf.Tensor:
        """As `find_in_pieces`, with the same arguments, but the result is each piece's tag."""
        return self._read_in_blocks(pieces, _windows(lengths), route)[0]

    def sentences(self, texts: tf.Tensor) -> tuple[Tokens, tf.Tensor]:
        """The tokens of `texts` without their markup, and how many of them each sentence has."""
        plain = without_markup(texts)
        tokens, lengths = self._tokenizer.sentences(plain.texts)
        starts, ends = plain.original_offsets(tokens.rows, tokens.starts, tokens.ends)
        return tokens._replace(starts=starts, ends=ends), lengths

    def pieces(self, tokens: tf.Tensor) -> tuple[Spellings, Tokens]:
        """Cut a caller's `tokens` as running text is cut.

        The result is the pieces as the model reads them, and where each lies in its token.
        """
        cut = self._tokenizer.tokens(tokens)
        has_marks = self._model.vocabulary.marks_joins
        return Spellings(cut.strings, join_marks(cut) if has_marks else None), cut

    def _entities(self, tokens: Spellings, lengths: tf.Tensor, route: Route) -> list[Any]:
        """Each entity's first and last token, label and score; then any states that it keeps."""
        if route.is_short:
            projected, rows = self._project(tokens, self._embed)
            rows = ragged.pad_rows(rows, tf.cumsum(lengths, exclusive=True), lengths)
            tags, scores, *states = self._read(projected, rows, lengths, route)
        else:
            tags, scores, *states = self._read_in_blocks(tokens, lengths, route)
        iobes = self.decoder.iobes
        first = ragged.places_of(tf.gather(iobes.opens, tags))
        last = ragged.places_of(tf.gather(iobes.closes, tags))
        labels = tf.gather(iobes.label_ids, tf.gather(tags, first))
        return [first, last, labels, tf.gather(scores, first), *states]

    def _read_in_blocks(
        self, tokens: Spellings, lengths: tf.Tensor, route: Route
    ) -> list[tf.Tensor]:
        splits = ragged.splits_of(lengths)

        def block(index: tf.Tensor) -> list[tf.Tensor]:
            sentences = ragged.places_of(splits[:-1] // _BLOCK_TOKENS == index)
            _, places = ragged.ranges(tf.gather(splits, sentences), tf.gather(lengths, sentences))
            return self._read_block(tokens.take(places), tf.gather(lengths, sentences), route)

        blocks = tf.reduce_max(tf.pad(splits[:-1], [[1, 0]])) // _BLOCK_TOKENS + 1
        return concat_over(blocks, block, self._outputs(route), at_once=1)

    def _read_block(self, tokens: Spellings, lengths: tf.Tensor, route: Route) -> list[tf.Tensor]:
        projected, rows = self._project(tokens, self._embed_in_groups)
        starts = tf.cumsum(lengths, exclusive=True)

        def read(group: tf.Tensor) -> list[tf.Tensor]:
            group_lengths = tf.gather(lengths, group)
            group_rows = ragged.pad_rows(rows, tf.gather(starts, group), group_lengths)
            return self._read(projected, group_rows, group_lengths, route)

        order, columns = by_length(lengths, _GROUP_SENTENCES, read, self._outputs(route))
        _, places = ragged.ranges(tf.gather(starts, order), tf.gather(lengths, order))
        return [tf.gather(column, tf.math.invert_permutation(places)) for column in columns]

    def _project(
        self, tokens: Spellings, embed: Callable[[Words], tf.Tensor]
    ) -> tuple[Pair, tf.Tensor]:
        """The word BiLSTM's inputs, a row for each distinct word, and each token's row."""

        def compute(words: Spellings) -> Pair:
            table = embed(self.lookup.words(words))
            return self._model.network.encoder.word_encoder.project(table, self._recurrence)

        distinct, rows = tokens.distinct()
        if self.cache is None:
            return compute(distinct), rows
        return self.cache.get(distinct.keys(), lambda new: compute(distinct.take(new))), rows

    def _embed(self, words: Words) -> tf.Tensor:
        return self._model.network.encoder.embed(words, self._recurrence)

    def _embed_in_groups(self, words: Words) -> tf.Tensor:
        def embed(group: tf.Tensor) -> list[tf.Tensor]:
            word_ids, char_ids, char_lengths = (tf.gather(column, group) for column in words)
            width = tf.maximum(tf.reduce_max(char_lengths), 1)
            return [self._embed(Words(word_ids, char_ids[:, :width], char_lengths))]

        features = tf.TensorSpec([None, self._model.network.encoder.features])
        order, (table,) = by_length(words.char_lengths, _GROUP_WORDS, embed, [features])
        return tf.gather(table, tf.math.invert_permutation(order))

    def _read(
        self, projected: Pair, rows: tf.Tensor, lengths: tf.Tensor, route: Route
    ) -> list[tf.Tensor]:
        """Each token's tag and score, and its states if the route keeps them, without padding."""
        encoder, head = self._model.network.encoder, self._model.network.tag_head
        readouts = head.readouts()
        if route.keeps_states:  # One product at each step serves both heads.
            pairs = zip(readouts, self._given_readouts()[:2], strict=True)
            readouts = [tf.concat(pair, 1) for pair in pairs]
        states = encoder.read_projected(projected, rows, lengths, self._recurrence, readouts)
        kept = None
        if route.keeps_states:
            states, kept = _split(states, head.tag_count)
        emissions = head.join(states)
        decode = self.decoder.tags if route.repaired else head.decode
        tags = decode(emissions, lengths)
        scores = (
            self.decoder.scores(emissions, lengths, tags)
            if route.scored
            else tf.zeros_like(tags, tf.float32)
        )
        _, live = ragged.ranges(tf.range(tf.size(lengths)) * tf.shape(tags)[1], lengths)
        columns = [tf.reshape(tags, [-1]), tf.reshape(scores, [-1])]
        if kept is not None:
            columns.append(tf.reshape(kept, [-1, kept.shape[-1]]))
        return [tf.gather(column, live) for column in columns]

    def _outputs(self, route: Route) -> list[tf.TensorSpec]:
        """What `_read` returns."""
        if not route.keeps_states:
            return _TAGS_AND_SCORES
        forward, backward, _ = self._given_readouts()
        return [*_TAGS_AND_SCORES, tf.TensorSpec([None, forward.shape[1] + backward.shape[1]])]

    def _given_readouts(self) -> Readouts:
        if self._readouts is None:
            raise ValueError("this graph was made without readouts, so it gives no states")
        return self._readouts


def _split(states: States, width: int) -> tuple[States, tf.Tensor]:
    """Each direction's first `width` columns, and the others as `[sentences, tokens, columns]`."""
    forward, backward, layout = states.forward, states.backward, states.layout
    others = tf.concat([forward[..., width:], layout.mirror(backward[..., width:])], -1)
    return States(forward[..., :width], backward[..., :width], layout), layout.restore(others)


def _in_texts(tokens: Tokens, first: tf.Tensor, last: tf.Tensor, *others: Any) -> Found:
    """Count each entity's first and last token in code points of its text."""
    starts, ends = tf.gather(tokens.starts, first), tf.gather(tokens.ends, last)
    return Found(tf.gather(tokens.rows, first), starts, ends, *others)


def _in_sentences(splits: tf.Tensor, first: tf.Tensor, last: tf.Tensor, *others: Any) -> Found:
    """Count each entity's tokens from the start of its own sentence."""
    rows = ragged.owners(splits, first)
    origins = tf.gather(splits, rows)
    return Found(rows, first - origins, last + 1 - origins, *others)


def _windows(lengths: tf.Tensor) -> tf.Tensor:
    """The lengths of given sentences, with overlong ones cut and empty ones left out."""
    splits = ragged.splits_of(lengths)
    opens = ragged.flags_at(splits, splits[-1])
    return window_lengths(opens, tf.zeros_like(opens, tf.int32))
