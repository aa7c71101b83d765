"""The output folder while training runs: one writer, one run, and its full state."""

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np

from bioner_tf.core.config import ModelConfig, TrainConfig
from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import locked_folder
from bioner_tf.files.stored import (
    MANIFEST,
    MODEL_FILES,
    check_version,
    reading,
)
from bioner_tf.model.folder import read_arrays, write_arrays

FORMAT_VERSION = 1
CHECKPOINT = "checkpoint.npz"
_OWN_FILES = (CHECKPOINT, *MODEL_FILES)
_DEFAULTS: dict[str, ModelConfig | TrainConfig] = {"model": ModelConfig(), "train": TrainConfig()}


@dataclass
class Progress:
    """What a run has done, beside its variables."""

    history: list[dict[str, float]] = field(default_factory=list)
    best_weights: list[np.ndarray] = field(default_factory=list)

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


def check_same_run(stored: Mapping[str, Any], wanted: Mapping[str, Any], folder: Path) -> None:
    changed = []
    for key, value in wanted.items():
        if key in _DEFAULTS:
            # A setting that a run does not name is newer than it, and its default changes nothing.
            was = asdict(_DEFAULTS[key]) | stored.get(key, {})
            if key == "model" and "frozen_words" not in stored.get(key, {}):
                was["frozen_words"] = was["pretrained_words"]
            changed += [f"{k} {was[k]}, not {v}" for k, v in value.items() if was[k] != v]
        elif stored.get(key) != value:
            changed.append(f"different {key}")
    if changed:
        raise BionerError(
            f"the folder holds another run ({'; '.join(changed)}); "
            "repeat that run's options and --recipe, or name a new folder",
            folder,
        )


def save_checkpoint(
    folder: Path, identity: Mapping[str, Any], progress: Progress, state: Sequence[keras.Variable]
) -> None:
    record = {"format_version": FORMAT_VERSION, "identity": identity, "history": progress.history}
    arrays = {"record": np.array(json.dumps(record))}
    arrays |= {f"state.{i}": variable.numpy() for i, variable in enumerate(state)}
    arrays |= {f"best.{i}": weight for i, weight in enumerate(progress.best_weights)}
    write_arrays(folder / CHECKPOINT, arrays)


def restore_checkpoint(
    folder: Path, identity: Mapping[str, Any], state: Sequence[keras.Variable]
) -> Progress:
    """Put the last finished epoch's values into `state`, if there is one."""
    if not (folder / CHECKPOINT).exists():
        return Progress()
    with reading(folder / CHECKPOINT, "delete it to train from the start") as path:
        arrays = read_arrays(path)
        record = json.loads(arrays["record"].item())
        check_version(record["format_version"], FORMAT_VERSION, path)
        if not record["history"]:  # Nothing is lost, so a corrected command may take the folder.
            return Progress()
        check_same_run(record["identity"], identity, folder)
        for i, variable in enumerate(state):
            variable.assign(arrays[f"state.{i}"])
        count = sum(name.startswith("best.") for name in arrays)
        return Progress(record["history"], [arrays[f"best.{i}"] for i in range(count)])
