"""Call a model's graph from Python: strings in, entities out."""

import itertools
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tensorflow as tf

from bioner_tf.core.documents import Sentence, Span
from bioner_tf.layers.layouts import Recurrence, choose_recurrence
from bioner_tf.model.graph import Found, Graph, Reading, Route
from bioner_tf.model.model import Model
from bioner_tf.model.readouts import Readouts
from bioner_tf.text.batching import encode_texts
from bioner_tf.text.lookup import flatten

_SHORT_CHARACTERS = 2_000


class Pipeline:
    """Traces each route through the graph once, when it is first needed. Threads may share it.

    Args:
        model: the one to run.
        recurrence: the way to run its LSTMs. By default, the quickest for this machine.
        is_final: its weights will not change again, so each word need be encoded only once.
        readouts: what `read_text` multiplies the states by.
    """

    def __init__(
        self,
        model: Model,
        recurrence: Recurrence | None = None,
        is_final: bool = False,
        readouts: Readouts | None = None,
    ) -> None:
        self._graph = Graph(model, recurrence or choose_recurrence(), is_final, readouts)
        self._vocabulary = model.vocabulary
        self._traced: dict[object, Callable[..., Any]] = {}
        self._tracing = threading.Lock()
        self._is_first_call = True

    def tag_text(self, texts: Sequence[str]) -> Found:
        """The entities of each of `texts`, by code points."""
        route = Route(is_short=_is_short(texts))
        return self._run(self._graph.find_in_text, route, encode_texts(texts))

    def read_text(self, texts: Sequence[str]) -> Reading:
        """The entities of each of `texts`, and the narrow states of their tokens."""
        route = Route(is_short=_is_short(texts))
        return self._run(self._graph.read_text, route, encode_texts(texts))

    def tag_tokens(self, sentences: Sequence[Sequence[str]], scored: bool = True) -> Found:
        """The entities of each of `sentences`, by its tokens. Without `scored`, scores are 0."""
        route = Route(scored, _is_short(itertools.chain.from_iterable(sentences)))
        tokens = encode_texts(itertools.chain.from_iterable(sentences))
        lengths = tf.constant([len(sentence) for sentence in sentences], tf.int32)
        return self._run(self._graph.find_in_tokens, route, tokens, lengths)

    def predict(self, sentences: Sequence[Sequence[str]]) -> list[list[Span]]:
        """The spans of each of the tokenised `sentences`, without working out probabilities."""
        spans: list[list[Span]] = [[] for _ in sentences]
        for row, start, end, label, _ in self.tag_tokens(sentences, scored=False).records():
            spans[row].append(Span(start, end, self._vocabulary.labels[label]))
        return spans

    def tag_sentences(self, sentences: Sequence[Sentence]) -> Found:
        """The entities of sentences that are already cut as the model cuts them."""
        return self._run(self._graph.find_in_pieces, Route(), *flatten(sentences))

    def predict_tags(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        """The tags of `sentences` that are cut as the model cuts them, well formed or not."""
        route = Route(scored=False, repaired=False)
        ids = self._run(self._graph.tag_ids, route, *flatten(sentences)).numpy().tolist()
        tags = map(self._vocabulary.tags.__getitem__, ids)
        return [list(itertools.islice(tags, len(sentence.tokens))) for sentence in sentences]

    def _run[T](self, function: Callable[..., T], route: Route, *inputs: Any) -> T:
        # Op by op is quicker than building the graph, for a command that tags one short text.
        is_one_off, self._is_first_call = self._is_first_call and route.is_short, False
        if is_one_off:
            return function(*inputs, route)
        with self._tracing:
            if (function, route) not in self._traced:
                self._traced[function, route] = _trace(function, route, inputs)
        return self._traced[function, route](*inputs)


def _trace(function: Callable[..., Any], route: Route, inputs: Any) -> Callable[..., Any]:
    """A concrete function skips `tf.function`'s dispatch, which is a tenth of a short call."""
    specs = tf.nest.map_structure(lambda column: tf.TensorSpec([None], column.dtype), inputs)
    traced = tf.function(lambda *inputs: function(*inputs, route), autograph=False)
    return traced.get_concrete_function(*specs)


def _is_short(texts: Iterable[str]) -> bool:
    sizes = itertools.accumulate(len(text) + 1 for text in texts)
    return all(size <= _SHORT_CHARACTERS for size in sizes)
