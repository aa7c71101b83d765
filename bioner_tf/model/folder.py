"""The folder that holds a model. docs/training.md describes its files."""

import dataclasses
import hashlib
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bioner_tf.core.config import ModelConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.files import migrations
from bioner_tf.files.arrays import read_arrays, write_arrays
from bioner_tf.files.output import write_text
from bioner_tf.files.parts import read_parts, write_parts
from bioner_tf.files.stored import (
    MANIFEST,
    NOT_A_MODEL,
    VOCABULARY,
    WEIGHTS,
    check_version,
    file_sha256,
    model_folder,
    reading,
)
from bioner_tf.model.model import Model
from bioner_tf.model.network import Network
from bioner_tf.text.lookup import Vocabulary

FORMAT_VERSION = 5


def save_model(model: Model, folder: Path) -> None:
    """Write `model` into `folder`. The manifest comes last: without it, a folder is no model."""
    weights = {name: weight.numpy() for name, weight in model.network.named_weights().items()}
    with np.errstate(over="ignore"):
        halved = weights["word_table"].astype(np.float16)
    if np.array_equal(halved, weights["word_table"]):
        weights["word_table"] = halved
    names = dataclasses.asdict(model.vocabulary)
    later_stages = write_parts(model.stages, model.parts, folder)
    write_arrays(folder / WEIGHTS, weights)
    write_text(folder / VOCABULARY, json.dumps(names))
    manifest = {
        "format_version": FORMAT_VERSION,
        "config": dataclasses.asdict(model.network.config),
        "calibration": model.calibration,
        "checksums": {
            "vocabulary": _names_checksum(names),
            "weights": file_sha256(folder / WEIGHTS),
        },
        **later_stages,
        "provenance": model.provenance,
    }
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def load_model(model: str | os.PathLike[str] | None = None) -> Model:
    """Open a model. Nothing in its folder is unpickled or run.

    Args:
        model: a folder, or a bundled model's name. None is the default model.
    """
    folder = model_folder(model)
    manifest = read_manifest(folder)
    with reading(folder / MANIFEST):
        config = ModelConfig(**manifest["config"])
        slope, intercept = map(float, manifest["calibration"])
        if not math.isfinite(slope + intercept):
            raise ValueError("the calibration is not two finite numbers")
        provenance, checksums = dict(manifest["provenance"]), dict(manifest["checksums"])
    stages, parts = read_parts(manifest, folder / MANIFEST)
    with reading(folder / VOCABULARY) as path:
        names = migrations.vocabulary(json.loads(path.read_bytes()))
        _check(_names_checksum(names), checksums.get("vocabulary"))
        names |= {key: tuple(names[key]) for key in ("words", "labels")}
        vocabulary = Vocabulary(**names)
    with reading(folder / MANIFEST):
        network = Network(config, vocabulary)
    with reading(folder / WEIGHTS) as path:
        _check(file_sha256(path), checksums.get("weights"))
        arrays = read_arrays(path)
        for name, weight in network.named_weights().items():
            if arrays[name].shape != weight.shape:
                raise ValueError(f"{name} does not fit {MANIFEST} and {VOCABULARY}")
            weight.assign(arrays[name].astype(np.float32))
    return Model(network, vocabulary, (slope, intercept), provenance, stages, parts)


def read_manifest(folder: Path) -> dict[str, Any]:
    """A model folder's `model.json`, in today's format."""
    if not (folder / MANIFEST).is_file():
        raise BionerError(f"no {MANIFEST} here; {NOT_A_MODEL}", folder)
    with reading(folder / MANIFEST) as path:
        manifest = json.loads(stored := path.read_bytes())
        check_version(manifest["format_version"], FORMAT_VERSION, path)
        return migrations.model_manifest(manifest, stored)


def _names_checksum(names: Mapping[str, Any]) -> str:
    """Of the content, so that other line endings or indentation do no harm."""
    return hashlib.sha256(json.dumps(names, sort_keys=True).encode()).hexdigest()


def _check(checksum: str, expected: str | None) -> None:
    if expected not in (None, checksum):
        raise ValueError(f"it was changed, or belongs to another model than {MANIFEST}")
