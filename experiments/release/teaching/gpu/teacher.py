"""A deep tagger of whole documents, over the language model's states and the vocabularies' matches.

It learns from all of a task's corpora. It is told which corpus a document is from, since each draws
its own borders, and the loss sums over the labels that a corpus does not mark.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.release.teaching.gpu import crf
from experiments.release.teaching.gpu.fitting import DEVICE, half_precision, on_device
from experiments.release.teaching.gpu.language_model import LanguageModel
from experiments.release.teaching.gpu.settings import TeacherSettings
from experiments.release.teaching.gpu.text import Rows, chunks_of
from experiments.release.teaching.material import MATCH_BITS, Material, Part

# How often a document is drawn. Corpora that are far from abstracts, or very large, count less.
_WEIGHTS = {"linnaeus": 0.2, "bioid-cellline": 0.15, "drugprot": 0.5, "species-800": 0.6}
_SORTED_BATCHES = 20
_READ_AT_ONCE = 256


class Inputs(NamedTuple):
    """What a teacher reads, each `[rows, tokens, ...]`."""

    features: Tensor
    matches: Tensor
    word_ids: Tensor
    is_live: Tensor


class Reader:
    """Gives the inputs for any rows of the `material`, with the `language_model`'s states."""

    def __init__(self, material: Material, language_model: LanguageModel) -> None:
        self.material, self.language_model = material, language_model
        self.tokens, self.tags = on_device(material.tokens), on_device(material.tags)
        self._matches = on_device(material.matches.view(np.int32))

    def __call__(self, rows: Rows, features: Tensor | None = None) -> Inputs:
        """The inputs of the `rows`. Give their `features` if they are known."""
        tokens = self.tokens[rows.places]
        if features is None:
            # Real text follows each row, where repeated tokens would confuse the backward LSTMs.
            following = rows.places[:, :1] + torch.arange(tokens.shape[1], device=DEVICE)
            features = self.language_model.features(self.tokens[following % len(self.tokens)])
        bits = self._matches[rows.places, None] >> torch.arange(MATCH_BITS, device=DEVICE) & 1
        word_ids = self.language_model.spellings.word_ids[tokens]
        # Unknown words are told apart by their spelling.
        return Inputs(features, bits.float(), word_ids.where(word_ids > 0, -tokens), rows.is_live)

    def batches(self, parts: Sequence[Part]) -> Iterator[tuple[Rows, Inputs]]:
        """All the documents of the `parts`."""
        chunks, _ = chunks_of(self.material, parts)
        return ((rows, self(rows)) for rows in chunks.by_length(_READ_AT_ONCE))


