"""The same network in PyTorch, on packed sequences. PyTorch has no CRF."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from experiments.peers.job import Example, Job, PaddedBatch, Tokens, map_by_length, pad, unpad


def _pack(padded: torch.Tensor, lengths: torch.Tensor) -> PackedSequence:
    return pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)


def _holding(data: torch.Tensor, layout: PackedSequence) -> PackedSequence:
    return PackedSequence(data, *layout[1:])


class PackedTagger(nn.Module):
    """Ids are packed before anything is looked up, so no layer sees padding."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        model = job.model
        self.words = nn.Embedding(len(job.words) + 1, model.word_dim, sparse=True)
        if model.pretrained_words:
            self.words.load_state_dict({"weight": torch.from_numpy(job.vectors)})
        width = model.word_dim
        if model.characters:
            self.characters = nn.Embedding(len(job.characters) + 1, model.char_dim)
            self.character_lstm = nn.LSTM(model.char_dim, model.char_units, bidirectional=True)
            width += 2 * model.char_units
        self.dropout = nn.Dropout(model.dropout)
        self.word_lstm = nn.LSTM(width, model.word_units, bidirectional=True)
        self.scores = nn.Linear(2 * model.word_units, len(job.tags))

    def forward(self, batch: PaddedBatch) -> PackedSequence:
        lengths = torch.from_numpy(batch.lengths)
        words = _pack(torch.from_numpy(batch.words), lengths)
        features = self.words(words.data)
        if batch.characters is not None:
            spellings = _pack(
                _pack(torch.from_numpy(batch.characters), lengths).data,
                _pack(torch.from_numpy(batch.word_lengths), lengths).data,
            )
            embedded = _holding(self.characters(spellings.data), spellings)
            _, (states, _) = self.character_lstm(embedded)
            features = torch.cat([features, *states], dim=-1)
        hidden, _ = self.word_lstm(_holding(self.dropout(features), words))
        return _holding(self.scores(self.dropout(hidden.data)), words)


class Runner:
    version = f"PyTorch {torch.__version__}"

    def __init__(self, job: Job, intra_threads: int, inter_threads: int) -> None:
        torch.set_num_threads(intra_threads)
        torch.set_num_interop_threads(inter_threads)
        self._job = job
        self._model = PackedTagger(job)
        table, rate = self._model.words.weight, job.training.learning_rate
        others = [weight for weight in self._model.parameters() if weight is not table]
        # SparseAdam moves only the rows that a batch reads, which is less work than the paper's.
        self._optimizers = (
            torch.optim.SparseAdam([table], rate),
            torch.optim.Adam(others, rate, fused=True),
        )

    def train(self, batches: Sequence[Sequence[Example]]) -> None:
        self._model.train()
        for examples in batches:
            sentences, tags = zip(*examples, strict=True)
            batch = self._job.encode(sentences)
            gold = _pack(torch.from_numpy(pad(tags)).long(), torch.from_numpy(batch.lengths))
            self._model.zero_grad()
            nn.functional.cross_entropy(self._model(batch).data, gold.data).backward()
            for optimizer in self._optimizers:
                optimizer.step()

    def tag(self, sentences: Sequence[Tokens], slots: int) -> list[list[int]]:
        self._model.eval()
        with torch.inference_mode():
            return map_by_length(self._decode, sentences, slots)

    def _decode(self, sentences: Sequence[Tokens]) -> list[list[int]]:
        scores = self._model(self._job.encode(sentences))
        paths, _ = pad_packed_sequence(_holding(scores.data.argmax(-1), scores), batch_first=True)
        return unpad(paths.numpy(), sentences)
