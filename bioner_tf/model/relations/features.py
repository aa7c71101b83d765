"""What the head reads of some pairs: where their words lie, and counts and positions.

A stored head depends on these features and their order: a change needs a new format of the part.
"""

from typing import Any, NamedTuple

import numpy as np

from bioner_tf.model.relations.cues import CUES
from bioner_tf.model.relations.pairs import Pairs, ranges

COMPANIONS = 2
_CONTEXT_TOKENS = 5
_BETWEEN_TOKENS = 30
_NEAR_TOKENS = 3


class Inputs(NamedTuple):
    """Flat arrays or tensors. `Pairs` says what concepts, pairs and meetings are."""

    states: Any  # [tokens, width]
    cues: Any  # [tokens]
    neighbours: Any  # [tokens, 2]: the token before and after, or itself at a sentence's border
    inside: Any  # [rows, 2]: a mention, and one of its tokens
    around: Any  # [rows, 2]: twice a mention, plus 1 for its right side, and a token on that side
    between: Any  # [rows, 2]: a meeting, and a token between its mentions
    mention_concepts: Any  # [mentions]
    concepts: Any  # [concepts, features]
    meeting_links: Any  # [meetings, 3]: its pair, and its left and right mention
    meetings: Any  # [meetings, features]
    pair_concepts: Any  # [pairs, 2]
    # [pairs, 2, COMPANIONS, 2]. For each end, and each concept that stays closest to that end: its
    # pair with this end and with the other. Each is twice the pair, plus 1 if the end is `other`.
    detours: Any
    pairs: Any  # [pairs, features]
    concept_cues: Any  # [concepts, 3 * cues]: before its mentions, after them, in their sentences
    pair_cues: Any  # [pairs, 2 * cues]: between its mentions, where `one` leads and where not


def describe(pairs: Pairs, label_count: int) -> Inputs:
    """The head's inputs.

    Args:
        pairs: those to score.
        label_count: how many labels of entities the head knows.
    """
    mentions = pairs.mentions
    first, last = pairs.lists.T
    places = np.arange(len(pairs.sentence))
    starts, ends = pairs.borders[pairs.sentence], pairs.borders[pairs.sentence + 1]
    sides = (
        np.stack([np.maximum(first - _CONTEXT_TOKENS, starts[first]), last + 1], 1).ravel(),
        np.stack([first, np.minimum(last + 1 + _CONTEXT_TOKENS, ends[last])], 1).ravel(),
    )
    gap_ends = pairs.between[1]
    gaps = np.minimum(pairs.gap, _BETWEEN_TOKENS) * (pairs.sentences_apart == 0)
    counts = _Counts(pairs, label_count)
    return Inputs(
        mentions.tokens.states,
        pairs.cues,
        _indices(np.maximum(places - 1, starts), np.minimum(places + 1, ends - 1)),
        _indices(*ranges(mentions.first, mentions.last + 1)),
        _indices(*ranges(*sides)),
        _indices(*ranges(gap_ends - gaps, gap_ends)),
        mentions.concept.astype(np.int32),
        counts.of_concepts(),
        _indices(pairs.pair, pairs.left, pairs.right),
        counts.of_meetings(),
        _indices(pairs.one, pairs.other),
        counts.detours(),
        counts.of_pairs(),
        *_cue_shares(pairs),
    )


