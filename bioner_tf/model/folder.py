"""A trained model, and the folder that holds it. docs/training.md describes the files."""

import dataclasses
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from bioner_tf.core.config import ModelConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import open_output, write_text
from bioner_tf.files.stored import (
    MANIFEST,
    NOT_A_MODEL,
    VOCABULARY,
    WEIGHTS,
    check_version,
    model_folder,
    reading,
)
from bioner_tf.model.network import Network
from bioner_tf.text.lookup import Vocabulary

FORMAT_VERSION = 3


@dataclass(frozen=True, eq=False)
class Model:
    """Everything needed to predict, and where it came from."""

    network: Network
    vocabulary: Vocabulary
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and intercept on a score's log-odds
    provenance: Mapping[str, Any] = field(default_factory=dict)


def save_model(model: Model, folder: Path) -> None:
    """The manifest is written last: a folder without one is not yet a model."""
    weights = {name: weight.numpy() for name, weight in model.network.named_weights().items()}
    with np.errstate(over="ignore"):
        halved = weights["word_table"].astype(np.float16)
    if np.array_equal(halved, weights["word_table"]):
        weights["word_table"] = halved
    write_arrays(folder / WEIGHTS, weights)
    write_text(folder / VOCABULARY, json.dumps(dataclasses.asdict(model.vocabulary)))
    manifest = {
        "format_version": FORMAT_VERSION,
        "config": dataclasses.asdict(model.network.config),
        "calibration": model.calibration,
        "provenance": model.provenance,
    }
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def load_model(folder: str | os.PathLike[str] | None = None) -> Model:
    """Open a model folder, or the bundled one. Nothing in it is unpickled or run."""
    folder = model_folder(folder)
    if not (folder / MANIFEST).is_file():
        raise BionerError(f"no {MANIFEST} here; {NOT_A_MODEL}", folder)
    with reading(folder / MANIFEST) as path:
        manifest = json.loads(path.read_bytes())
        check_version(manifest["format_version"], FORMAT_VERSION, path)
        shape = dict(manifest["config"])
        shape.pop("word_dropout", None)  # of version 2; it acted only in training
        shape.setdefault("frozen_words", shape["pretrained_words"])
        config = ModelConfig(**shape)
        slope, intercept = map(float, manifest["calibration"])
        provenance = dict(manifest["provenance"])
    with reading(folder / VOCABULARY) as path:
        names = json.loads(path.read_bytes())
        words, labels = tuple(names["words"]), tuple(names["labels"])
        lower_case = manifest["format_version"] > 1 and names["lower_case"]
        marks_joins = manifest["format_version"] > 2 and names["marks_joins"]
        vocabulary = Vocabulary(
            words, names["characters"], labels, names["joiners"], lower_case, marks_joins
        )
    with reading(folder / MANIFEST):
        network = Network(config, vocabulary)
    with reading(folder / WEIGHTS) as path:
        arrays = read_arrays(path)
        for name, weight in network.named_weights().items():
            if arrays[name].shape != weight.shape:
                raise ValueError(f"{name} does not fit {MANIFEST} and {VOCABULARY}")
            weight.assign(arrays[name].astype(np.float32))
    return Model(network, vocabulary, (slope, intercept), provenance)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with open_output(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file:
        return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