class Teacher(nn.Module):
    """Args: the `settings`, the `width` of its features, and the counts of `corpora` and `tags`."""

    def __init__(self, settings: TeacherSettings, width: int, corpora: int, tags: int) -> None:
        super().__init__()
        self.settings, size = settings, 2 * settings.units
        self.features, self.matches = nn.Linear(width, size), nn.Linear(MATCH_BITS, size)
        self.corpora = nn.Embedding(corpora, size)
        nn.init.zeros_(self.corpora.weight)
        self.lstms = nn.ModuleList(
            nn.ModuleList(nn.LSTM(size, settings.units, batch_first=True) for _ in range(2))
            for _ in range(settings.layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(settings.layers + 1))
        self.repeats = nn.Linear(size, size)
        self.head = nn.Sequential(
            nn.Linear(size, size), nn.GELU(), nn.Dropout(0.1), nn.Linear(size, tags)
        )
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def forward(self, inputs: Inputs, corpora: Tensor | None = None) -> Tensor:
        """The emissions for `inputs`, with the borders of these `corpora`, or else of the first."""

        def dropped(values: Tensor, rate: float = self.settings.dropout) -> Tensor:
            return functional.dropout(values, rate, self.training)

        with half_precision():
            features = inputs.features.to(torch.half if DEVICE.type == "cuda" else torch.float)
            states = self.norms[0](self.features(dropped(features)))
            if self.settings.reads_matches:
                states = states + 3 * self.matches(dropped(inputs.matches, 0.15))
            for depth, (forward, backward) in enumerate(self.lstms, 1):
                if depth == len(self.lstms):
                    if self.settings.reads_document:
                        states = states + self.repeats(dropped(_mean_of_repeats(states, inputs)))
                    marks = self.corpora.weight[:1] if corpora is None else self.corpora(corpora)
                    states = states + marks[:, None]
                given = dropped(states) * inputs.is_live[:, :, None]
                read = torch.cat([forward(given)[0], backward(given.flip(1))[0].flip(1)], 2)
                states = self.norms[depth](states + 3 * read)
            return self.head(dropped(states)).float()


def _mean_of_repeats(states: Tensor, inputs: Inputs) -> Tensor:
    """At each token, the mean state of the same word in the document."""
    is_same = inputs.word_ids[:, :, None] == inputs.word_ids[:, None]
    is_same &= inputs.is_live[:, None]
    return (is_same / is_same.sum(2, keepdim=True)) @ states


class Course:
    """A `task`'s corpora, with the states from the `reader` worked out once for all teachers."""

    def __init__(self, reader: Reader, task: str) -> None:
        self._reader, self._parts = reader, reader.material.parts_of(task)
        labels = reader.material.labels[task]
        self._chunks, self._owners = chunks_of(reader.material, self._parts)
        self._stored = self._chunks.packed()
        shape = self._chunks.lengths.sum(), reader.language_model.width
        self._features = torch.empty(shape, dtype=torch.half, device=DEVICE)
        for rows, inputs in reader.batches(self._parts):
            places = self._stored.rows(rows.members.cpu().numpy()).places
            self._features[places[rows.is_live]] = inputs.features[rows.is_live]
        self.dev = list(reader.batches(reader.material.parts_of(task, is_dev=True)))
        # For each corpus, the tags that a token outside its entities may have.
        unmarked = [[name not in p.labels for name in labels for _ in "BIES"] for p in self._parts]
        self._outside = torch.tensor([[True, *row] for row in unmarked], device=DEVICE)

    def new_teacher(self, settings: TeacherSettings) -> Teacher:
        """One with these `settings` that has learnt nothing yet."""
        return Teacher(settings, self._features.shape[1], *self._outside.shape).to(DEVICE)

    def losses(self, teacher: Teacher, seed: int) -> Iterator[Tensor]:
        """The `teacher`'s losses on batches that the `seed` draws."""
        random, size = np.random.default_rng(seed), teacher.settings.documents
        weights = [
            teacher.settings.main_weight,
            *(_WEIGHTS.get(p.name, 1) for p in self._parts[1:]),
        ]
        chances = np.array(weights, float)[self._owners]
        while True:
            drawn = random.choice(len(chances), size * _SORTED_BATCHES, p=chances / chances.sum())
            drawn = drawn[np.argsort(self._chunks.lengths[drawn])]
            for members in random.permutation(drawn.reshape(-1, size)):
                rows, corpora = self._chunks.rows(members), on_device(self._owners[members])
                inputs = self._reader(rows, self._features[self._stored.rows(members).places])
                emissions = teacher(inputs, corpora)
                yield self._loss(emissions, teacher.transitions, rows, corpora) / (300 * size)

    def dev_f1(self, teachers: Sequence[Teacher]) -> float:
        """The F1 of the `teachers` together."""
        gold, found = [], []
        for rows, inputs in self.dev:
            paths = crf.best_paths(*together(teachers, inputs), rows.is_live)
            gold.append(self._reader.tags[rows.places][rows.is_live])
            found.append(paths[rows.is_live])
        return crf.f1(torch.cat(gold), torch.cat(found))

    def temperature(self, teachers: Sequence[Teacher]) -> float:
        """What to divide the `teachers`' scores by, for the dev tags to be most probable."""
        scored = [(*together(teachers, inputs), rows) for rows, inputs in self.dev]

        def loss(by: float) -> float:
            return sum(self._loss(e / by, t / by, rows, 0 * rows.members) for e, t, rows in scored)

        return min((tenths / 10 for tenths in range(8, 26)), key=loss)

    def _loss(self, emissions: Tensor, transitions: Tensor, rows: Rows, corpora: Tensor) -> Tensor:
        tags = self._reader.tags[rows.places, None]
        is_gold = tags == torch.arange(emissions.shape[2], device=DEVICE)
        allowed = torch.where(tags == 0, self._outside[corpora, None], is_gold)
        both = torch.cat([emissions, emissions + ~allowed * crf.FORBIDDEN]).double()
        every, right = crf.log_partition(both, transitions, rows.is_live.repeat(2, 1)).chunk(2)
        return (every - right).sum().float()


@torch.no_grad()
def together(teachers: Sequence[Teacher], inputs: Inputs) -> tuple[Tensor, Tensor]:
    """The mean emissions and transitions of the `teachers` for the `inputs`."""
    emissions = sum(teacher(inputs) for teacher in teachers) / len(teachers)
    return emissions, sum(teacher.transitions for teacher in teachers) / len(teachers)
