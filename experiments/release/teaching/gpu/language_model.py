"""LSTMs that guess the next word and the one before, in all the text (Peters et al., NAACL 2018).

Their states are what the teachers know of biomedical language, and their word vectors are where a
student's table starts.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.release.teaching.gpu.fitting import DEVICE, half_precision
from experiments.release.teaching.gpu.settings import LanguageModelSettings
from experiments.release.teaching.gpu.text import Spellings

_CHARACTER_DIM = 24
_FILTER_WIDTH = 5
_DROPOUT = 0.1


class LanguageModel(nn.Module):
    """Args: the `settings`, and the `spellings` that its tokens are numbers of."""

    def __init__(self, settings: LanguageModelSettings, spellings: Spellings) -> None:
        super().__init__()
        self.settings, self.spellings = settings, spellings
        features, units, rows = settings.features, settings.units, len(spellings.words) + 1
        self.characters = nn.Embedding(len(spellings.characters) + 1, _CHARACTER_DIM)
        self.filters = nn.Linear(_FILTER_WIDTH * _CHARACTER_DIM, 2 * features)
        self.read, self.guessed = (
            nn.Embedding(rows, features // 2),
            nn.Embedding(rows, features // 2),
        )
        for table in (self.read, self.guessed):
            nn.init.normal_(table.weight, std=0.02)
        self.join = nn.Sequential(
            nn.Linear(2 * features + features // 2, features), nn.LayerNorm(features)
        )
        self.lstms = nn.ModuleList(
            nn.ModuleList(nn.LSTM(size, units, batch_first=True) for size in (features, units))
            for _ in range(2)
        )
        self.query = nn.ModuleList(nn.Linear(units, features // 2) for _ in range(2))
        self.width = features + 4 * units

    def embed(self, numbers: Tensor) -> Tensor:
        """A vector for each of the spellings with these `numbers`."""
        ids = functional.pad(self.spellings.char_ids[numbers], (2, 2))
        windows = self.characters(ids).unfold(1, _FILTER_WIDTH, 1).flatten(2)
        spelled = self.filters(windows).max(1).values.relu()
        words = self.spellings.word_ids[numbers]
        if self.training:
            words = self.spellings.forgetful_word_ids(numbers, 0.02)
        return self.join(torch.cat([spelled, 4 * self.read(words).to(spelled.dtype)], 1))

    def forward(self, tokens: Tensor) -> list[Tensor]:
        """For `[rows, tokens]`: the vectors, then both layers' states forward, then backward."""
        distinct, places = tokens.unique(return_inverse=True)
        layers = [functional.embedding(places, self.embed(distinct))]
        for is_backward, (lower, upper) in enumerate(self.lstms):
            inputs = layers[0].flip(1) if is_backward else layers[0]
            first = lower(functional.dropout(inputs, _DROPOUT, self.training))[0]
            second = first + upper(functional.dropout(first, _DROPOUT, self.training))[0]
            layers += [states.flip(1) if is_backward else states for states in (first, second)]
        return layers

    @torch.no_grad()
    def features(self, tokens: Tensor) -> Tensor:
        """All of `forward` for the `tokens`, side by side and at one scale."""
        with half_precision():
            layers = self(tokens)
        return torch.cat([functional.layer_norm(s, s.shape[2:]).half() for s in layers], 2)

    def losses(self, text: Tensor) -> Iterator[Tensor]:
        """The losses of random windows of the `text`. Each chooses among the words that it has."""
        rows, width = self.settings.rows, self.settings.width
        shares = self.spellings.word_counts / self.spellings.word_counts.sum()
        # A word is a candidate only if it happens to be in the batch, so rare ones count for more.
        corrections = -torch.log(-torch.expm1(-rows * width * shares) + 1e-9)
        while True:
            starts = torch.randint(len(text) - width, (rows, 1), device=DEVICE)
            tokens = text[starts + torch.arange(width, device=DEVICE)]
            words, targets = self.spellings.word_ids[tokens].unique(return_inverse=True)
            padding = -len(words) % 64  # Products of such sizes are several times quicker.
            bias = functional.pad((corrections + torch.log(shares + 1e-9))[words], (0, padding))
            bias[len(words) :] = -1e4
            with half_precision():
                _, _, forward, _, backward = self(tokens)
                keys = functional.pad(self.guessed(words), (0, 0, 0, padding))
                states = forward[:, :-1], backward[:, 1:]
                queries = torch.cat([query(s) for query, s in zip(self.query, states, strict=True)])
                logits = functional.linear(queries.flatten(0, 1), keys, bias)
            wanted = torch.cat([targets[:, 1:], targets[:, :-1]]).flatten()
            yield (
                functional.nll_loss(logits.log_softmax(1), wanted, reduction="none").float().mean()
            )

    @torch.no_grad()
    def word_table(self, width: int, text: Tensor) -> Tensor:
        """A vector of this `width` for each word, from its commonest spelling in the `text`."""
        counts = torch.bincount(text)
        order = torch.arange(len(counts), device=DEVICE)
        best = torch.zeros(len(self.guessed.weight), dtype=torch.long, device=DEVICE)
        best.scatter_reduce_(
            0, self.spellings.word_ids[order], counts * len(counts) + order, "amax"
        )
        read = torch.cat([self.embed(part) for part in (best % len(counts)).split(8_192)])
        halves = [half - half.mean(0) for half in (read, self.guessed.weight)]
        both = torch.cat([functional.normalize(half) for half in halves], 1)
        table = both @ torch.linalg.eigh(both.T @ both).eigenvectors[:, -width:].flip(1)
        table[0] = 0
        return 0.3 * table / table.std()
