"""All that a model has learnt of relations, and the file that holds it."""

import dataclasses
import io
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from bioner_tf.core.stage_names import RELATE, in_order
from bioner_tf.files.stored import RELATIONS, check_version, reading
from bioner_tf.model.model import Model
from bioner_tf.model.readouts import Readouts
from bioner_tf.model.relations.head import HeadConfig

FORMAT_VERSION = 1


class Calibration(NamedTuple):
    """From the head's probabilities to relations.

    Args:
        threshold: the least probability of being related at which a pair is reported.
        slope: multiplies the log-odds that it is related with its best label.
        intercept: is then added to them.
    """

    threshold: float = 0.4
    slope: float = 1.0
    intercept: float = 0.0

    def score(self, right: float) -> float:
        """The score of a relation that the head gives the probability `right`, with its label."""
        log_odds = self.slope * math.log(right / (1 - right)) + self.intercept
        return round(0.5 + 0.5 * math.tanh(log_odds / 2), 4)


@dataclass(frozen=True, eq=False)
class RelationPart:
    """The content of `relations.npz`.

    Args:
        config: the head's shape.
        readouts: make the encoder's states as narrow as the head reads them.
        weights: the head's, by name.
        allowed: `[corpora, labels, labels, kinds]`: the relations that each corpus has between
            entities of two labels, the lower number first.
        annotated: the calibration for mentions that a person marked.
        predicted: that for a model's mentions, which may themselves be wrong.
    """

    config: HeadConfig
    readouts: Readouts
    weights: Mapping[str, np.ndarray]
    allowed: np.ndarray
    annotated: Calibration = Calibration()  # noqa: RUF009 (a tuple)
    predicted: Calibration = Calibration()  # noqa: RUF009

    @classmethod
    def of(cls, content: bytes) -> Self:
        """Read the file's `content`. Nothing in it is unpickled."""
        with reading(Path(RELATIONS)) as path:
            arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False))
            record = json.loads(arrays.pop("record").item())
            check_version(record["format_version"], FORMAT_VERSION, path)
            shape = record["config"]
            return cls(
                HeadConfig(**shape | {key: tuple(shape[key]) for key in ("labels", "kinds")}),
                Readouts(*(arrays.pop(f"readouts.{name}") for name in Readouts._fields)),
                allowed=arrays.pop("allowed"),
                weights=arrays,
                annotated=Calibration(*map(float, record["annotated"])),
                predicted=Calibration(*map(float, record["predicted"])),
            )

    def added_to(self, model: Model) -> Model:
        """The `model` with this part, and with `relate` among its stages."""
        record = {
            "format_version": FORMAT_VERSION,
            "config": dataclasses.asdict(self.config),
            "annotated": self.annotated,
            "predicted": self.predicted,
        }
        arrays = {f"readouts.{name}": matrix for name, matrix in self.readouts._asdict().items()}
        arrays |= {**self.weights, "allowed": self.allowed, "record": np.array(json.dumps(record))}
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **arrays)
        parts = {**model.parts, RELATIONS: file.getvalue()}
        return dataclasses.replace(model, stages=in_order([*model.stages, RELATE]), parts=parts)


def readouts_of(model: Model) -> Readouts | None:
    """What a `model`'s relation head needs of its graph, or None if it has no such head."""
    if RELATIONS not in model.parts:
        return None
    readouts, shape = RelationPart.of(model.parts[RELATIONS]).readouts, model.network.config
    with reading(Path(RELATIONS)):
        if list(map(len, readouts)) != [shape.word_units, shape.word_units, shape.word_dim]:
            raise ValueError("it belongs to another model")
    return readouts
