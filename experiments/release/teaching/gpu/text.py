"""The material on the device: its words as ids, and its stretches as padded batches."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from experiments.release.teaching.gpu.fitting import DEVICE, on_device
from experiments.release.teaching.material import Material, Part

_MARK = "\x1f"  # as in bioner_tf/text/joins.py
_LONGEST_WORD = 24
_LONGEST_CHUNK = 512
_COMMON_CHARACTER = 50


def commonest(material: Material, count: int) -> tuple[list[str], str]:
    """The `count` commonest words of the training text in lower case, and its usual characters."""
    words: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    counts = np.bincount(material.tokens[: material.training_tokens]).tolist()
    for spelling, times in zip(material.spellings, counts, strict=False):
        words[spelling.lower()] += times
        for character in spelling:
            characters[character] += times
    usual = (character for character, times in characters.items() if times >= _COMMON_CHARACTER)
    return [word for word, times in words.most_common(count) if times], "".join(sorted(usual))


class Spellings:
    """The word id and the character ids of each spelling, and of its other forms.

    Args:
        material: gives the spellings, whose numbers stay.
        words: those with an id, from 1, in lower case.
        characters: likewise.
    """

    def __init__(self, material: Material, words: Sequence[str], characters: str) -> None:
        self.words, self.characters = words, characters
        # Two spellings may fold alike, so the other forms get numbers after all of them.
        own = material.spellings
        others: dict[str, int] = defaultdict(itertools.count(len(own)).__next__)
        self.in_capitals = on_device([others[spelling.upper()] for spelling in own])
        self.in_lower_case = on_device([others[spelling.lower()] for spelling in own])
        self.with_mark = torch.arange(len(own), device=DEVICE)
        marked = np.unique(material.tokens[material.marks]).tolist()
        self.with_mark[marked] = on_device([others[_MARK + own[number]] for number in marked])
        every = [*own, *others]
        self.in_capitals, self.in_lower_case = (
            torch.cat([forms, torch.arange(len(own), len(every), device=DEVICE)])
            for forms in (self.in_capitals, self.in_lower_case)
        )

        ids = {word: number for number, word in enumerate(words, 1)}
        self.word_ids = on_device([ids.get(s.removeprefix(_MARK).lower(), 0) for s in every])
        points = np.array(every, f"U{_LONGEST_WORD}").view(np.int32).reshape(len(every), -1)
        char_ids = torch.zeros(0x110000, dtype=torch.long, device=DEVICE)
        char_ids[list(map(ord, characters))] = torch.arange(1, len(characters) + 1, device=DEVICE)
        self.char_ids = char_ids[on_device(points)]
        self.lengths = on_device(np.count_nonzero(points, axis=1))
        seen = self.word_ids[on_device(material.tokens[: material.training_tokens])]
        self.word_counts = torch.bincount(seen, minlength=len(words) + 1)

    def forgetful_word_ids(self, numbers: Tensor, rate: float) -> Tensor:
        """The word ids of the spellings `numbers`, of which some are 0, as an unknown word's is.

        Rare words are forgotten most, and any word at this `rate`, so that spelling is learnt too.
        """
        ids = self.word_ids[numbers]
        chances = rate + 3 / (self.word_counts[ids] + 4)
        return torch.where(torch.rand_like(chances) < chances, 0, ids)


class Rows(NamedTuple):
    """A padded batch: which stretches it has, each token's place, and which are no padding."""

    members: Tensor
    places: Tensor
    is_live: Tensor


class Stretches(NamedTuple):
    """Runs of tokens, by where they start and how long they are."""

    starts: np.ndarray
    lengths: np.ndarray

    def rows(self, members: np.ndarray) -> Rows:
        """The stretches with the numbers `members`. The padding repeats each one's last token."""
        starts, lengths = (on_device(column[members])[:, None] for column in self)
        offsets = torch.arange(self.lengths[members].max(), device=DEVICE)
        return Rows(on_device(members), starts + offsets.minimum(lengths - 1), offsets < lengths)

    def by_length(self, size: int) -> Iterator[Rows]:
        """All of them, in batches of `size` stretches of like length."""
        order = np.argsort(self.lengths, kind="stable")
        return (self.rows(order[start : start + size]) for start in range(0, len(order), size))

    def packed(self) -> "Stretches":
        """The same lengths, end to end from 0."""
        return Stretches(np.cumsum(self.lengths) - self.lengths, self.lengths)


def sentences_of(material: Material, numbers: np.ndarray) -> Stretches:
    """The sentences with these `numbers`."""
    starts = material.sentence_starts
    return Stretches(starts[numbers], starts[numbers + 1] - starts[numbers])


def chunks_of(material: Material, parts: Sequence[Part]) -> tuple[Stretches, np.ndarray]:
    """The documents of the `parts`, with long ones cut between sentences, and each one's part."""
    starts, ends, owners = [], [], []
    for number, part in enumerate(parts):
        for first, end in itertools.pairwise(material.document_starts[part.first : part.end + 1]):
            borders = material.sentence_starts[first : end + 1]
            if (count := -(-(borders[-1] - borders[0]) // _LONGEST_CHUNK)) > 1:
                even = np.linspace(borders[0], borders[-1], count + 1)
                cuts = np.unique(borders[np.searchsorted(borders, even)]).tolist()
            else:
                cuts = [borders[0], borders[-1]]
            starts += cuts[:-1]
            ends += cuts[1:]
            owners += [number] * (len(cuts) - 1)
    return Stretches(np.array(starts), np.subtract(ends, starts)), np.array(owners)
