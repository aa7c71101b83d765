"""More sentences to learn from: the corpora's own, with other names or in another case."""

import random
from collections.abc import Callable, Mapping, Sequence

from bioner_tf.core.documents import Sentence, Span

_SWAPPED = 0.6
# Most species in the corpora are words such as "patients", whose place suits no Latin name.
_SWAPPED_SPECIES = 0.25


class Augmenter:
    """Makes variations of sentences.

    Args:
        names: for each label, the tokens of the names that may take a mention's place.
        draws: the source of chance.
    """

    def __init__(
        self, names: Mapping[str, Sequence[tuple[str, ...]]], draws: random.Random
    ) -> None:
        self._names, self._draws = names, draws

    def variations(
        self, sentences: Sequence[Sentence], swapped: float, capitals: float, lower_case: float
    ) -> list[Sentence]:
        """New sentences of each kind.

        Args:
            sentences: the originals.
            swapped: the share of those with an entity that get a copy with other names.
            capitals: the share that get a copy in capitals.
            lower_case: the share that get one in lower case.
        """
        with_entities = [sentence for sentence in sentences if sentence.spans]
        return [
            *map(self._swap, self.some(with_entities, swapped)),
            *(_recased(sentence, str.upper) for sentence in self.some(sentences, capitals)),
            *(_recased(sentence, str.lower) for sentence in self.some(sentences, lower_case)),
        ]

    def some(self, sentences: Sequence[Sentence], share: float) -> list[Sentence]:
        """That `share` of the `sentences`, drawn at random."""
        return self._draws.sample(sentences, int(share * len(sentences)))

    def _swap(self, sentence: Sentence) -> Sentence:
        tokens: list[str] = []
        spans, done = [], 0
        for start, end, label in sentence.spans:
            tokens += sentence.tokens[done:start]
            name, done = sentence.tokens[start:end], end
            chance = _SWAPPED_SPECIES if label == "Species" else _SWAPPED
            if label in self._names and self._draws.random() < chance:
                name = self._draws.choice(self._names[label])
            spans.append(Span(len(tokens), len(tokens) + len(name), label))
            tokens += name
        return sentence._replace(tokens=(*tokens, *sentence.tokens[done:]), spans=tuple(spans))


def _recased(sentence: Sentence, change: Callable[[str], str]) -> Sentence:
    return sentence._replace(tokens=tuple(map(change, sentence.tokens)))
