"""The pairs of concepts in some windows, and the places where their mentions meet."""

import functools
from dataclasses import dataclass

import numpy as np

from bioner_tf.model.relations.cues import CUES, cue_ids
from bioner_tf.model.relations.denials import REACH, is_denied
from bioner_tf.model.relations.mentions import Mentions

_MAY_DENY = [CUES.index("negation"), CUES.index("without")]
# How far each kind of word, and a mention, sets two mentions apart. The items of a list are less
# than `_APART` apart, and have a word between them that joins them, or none at all.
_APART = 4
_JOINING = [CUES.index(name) for name in ("and", "comma", "opening", "closing", "joiner")]
_DISTANCES = np.full(len(CUES) + 1, _APART)
_DISTANCES[_JOINING] = 0
_DISTANCES[[CUES.index(name) for name in ("none", "amount", "pathway")]] = 2
_DISTANCES[CUES.index("number")] = 1


@dataclass(frozen=True)
class Pairs:
    """Every two concepts of a window.

    A *meeting* is a mention of each in one sentence, with no further mention of either between
    them. Two concepts that share no sentence have one meeting all the same: their nearest mentions.

    Args:
        mentions: the windows.
        cues: each token's place in `CUES`. In a mention, it is its label's number after those.
        sentence: each token's sentence.
        borders: each sentence's first token, and then the number of tokens.
        lists: for each mention, the first and last token of the list that it stands in, such as
            "IL-6, TNF and IL-1". One that stands alone is its own list.
        one: each pair's concept whose label comes first, or else that is mentioned first.
        other: its other concept.
        pair: each meeting's pair, in order.
        left: its earlier mention.
        right: its later mention.
        is_denied: whether its sentence denies the relation.
    """

    mentions: Mentions
    cues: np.ndarray
    sentence: np.ndarray
    borders: np.ndarray
    lists: np.ndarray
    one: np.ndarray
    other: np.ndarray
    pair: np.ndarray
    left: np.ndarray
    right: np.ndarray
    is_denied: np.ndarray

    @functools.cached_property
    def is_listed(self) -> np.ndarray:
        """For each meeting, whether its mentions are items of one list."""
        return self.lists[self.left, 0] == self.lists[self.right, 0]

    @functools.cached_property
    def between(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the tokens between each meeting's mentions start and end, without their lists.

        So "X induced A, B and C" says the same of C as of A.
        """
        first, last, is_listed = self.mentions.first, self.mentions.last, self.is_listed
        starts = np.where(is_listed, last[self.left], self.lists[self.left, 1]) + 1
        ends = np.where(is_listed, first[self.right], self.lists[self.right, 0])
        return np.minimum(starts, ends), ends

    @property
    def gap(self) -> np.ndarray:
        """How many tokens lie `between` each meeting's mentions."""
        return self.between[1] - self.between[0]

    @property
    def sentences_apart(self) -> np.ndarray:
        """For each meeting, 0 if its mentions share a sentence, 1 for neighbours, and so on."""
        own = self.sentence[self.mentions.first]
        return own[self.right] - own[self.left]

    @property
    def is_asked(self) -> np.ndarray:
        """For each meeting, whether its sentence tells what was studied, and not what was found."""
        return self.has_cue("question") & ~self.has_cue("finding")

    def is_refuted(self) -> np.ndarray:
        """For each pair, whether a sentence denies its relation and no other states it."""
        states = ~self.is_denied & ~self.is_asked
        return (np.bincount(self.pair, self.is_denied) > 0) & (np.bincount(self.pair, states) == 0)

    def has_cue(self, name: str) -> np.ndarray:
        """For each meeting, whether its sentence has a word of the kind with this `name`."""
        has = np.zeros(len(self.borders), bool)
        has[self.sentence[self.cues == CUES.index(name)]] = True
        return has[self.sentence[self.mentions.first[self.left]]]

    def number(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The pair of each two different concepts of one window, `a` and `b`."""
        return _pair_number(self.mentions.window, a, b)


def find_pairs(mentions: Mentions) -> Pairs:
    """Pair the concepts of each window.

    Args:
        mentions: the windows.
    """
    first, last, concept = mentions.first, mentions.last, mentions.concept
    opens = mentions.tokens.opens.copy()
    opens[mentions.bounds[:, 0]] = True
    sentence = np.cumsum(opens) - 1
    borders = np.append(np.flatnonzero(opens), len(opens))
    cues = cue_ids(mentions.tokens.strings)
    owners, inside = ranges(first, last + 1)
    cues[inside] = len(CUES) + mentions.label[concept[owners]]

    a, b = ranges(np.arange(len(mentions.window)) + 1, _window_ends(mentions.window))
    is_swapped = mentions.label[a] > mentions.label[b]
    one, other = np.where(is_swapped, b, a), np.where(is_swapped, a, b)

    # A mention meets those before its own concept's next mention, if they are new since it.
    earlier, later = _same_concept(concept)
    left, right = ranges(
        np.arange(len(concept)) + 1, np.minimum(later, _window_ends(mentions.window[concept]))
    )
    is_new = earlier[right] < left
    left, right = left[is_new], right[is_new]
    pair = _pair_number(mentions.window, concept[left], concept[right])
    is_apart = sentence[first[left]] != sentence[first[right]]
    order = np.argsort((2 * pair + is_apart) * len(opens) + first[right] - first[left], stable=True)
    is_kept = ~is_apart[order] | (np.diff(pair[order], prepend=-1) > 0)
    pair, left, right = (column[order[is_kept]] for column in (pair, left, right))
    denied = _denied(mentions, cues, sentence, borders, left, right)
    lists = _lists(mentions, cues, sentence)
    return Pairs(mentions, cues, sentence, borders, lists, one, other, pair, left, right, denied)


def ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers from each of `starts` up to its one of `ends`: each one's row, and its value."""
    lengths = np.maximum(ends - starts, 0)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return rows, np.arange(len(rows)) + (starts - np.cumsum(lengths) + lengths)[rows]


def _lists(mentions: Mentions, cues: np.ndarray, sentence: np.ndarray) -> np.ndarray:
    first, last = mentions.first, mentions.last
    distances = _DISTANCES[np.minimum(cues, len(CUES))]
    gaps = np.minimum(last[:-1] + 1, first[1:]), first[1:]

    def in_gaps(values: np.ndarray) -> np.ndarray:
        so_far = np.append(0, np.cumsum(values))
        return so_far[gaps[1]] - so_far[gaps[0]]

    goes_on = (in_gaps(distances) < _APART) & ((in_gaps(distances == 0) > 0) | np.equal(*gaps))
    goes_on &= (np.diff(mentions.label[mentions.concept]) == 0) & (np.diff(sentence[first]) == 0)
    opens = np.append(True, ~goes_on)
    openers = np.flatnonzero(opens)
    return np.stack([first[openers], np.maximum.reduceat(last, openers)], 1)[np.cumsum(opens) - 1]


def _window_ends(windows: np.ndarray) -> np.ndarray:
    return np.cumsum(np.bincount(windows))[windows]


def _pair_number(windows: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Pairs are numbered by their earlier concept, and then by their later one."""
    partners = _window_ends(windows) - np.arange(len(windows)) - 1
    return (np.cumsum(partners) - partners)[np.minimum(a, b)] + abs(a - b) - 1


def _same_concept(concept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each mention, its concept's mention before it and after it, or a place out of range."""
    order = np.argsort(concept, stable=True)
    is_same = np.diff(concept[order]) == 0
    earlier, later = np.full(len(concept), -1), np.full(len(concept), len(concept))
    earlier[order[1:][is_same]] = order[:-1][is_same]
    later[order[:-1][is_same]] = order[1:][is_same]
    return earlier, later


def _denied(
    mentions: Mentions,
    cues: np.ndarray,
    sentence: np.ndarray,
    borders: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
) -> np.ndarray:
    """Only the few sentences with a negation are read word by word."""
    first, last = mentions.first, mentions.last
    is_negated = np.zeros(len(borders), bool)
    is_negated[sentence[np.isin(cues, _MAY_DENY)]] = True
    own = sentence[first[left]]
    doubtful = np.flatnonzero(is_negated[own] & (own == sentence[first[right]]))
    denied = np.zeros(len(left), bool)
    words: dict[int, list[str]] = {}
    left, right, own = left[doubtful], right[doubtful], own[doubtful]
    places = np.stack([first[left], last[left] + 1, first[right], last[right] + 1]) - borders[own]
    for meeting, row, (a, b, c, d) in zip(doubtful, own.tolist(), places.T.tolist(), strict=True):
        if row not in words:
            tokens = slice(borders[row], borders[row + 1])
            words[row] = _words(mentions.tokens.strings[tokens], cues[tokens])
        parts = slice(max(a - REACH, 0), a), slice(max(b, c - REACH), c), slice(d, d + REACH)
        denied[meeting] = is_denied(*("".join(words[row][part]) for part in parts))
    return denied


def _words(strings: np.ndarray, cues: np.ndarray) -> list[str]:
    """A sentence's tokens as `is_denied` reads them. All but a mention's first are empty."""
    inside = [False, *(cues >= len(CUES)).tolist()]
    return [
        ("" if inside[place] else "@ ") if inside[place + 1] else f"{_lower(token.decode())} "
        for place, token in enumerate(strings.tolist())
    ]


def _lower(word: str) -> str:
    return word if word == "NO" else word.lower()  # Nitric oxide denies nothing.
