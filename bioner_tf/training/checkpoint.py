"""Store a run after each epoch and resume it, and keep other runs out of its folder."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.files import migrations
from bioner_tf.files.arrays import read_arrays, write_arrays
from bioner_tf.files.output import locked_folder
from bioner_tf.files.stored import (
    MANIFEST,
    MODEL_FILES,
    RELATIONS,
    check_version,
    reading,
)
from bioner_tf.lexicon.learnt import PART as LEARNT_NAMES
from bioner_tf.model.folder import read_manifest

FORMAT_VERSION = 2
CHECKPOINT = "checkpoint.npz"
_REMEDY = "name a new folder to train from the start"
_OWN_FILES = (CHECKPOINT, *MODEL_FILES, RELATIONS, LEARNT_NAMES)
_SETTINGS: dict[str, ModelConfig | TrainConfig] = {"model": ModelConfig(), "train": TrainConfig()}


@dataclass
class Progress:
    """What a run has done, beside its variables.

    Args:
        history: the figures of each finished epoch.
        best_weights: those of the best epoch, by name.
    """

    history: list[dict[str, float]] = field(default_factory=list)
    best_weights: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def best_epoch(self) -> int:
        """The first epoch with the highest validation F1; 0 before any."""
        scores = [epoch["validation_f1"] for epoch in self.history]
        return scores.index(max(scores)) + 1 if scores else 0


@contextlib.contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs, and refuse one that has somebody else's files."""
    with locked_folder(folder):
        drafts = [p for name in _OWN_FILES for p in folder.glob(f".{name}.*.tmp")]
        names = {path.name for path in folder.iterdir() if path not in drafts}
        if names and not names & {CHECKPOINT, MANIFEST}:
            raise BionerError("the folder holds other files; name a new or empty one", folder)
        for draft in drafts:  # of a run that was killed while it wrote
            draft.unlink()
        yield


def stored_settings(folder: Path) -> tuple[ModelConfig, TrainConfig] | None:
    """The settings that the run in `folder` began with, if that has finished an epoch.

    They are the recipe's as it was then, before `--frozen-vectors` changed them.
    """
    if (path := folder / MANIFEST).is_file():
        record = read_manifest(folder)
        key = "provenance"
    else:
        path, key = folder / CHECKPOINT, "identity"
        record, _ = _read_checkpoint(folder)
        if not record["history"]:
            return None
    with reading(path, _REMEDY):
        identity = record[key]
        shape, config = ModelConfig(**identity["model"]), TrainConfig(**identity["train"])
    return replace(shape, frozen_words=False) if identity.get("frozen_vectors") else shape, config


def check_same_run(stored: Mapping[str, Any], wanted: Mapping[str, Any], folder: Path) -> None:
    """Refuse a folder that holds another run, and name the differences.

    Args:
        stored: the `Job.identity` of the folder's run.
        wanted: that of the run that was asked for.
        folder: for the message.
    """
    changed = []
    for key, value in wanted.items():
        if key in _SETTINGS:
            was = asdict(_SETTINGS[key]) | stored.get(key, {})
            changed += [f"{k} {was[k]}, not {v}" for k, v in value.items() if was[k] != v]
        elif stored.get(key) != value:
            changed.append(f"different {key}")
    if changed:
        raise BionerError(
            f"the folder holds another run ({'; '.join(changed)}); "
            "repeat that run's options, or name a new folder",
            folder,
        )


def save_checkpoint(
    folder: Path, identity: Mapping[str, Any], progress: Progress, state: Mapping[str, Any]
) -> None:
    """Store a run whole, in place of its last checkpoint.

    Args:
        folder: the run's.
        identity: its `Job.identity`.
        progress: what it has done.
        state: every variable that training changes, by name.
    """
    record = {"format_version": FORMAT_VERSION, "identity": identity, "history": progress.history}
    arrays = {"record": np.array(json.dumps(record))}
    arrays |= {name: variable.numpy() for name, variable in state.items()}
    arrays |= {f"best/{name}": weight for name, weight in progress.best_weights.items()}
    write_arrays(folder / CHECKPOINT, arrays)


def restore_checkpoint(
    folder: Path, identity: Mapping[str, Any], state: Mapping[str, Any]
) -> Progress:
    """Go back to the last finished epoch, if there is one, and return the progress until then.

    Args:
        folder: the run's.
        identity: its `Job.identity`. A checkpoint of another run is refused.
        state: the variables that get the stored values, by name.
    """
    record, arrays = _read_checkpoint(folder)
    if not record["history"]:  # Nothing is lost, so a corrected command may take the folder.
        return Progress()
    check_same_run(record["identity"], identity, folder)
    with reading(folder / CHECKPOINT, _REMEDY):
        for name, variable in state.items():
            variable.assign(arrays[name])
        names = (name.removeprefix("weights/") for name in state if name.startswith("weights/"))
        best = {name: arrays[f"best/{name}"] for name in names}
    return Progress(record["history"], best)


def _read_checkpoint(folder: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not (folder / CHECKPOINT).is_file():
        return {"history": []}, {}
    with reading(folder / CHECKPOINT, _REMEDY) as path:
        arrays = read_arrays(path)
        record = json.loads(arrays.pop("record").item())
        check_version(record["format_version"], FORMAT_VERSION, path)
        record, arrays = migrations.checkpoint(record, arrays)
        return {"identity": record["identity"], "history": record["history"]}, arrays
