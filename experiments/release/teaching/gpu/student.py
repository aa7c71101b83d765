"""The package's network, as `bioner_tf/model/` has it, learning all the teachers' odds."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.release.teaching.gpu import crf
from experiments.release.teaching.gpu.fitting import DEVICE, half_precision
from experiments.release.teaching.gpu.lessons import Lesson
from experiments.release.teaching.gpu.settings import StudentSettings
from experiments.release.teaching.gpu.text import Spellings, Stretches

# The package trains over all paths, so for fine-tuning the illegal moves must be unlikely.
_ILLEGAL_MOVE = -12.0


class Student(nn.Module):
    """Args: the `settings`, the `spellings` of its tokens, its first word `table`, its `tags`."""

    def __init__(
        self, settings: StudentSettings, spellings: Spellings, table: Tensor, tags: int
    ) -> None:
        super().__init__()
        self.settings, self.spellings = settings, spellings
        is_frozen = settings.vectors_of is not None
        self.word_table = nn.Embedding.from_pretrained(table.clone(), freeze=is_frozen)
        self.char_table = nn.Embedding(len(spellings.characters) + 1, settings.char_dim)
        nn.init.normal_(self.char_table.weight, std=0.5)
        self.chars = nn.ModuleList(
            nn.LSTM(settings.char_dim, settings.char_units, batch_first=True) for _ in range(2)
        )
        features = table.shape[1] + 2 * settings.char_units
        self.words = nn.LSTM(features, settings.word_units, batch_first=True, bidirectional=True)
        self.dense = nn.Linear(2 * settings.word_units, tags)
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def forward(self, tokens: Tensor) -> Tensor:
        """The emissions of `tokens`, `[sentences, tokens]` without padding."""
        distinct, places = tokens.unique(return_inverse=True)
        spellings, rate = self.spellings, self.settings.dropout
        word_ids = spellings.word_ids[distinct]
        if self.training:
            word_ids = spellings.forgetful_word_ids(distinct, 0.005)
        ids, lasts = spellings.char_ids[distinct], spellings.lengths[distinct, None] - 1
        backwards = ids.gather(1, (lasts - torch.arange(ids.shape[1], device=DEVICE)).clamp(min=0))
        lasts = lasts[:, :, None].expand(-1, 1, self.settings.char_units)
        with half_precision():
            spelled = [
                lstm(self.char_table(own))[0].gather(1, lasts)[:, 0]
                for lstm, own in zip(self.chars, (ids, backwards), strict=True)
            ]
            words = torch.cat([self.word_table(word_ids).to(spelled[0].dtype), *spelled], 1)
            inputs = functional.dropout(functional.embedding(places, words), rate, self.training)
            states = functional.dropout(self.words(inputs)[0], rate, self.training)
            return self.dense(states).float()

    def losses(self, lessons: Sequence[Lesson], seed: int) -> Iterator[Tensor]:
        """The cross-entropy with the teachers over all paths, for `lessons` in `seed`'s order."""
        random, settings = np.random.default_rng(seed), self.settings
        while True:
            for number in random.permutation(len(lessons)):
                tokens, tags, moves = lessons[number]
                draws = torch.rand(len(tokens), 1, device=DEVICE)
                in_capitals = self.spellings.in_capitals[tokens]
                in_lower_case = self.spellings.in_lower_case[tokens]
                tokens = in_capitals.where(draws < settings.capitals, tokens)
                emissions = self(in_lower_case.where(draws > 1 - settings.small_letters, tokens))
                # Rounded probabilities do not add up to 1, which would reward ever larger scores.
                emissions = emissions.log_softmax(2)
                expected = (emissions * tags).sum() + (self.transitions * moves).sum()
                total = crf.log_partition(emissions.clamp(min=-25), self.transitions).sum()
                yield (total - expected) / settings.batch_tokens

    def dev_f1(self, tokens: Tensor, tags: Tensor, sentences: Stretches) -> float:
        """The F1 on the `sentences`, which are stretches of these `tokens` and gold `tags`."""
        rows = sentences.rows(np.arange(len(sentences.lengths)))
        emissions = torch.zeros(*rows.places.shape, len(self.transitions), device=DEVICE)
        for length in np.unique(sentences.lengths).tolist():
            own = sentences.rows(np.flatnonzero(sentences.lengths == length))
            emissions[own.members, :length] = self(tokens[own.places])
        found = crf.best_paths(emissions, self.transitions, rows.is_live)
        return crf.f1(tags[rows.places][rows.is_live], found[rows.is_live])

    @torch.no_grad()
    def arrays(self) -> dict[str, np.ndarray]:
        """Its weights, under the names and in the layout of a model folder."""
        legal = crf.legal_moves(len(self.transitions), self.transitions.device)
        weights = {
            "word_table": self.word_table.weight.half(),
            "char_table": self.char_table.weight,
            "dense.kernel": self.dense.weight.T,
            "dense.bias": self.dense.bias,
            "transitions": self.transitions.where(legal, _ILLEGAL_MOVE),
        }
        lstms = {
            "chars": [lstm.all_weights[0] for lstm in self.chars],
            "words": self.words.all_weights,
        }
        for name, directions in lstms.items():
            for direction, own in zip(("forward", "backward"), directions, strict=True):
                kernel, recurrent_kernel, *biases = own
                weights[f"{name}.{direction}.kernel"] = kernel.T
                weights[f"{name}.{direction}.recurrent_kernel"] = recurrent_kernel.T
                weights[f"{name}.{direction}.bias"] = sum(biases)
        return {name: weight.detach().cpu().numpy() for name, weight in weights.items()}
