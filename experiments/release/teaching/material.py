"""All the text that teachers and students learn from, as flat arrays in one file."""

import dataclasses
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = "material.npz"
# The vocabularies that `Material.matches` has four bits each for.
MATCH_BITS = 32


class Part(NamedTuple):
    """The documents of one corpus.

    Args:
        name: the corpus's.
        task: the model that its labels are for, or "" for unlabelled text.
        is_dev: it is only scored. All such parts come last, and so can be cut off.
        labels: those that it marks.
        first: the number of its first document.
        end: the number after its last one.
    """

    name: str
    task: str
    is_dev: bool
    labels: list[str]
    first: int
    end: int


@dataclasses.dataclass
class Material:
    """Tokens stand in one row, and `*_starts` cut a row into items, with its end as the last value.

    Args:
        spellings: the distinct tokens, folded as the models fold them.
        parts: the corpora.
        labels: each task's, in the order of its tags.
        tokens: each token's place in `spellings`.
        marks: whether each token has a join mark.
        tags: each token's gold IOBES tag, among those of its part's task.
        matches: for each token, a bit for each vocabulary and each role in a name of it.
        sentence_starts: in tokens.
        document_starts: in sentences.
        name_tokens: of names from the vocabularies, to swap mentions for.
        name_starts: in `name_tokens`.
        name_labels: each name's place among `pubmed`'s labels.
    """

    spellings: list[str]
    parts: list[Part]
    labels: dict[str, list[str]]
    tokens: np.ndarray
    marks: np.ndarray
    tags: np.ndarray
    matches: np.ndarray
    sentence_starts: np.ndarray
    document_starts: np.ndarray
    name_tokens: np.ndarray
    name_starts: np.ndarray
    name_labels: np.ndarray

    @property
    def training_tokens(self) -> int:
        """How many tokens come before the dev parts."""
        first = next(part.first for part in self.parts if part.is_dev)
        return int(self.sentence_starts[self.document_starts[first]])

    def parts_of(self, task: str, is_dev: bool = False) -> list[Part]:
        """A task's corpora. The first one has the borders that its model should draw."""
        return [part for part in self.parts if (part.task, part.is_dev) == (task, is_dev)]

    def sentences(self, part: Part) -> np.ndarray:
        """The numbers of the sentences of a `part`."""
        return np.arange(self.document_starts[part.first], self.document_starts[part.end])

    def save(self, folder: Path) -> None:
        fields = vars(self)
        arrays = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
        rest = {name: value for name, value in fields.items() if name not in arrays}
        np.savez(folder / FILE, rest=as_array(rest), **arrays)


def load(folder: Path) -> Material:
    """What `Material.save` wrote into `folder`."""
    with np.load(folder / FILE) as file:
        arrays = dict(file)
    rest = json.loads(arrays.pop("rest").tobytes())
    return Material(**rest | {"parts": [Part(*part) for part in rest["parts"]]}, **arrays)


def as_array(value: object) -> np.ndarray:
    """A `value` as the bytes of its JSON, which NumPy stores without pickling."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The numbers of all the ranges with these `starts` and `lengths`, in one row."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