def _cue_shares(pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """How often each kind of word stands near each concept, and between each pair."""
    mentions, cues = pairs.mentions, pairs.cues
    (first, last), concept = pairs.lists.T, mentions.concept
    bits = np.append(np.where(cues < len(CUES), 1 << cues.astype(np.int64), 0), 0)

    def present(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        rows, places = ranges(starts, ends)
        sets = np.zeros(len(starts), "<i8")
        np.bitwise_or.at(sets, rows, bits[places])
        return np.unpackbits(sets[:, None].view(np.uint8), 1, len(CUES), "little")

    own = pairs.sentence[first]
    near = _columns(
        present(np.maximum(first - _NEAR_TOKENS, pairs.borders[own]), first),
        present(last + 1, np.minimum(last + _NEAR_TOKENS, pairs.borders[own + 1])),
        present(pairs.borders[:-1], pairs.borders[1:])[own],
    )
    met = np.flatnonzero(pairs.sentences_apart == 0)
    pair, left, ends = pairs.pair[met], pairs.left[met], pairs.between[1][met]
    gaps = pairs.gap[met]
    between = present(ends - np.minimum(gaps, _BETWEEN_TOKENS), ends)
    weights = 1 / (3 + gaps)
    weights /= np.bincount(pair, weights)[pair]
    sides = 2 * pair + (concept[left] != pairs.one[pair])
    return (
        np.sqrt(_sums(near, concept, 1 / np.bincount(concept)[concept], len(mentions.window))),
        _sums(between, sides, weights, 2 * len(pairs.one)).reshape(len(pairs.one), -1),
    )


def _sums(flags: np.ndarray, groups: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """For each group and column, the weights of the rows whose flag is set. Few are."""
    width = flags.shape[1]
    rows, columns = np.divmod(np.flatnonzero(flags.astype(bool)), width)
    sums = np.zeros(size * width, np.float32)
    np.add.at(sums, groups[rows] * width + columns, weights.astype(np.float32)[rows])
    return sums.reshape(size, width)


class _Counts:
    """A set of a window's sentences or concepts is one integer, with a bit for each."""

    def __init__(self, pairs: Pairs, label_count: int) -> None:
        self.pairs, self.mentions, self.label_count = pairs, pairs.mentions, label_count
        mentions, concept = pairs.mentions, pairs.mentions.concept
        self.size = len(mentions.window)
        self.sentence = pairs.sentence[mentions.first]
        opening, closing = pairs.sentence[mentions.bounds - [0, 1]].T
        window = mentions.window[concept]
        self.from_start = self.sentence - opening[window]
        self.from_end = closing[window] - self.sentence
        self.position = self.from_start / np.maximum(self.from_start + self.from_end, 1)
        self.window_sentences = (closing - opening + 1)[mentions.window]
        self.count = np.bincount(concept)
        self.sentences = _union(concept, self.from_start, self.size)
        self.gap, self.apart = pairs.gap, pairs.sentences_apart
        self.is_met = (self.apart == 0) & ~pairs.is_denied
        self.nearest = np.flatnonzero(np.diff(pairs.pair, prepend=-1))
        self.closeness = self._by_pair(self.is_met / (1 + self.gap) ** 0.5)
        self.list = np.cumsum(np.diff(pairs.lists[:, 0], prepend=-1) > 0) - 1
        self.list_size = np.bincount(self.list)[self.list]
        self.closeness += 0.1 / (1 + self.gap[self.nearest]) ** 0.5
        # Each pair from both sides, as `Inputs.detours` numbers them.
        self.end = np.stack([pairs.one, pairs.other], 1).ravel()
        self.partner = np.stack([pairs.other, pairs.one], 1).ravel()
        self.shared = np.bitwise_count(
            _union(
                pairs.pair[self.is_met], self.from_start[pairs.left[self.is_met]], len(pairs.one)
            )
        ).astype(np.float32)
        meets = np.repeat(self.shared > 0, 2)
        own_bit = np.arange(self.size) - np.searchsorted(mentions.window, mentions.window)
        self.partners = _union(self.end[meets], own_bit[self.partner[meets]], self.size)

    def of_concepts(self) -> np.ndarray:
        mentions, count = self.mentions, self.count
        concept, window, label = mentions.concept, mentions.window, mentions.label
        kind = window * self.label_count + label
        kinds = np.bincount(kind, minlength=len(mentions.bounds) * self.label_count)
        step = mentions.first[1:] - mentions.last[:-1]
        is_listed = (np.diff(self.list) == 0) & (np.diff(concept) != 0)
        is_restated = (step <= 2) & (np.diff(concept) == 0)
        length = mentions.last - mentions.first + 1

        def share(values: np.ndarray) -> np.ndarray:
            return np.bincount(concept, values, self.size) / count

        def most(values: np.ndarray) -> np.ndarray:
            return _highest(concept, values, self.size)

        return _columns(
            np.eye(self.label_count)[label],
            np.log1p(kinds.reshape(-1, self.label_count))[window] / 2,
            np.log(kinds[kind]) / 2,
            np.log(count),
            count == 1,
            _of_highest(count, kind),
            _of_highest(count, window),
            count / np.bincount(kind, count)[kind],
            np.bitwise_count(self.sentences) / self.window_sentences,
            np.log(self.window_sentences) / 2,
            np.log1p(np.bitwise_count(self.partners).astype(np.float32)) / 2,
            *(most(self.from_start == n) for n in (0, 1)),
            *(most(self.from_end == n) for n in (0, 1)),
            most(self.position),
            most(1 - self.position),
            share(self.position),
            share(np.append(is_listed, False) | np.append(False, is_listed)),
            share(np.append(step <= 0, False) | np.append(False, step <= 0)),
            np.log(most(self.list_size)) / 2,
            most(np.append(is_restated, False)),
            np.log(most(length)) / 2,
        )

    def of_meetings(self) -> np.ndarray:
        pairs, concept = self.pairs, self.mentions.concept
        left, right = pairs.left, pairs.right
        label = np.eye(self.label_count, dtype=np.int32)[self.mentions.label[concept]]
        so_far = np.cumsum(label * (np.diff(self.list, prepend=-1) > 0)[:, None], 0)
        passed = np.maximum(so_far[right] - label[right] - so_far[left], 0)  # lists, by label
        own = self.sentence[left]
        return _columns(
            concept[left] == pairs.one[pairs.pair],
            self.apart == 0,
            self.apart == 1,
            pairs.is_denied,
            np.log1p(self.gap) / 2,
            *(self.gap <= n for n in (0, 1, 3, 8)),
            self.mentions.first[right] <= self.mentions.last[left],
            np.log1p(passed) / 2,
            self.list[right] - self.list[left] == 1,
            pairs.is_listed,
            *(np.log(self.list_size[end]) / 2 for end in (left, right)),
            np.log(np.maximum(right - left, 1)) / 2,
            (passed * label[left]).any(1),
            (passed * label[right]).any(1),
            np.log(np.bincount(self.sentence)[own]) / 2,
            self.from_start[left] == 0,
            self.from_end[left] == 0,
            self.position[left],
            pairs.has_cue("question"),
            pairs.has_cue("finding"),
        )

    def of_pairs(self) -> np.ndarray:
        pairs, shared, label = self.pairs, self.shared, self.mentions.label
        one, other, left = pairs.one, pairs.other, pairs.left
        a, b = self.sentences[one], self.sentences[other]
        own = np.bitwise_count(self.sentences)[self.end].reshape(-1, 2)
        rivals = self.end * self.label_count + label[self.partner]
        common = np.bitwise_count(self.partners[one] & self.partners[other]).astype(np.float32)
        either = np.bitwise_count(self.partners[one] | self.partners[other])

        is_stated = self.is_met & ~pairs.is_listed
        directness = self._by_pair(is_stated / (1 + self.gap) ** 0.5)

        def among_rivals(values: np.ndarray) -> np.ndarray:
            """Beside each end's other pairs with concepts of the partner's label."""
            return _of_highest(np.repeat(values, 2), rivals).reshape(-1, 2)

        return _columns(
            shared > 0,
            shared > 1,
            np.log1p(shared),
            shared[:, None] / own,
            shared / np.bitwise_count(a | b),
            np.log1p(np.bitwise_count(a & (b << 1 | b >> 1)).astype(np.float32)),
            self._by_pair(self.is_met & (self.from_start[left] == 0)) > 0,
            *(self._by_pair(self.is_met & (self.from_end[left] == n)) > 0 for n in (0, 1)),
            _highest(pairs.pair, self.is_met * self.position[left], len(one)),
            np.log1p(self.gap[self.nearest]) / 2,
            np.log1p(self.apart[self.nearest]),
            np.log1p(self.closeness),
            among_rivals(shared),
            among_rivals(self.closeness),
            np.log1p(directness),
            among_rivals(directness),
            np.log1p(self._by_pair(pairs.is_listed)),
            _of_highest(self.closeness, self.mentions.window[one]),
            np.log1p(common),
            common / np.maximum(either, 1),
            self._by_pair(pairs.is_denied) > 0,
            label[one] == label[other],
            *(np.eye(self.label_count, dtype=bool)[label[end]] for end in (one, other)),
        )

    def detours(self) -> np.ndarray:
        """A variant's closest concept is often its gene, whose diseases are then its own too."""
        pairs, end = self.pairs, self.end
        strength = np.repeat(self.closeness, 2) / self.count[self.partner] ** 0.5
        ranked = self.partner[np.lexsort((-strength, end))]
        sizes = np.bincount(end)
        ranks = np.minimum(np.arange(COMPANIONS + 1), sizes[:, None] - 1)
        closest = ranked[(np.cumsum(sizes) - sizes)[:, None] + ranks][end]
        is_passed = np.cumsum(closest == self.partner[:, None], 1)[:, :-1] > 0
        third = np.where(is_passed, closest[:, 1:], closest[:, :-1])
        is_third = third != self.partner[:, None]
        legs = []
        for start in (end[:, None], self.partner[:, None]):
            pair = np.where(is_third, pairs.number(start, third), 0)
            legs.append(np.where(is_third, 2 * pair + (pairs.other[pair] == start), len(end)))
        return np.stack(legs, -1).reshape(-1, 2, COMPANIONS, 2).astype(np.int32)

    def _by_pair(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.pairs.pair, values)


def _union(groups: np.ndarray, bits: np.ndarray, size: int) -> np.ndarray:
    sets = np.zeros(size, np.uint64)
    np.bitwise_or.at(sets, groups, np.uint64(1) << (bits % 64).astype(np.uint64))
    return sets


def _highest(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    highest = np.zeros(size)
    np.maximum.at(highest, groups, values.astype(np.float64))
    return highest


def _of_highest(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each value as a share of the highest in its group."""
    return values / np.maximum(_highest(groups, values, groups.max() + 1), 1e-9)[groups]


def _columns(*columns: np.ndarray) -> np.ndarray:
    return np.concatenate([c.reshape(len(c), -1) for c in columns], 1, dtype=np.float32)


def _indices(*columns: np.ndarray) -> np.ndarray:
    return np.stack(columns, 1, dtype=np.int32)
