"""A student's batches: sentences of one length, with what the teachers expect of their tags."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from experiments.release.teaching.gpu import crf
from experiments.release.teaching.gpu.fitting import DEVICE, on_device
from experiments.release.teaching.gpu.settings import StudentSettings
from experiments.release.teaching.gpu.teacher import Reader, Teacher, together
from experiments.release.teaching.gpu.text import Spellings, Stretches, sentences_of
from experiments.release.teaching.material import Material, Part, ranges

_LONGEST_SENTENCE = 100
# Text in lower case is not cut into sentences, so some are joined to the next one.
_JOINED_SHARE = 0.06
# Emissions for a tag that is certain, and for a vocabulary's name, which may be ambiguous.
_CERTAIN, _LIKELY = 30.0, 7.0


class Lesson(NamedTuple):
    """Sentences as numbers of spellings, with `crf.expected_counts` of their tags and moves."""

    tokens: Tensor
    tags: Tensor
    moves: Tensor


class _Text(NamedTuple):
    tokens: Tensor
    emissions: Tensor
    lengths: np.ndarray


def make_lessons(
    reader: Reader,
    task: str,
    teachers: Sequence[Teacher],
    temperature: float,
    settings: StudentSettings,
    spellings: Spellings,
) -> list[Lesson]:
    """Let the teachers label all the text, and cut one epoch's batches from it.

    Args:
        reader: gives the text.
        task: its corpora count as text too.
        teachers: trained on those.
        temperature: divides their scores.
        settings: say what an epoch holds.
        spellings: the student's.
    """
    material, random = reader.material, np.random.default_rng(1)
    annotated, unlabelled = material.parts_of(task), material.parts_of("")
    tag_count = len(teachers[0].transitions)
    emissions = torch.zeros(len(reader.tokens), tag_count, dtype=torch.half, device=DEVICE)
    for rows, inputs in reader.batches([*annotated, *unlabelled]):
        scores, transitions = (each / temperature for each in together(teachers, inputs))
        emissions[rows.places[rows.is_live]] = scores[rows.is_live].half()

    def labelled(sentences: Stretches) -> _Text:
        places = on_device(ranges(*sentences))
        return _Text(reader.tokens[places], emissions[places], sentences.lengths)

    own = np.concatenate([material.sentences(part) for part in annotated])
    texts = [labelled(_joined(material, own, random)) for _ in range(settings.annotated_copies)]
    others = _densest(material, unlabelled, emissions, settings.densest)
    texts.append(labelled(_joined(material, others, random)))
    gold = _gold(reader, sentences_of(material, own), spellings, tag_count)
    texts += [gold] * settings.gold_copies
    if settings.swaps_names:
        texts.append(_swapped(reader, annotated, emissions, random))
    return list(_lessons(texts, transitions, settings.batch_tokens, random))


def _joined(material: Material, numbers: np.ndarray, random: np.random.Generator) -> Stretches:
    starts, lengths = sentences_of(material, numbers)
    goes_on = random.random(len(numbers)) < _JOINED_SHARE
    firsts = np.flatnonzero(~goes_on | (np.diff(numbers, prepend=-2) != 1))
    return Stretches(starts[firsts], np.add.reduceat(lengths, firsts))


def _densest(
    material: Material, parts: Sequence[Part], emissions: Tensor, share: float
) -> np.ndarray:
    """The sentences of that share of the parts' documents that is richest in entities."""
    documents = np.concatenate([np.arange(part.first, part.end) for part in parts])
    firsts, ends = material.document_starts[documents], material.document_starts[documents + 1]
    starts, stops = material.sentence_starts[firsts], material.sentence_starts[ends]
    inside = functional.pad((emissions.argmax(1) > 0).cumsum(0), (1, 0)).cpu().numpy()
    density = (inside[stops] - inside[starts]) / (stops - starts)
    kept = density >= np.quantile(density, 1 - share)
    return ranges(firsts[kept], (ends - firsts)[kept])


def _gold(reader: Reader, sentences: Stretches, spellings: Spellings, tag_count: int) -> _Text:
    places = ranges(*sentences)
    tokens, tags = reader.tokens[on_device(places)], reader.tags[on_device(places)]
    marked = spellings.with_mark[tokens].where(on_device(reader.material.marks[places]) > 0, tokens)
    return _Text(marked, _CERTAIN * functional.one_hot(tags, tag_count).half(), sentences.lengths)


def _swapped(
    reader: Reader, parts: Sequence[Part], emissions: Tensor, random: np.random.Generator
) -> _Text:
    """For each name, a sentence of the corpora with it in the place of a mention of its label."""
    material = reader.material
    origin, end = material.sentence_starts[
        material.document_starts[[parts[0].first, parts[-1].end]]
    ]
    firsts, lasts = (
        origin + at.cpu().numpy() for at in crf.entity_borders(reader.tags[origin:end])
    )
    labels = (material.tags[firsts] - 1) // 4
    chosen = np.zeros(len(material.name_labels), int)
    for label in np.unique(material.name_labels):
        is_own = material.name_labels == label
        chosen[is_own] = random.choice(np.flatnonzero(labels == label), is_own.sum())
    firsts, ends = firsts[chosen], lasts[chosen] + 1
    numbers = np.searchsorted(material.sentence_starts, firsts, "right") - 1
    starts, lengths = sentences_of(material, numbers)

    name_starts, name_lengths = material.name_starts[:-1], np.diff(material.name_starts)
    roles = np.ones(len(material.name_tokens), int)
    roles[name_starts] = 0
    roles[name_starts + name_lengths - 1] = np.where(name_lengths == 1, 3, 2)
    tags = on_device(1 + 4 * np.repeat(material.name_labels, name_lengths) + roles)
    name_emissions = _LIKELY * functional.one_hot(tags, emissions.shape[1]).half()
    # What comes before the mention, the name, and what comes after. The names follow the corpora.
    piece_starts = np.stack([starts, end + name_starts, ends], 1)
    piece_lengths = np.stack([firsts - starts, name_lengths, starts + lengths - ends], 1)
    places = on_device(ranges(piece_starts.ravel(), piece_lengths.ravel()))
    return _Text(
        torch.cat([reader.tokens[:end], on_device(material.name_tokens)])[places],
        torch.cat([emissions[:end], name_emissions])[places],
        piece_lengths.sum(1),
    )


def _lessons(
    texts: Sequence[_Text], transitions: Tensor, batch_tokens: int, random: np.random.Generator
) -> Iterator[Lesson]:
    tokens, emissions, lengths = zip(*texts, strict=True)
    tokens, emissions, lengths = torch.cat(tokens), torch.cat(emissions), np.concatenate(lengths)
    sentences = Stretches(np.cumsum(lengths) - lengths, lengths)
    for length in np.unique(lengths[lengths <= _LONGEST_SENTENCE]):
        members = random.permutation(np.flatnonzero(lengths == length))
        for batch in np.array_split(members, -(-len(members) * length // batch_tokens)):
            places = sentences.rows(batch).places
            yield Lesson(tokens[places], *crf.expected_counts(emissions[places], transitions))
