"""The work that a job hands out: a task for each input, and groups of tasks."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bioner_tf.bulk.inputs import Input
from bioner_tf.bulk.model import StoredModel
from bioner_tf.bulk.receipts import OutputFiles, Receipt
from bioner_tf.data.formats import ReadOptions

# Small files are tagged together, up to these limits, so that they fill the network's batches.
GROUP_BYTES = 4_000_000
GROUP_FILES = 2_000


@dataclass(frozen=True)
class Settings:
    """All that decides an output, beside its input.

    Args:
        model: the model to tag with, its stages and its lexicon.
        reading: the inputs' format, encoding and columns.
        min_score: the lowest score of a prediction that is kept.
        labels: the types of entity that are kept, as `chosen_labels` gives them.
    """

    model: StoredModel
    reading: ReadOptions
    min_score: float
    labels: tuple[str, ...] | None = None

    @functools.cached_property
    def as_json(self) -> dict[str, Any]:
        """The settings as a receipt holds them."""
        return {
            "model_sha256": self.model.sha256,
            "skip": list(self.model.skipped),
            "lexicon": self.model.plan.lexicon_version,
            **dataclasses.asdict(self.reading),
            "min_score": self.min_score,
            "labels": self.labels and list(self.labels),
        }


@dataclass(frozen=True)
class Task:
    """One input to tag.

    Args:
        input: the file to read.
        files: the files to write.
        settings: how to read and tag it.
        left_out: the sorted keys of its PubMed citations that other files revise or delete.
    """

    input: Input
    files: OutputFiles
    settings: Settings
    left_out: Sequence[int] = ()

    def valid_receipt(self) -> Receipt | None:
        """The receipt, if it is for this input and these settings, and its files are there."""
        receipt = self.files.read_receipt()
        if not receipt or receipt.input != self.input or receipt.settings != self.settings.as_json:
            return None
        return receipt if self.files.agree_with(receipt) else None

    def final_receipt(self) -> Receipt | None:
        """The valid receipt, if the output also leaves out just the citations that it should."""
        receipt = self.valid_receipt()
        return receipt if receipt and list(receipt.left_out) == list(self.left_out) else None

    def is_finished(self) -> bool:
        """Whether the output is there and up to date. An input that could not be read has none."""
        receipt = self.final_receipt()
        return receipt is not None and receipt.output_bytes is not None


type Group = list[Task]
type Work = Callable[[Group], None]


def in_groups(tasks: Iterable[Task]) -> list[Group]:
    """Gather small files into groups. A large file is a group of its own.

    Args:
        tasks: the work to do. All have the same settings.
    """
    groups: list[Group] = []
    size = 0
    for task in tasks:
        size += task.input.size
        if not groups or size > GROUP_BYTES or len(groups[-1]) == GROUP_FILES:
            groups.append([])
            size = task.input.size
        groups[-1].append(task)
    return groups
