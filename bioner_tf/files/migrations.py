"""What earlier releases stored, brought to today's formats. No other module knows the old ones."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

type Record = dict[str, Any]
type Arrays = dict[str, np.ndarray]

# Settings that a run may be older than, with the values that do what was done then.
_UNNAMED_TRAIN_SETTINGS = {
    "averaged_steps": 0,
    "next_word_weight": 0.0,
    "adapts_case": False,
    "marks_joins": False,
    "tag_rule": "conlleval",
    "reads_layout": False,
}
# Before version 4 a model folder had no checksums. These are the `jnlpba` model's, by the SHA-256
# of its manifest, so that a copy of it is checked as a new folder is.
_KNOWN_CHECKSUMS = {
    "73e9cb98f061b9afa338627f1f3cb8ba61990b9884a89d673add175810432765": {
        "vocabulary": "7cf6af326ae3da8f76bd9eea674ae97da37dcfcceabf222d9bec58d1010e63a0",
        "weights": "bb0782cc6ffc547fb9a81f37adf4ffdf671d1b534221340cb095d05fb083d36e",
    }
}
# What a model folder before version 5, and an export before version 2, leave unsaid.
_NO_LATER_STAGES: Record = {"stages": [], "parts": {}}


def model_manifest(manifest: Record, stored: bytes) -> Record:
    """A `model.json` of any version. `manifest` is parsed from the bytes `stored`."""
    manifest = _NO_LATER_STAGES | manifest
    if manifest["format_version"] >= 4:
        return manifest
    return manifest | {
        "config": _model_config(manifest["config"]),
        "provenance": run_identity(manifest["provenance"]),
        "checksums": _KNOWN_CHECKSUMS.get(hashlib.sha256(stored).hexdigest(), {}),
    }


def export_manifest(manifest: Record) -> Record:
    """An export's `manifest`, its `bioner.json`, of any version."""
    return _NO_LATER_STAGES | manifest


def vocabulary(names: Record) -> Record:
    """The `names` of any version's `vocabulary.json`. 2 added `lower_case`, and 3 `marks_joins`."""
    return {"lower_case": False, "marks_joins": False} | names


def run_identity(identity: Record) -> Record:
    """A run's `identity`, or a result file's config, with the settings that are newer than it."""
    if "train" not in identity:  # A model that was saved without training.
        return identity
    train = _UNNAMED_TRAIN_SETTINGS | identity["train"]
    recipe = "best" if train["averaged_steps"] else "text"
    train.setdefault("recipe", "paper" if train["split_by"] == "sentences" else recipe)
    return identity | {"model": _model_config(identity["model"]), "train": train}


def checkpoint(record: Record, arrays: Arrays) -> tuple[Record, Arrays]:
    """A checkpoint's `record` and `arrays`, of any version. 1 numbered the arrays; 2 names them."""
    if record["format_version"] >= 2:
        return record, arrays
    identity = run_identity(record["identity"])
    weights = _numbered_weights(identity["model"], identity["train"])
    state = [f"weights/{name}" for name in weights] + ["steps", "learning_rate"]
    if identity["train"]["averaged_steps"]:
        state += [f"averages/{name}" for name in weights]
    state += [f"{moment}/{name}" for name in weights for moment in ("first", "second")]
    names = {f"state.{i}": name for i, name in enumerate([*state, "dropout_seed"])}
    names |= {f"best.{i}": f"best/{name}" for i, name in enumerate(weights)}
    return record | {"identity": identity}, {names[key]: array for key, array in arrays.items()}


def bulk_receipt(record: Record) -> Record:
    """A receipt's `record` of any version.

    2 added three options for reading, and `left_out`; 3 added `skip`, `labels` and `lexicon`.
    """
    if record["format_version"] >= 3:
        return record
    options = dict.fromkeys(("encoding", "text_column", "id_column", "labels", "lexicon"))
    return record | {
        "made_from": options | {"skip": []} | record["made_from"],
        "result": {"left_out": []} | record["result"],
    }


def _model_config(config: Mapping[str, Any]) -> Record:
    # Word dropout acted only in training, where it gained nothing.
    kept = {name: value for name, value in config.items() if name != "word_dropout"}
    return {"frozen_words": config["pretrained_words"]} | kept


def _numbered_weights(model: Record, train: Record) -> list[str]:
    def lstm(name: str) -> list[str]:
        parts = ("kernel", "recurrent_kernel", "bias")
        return [f"{name}.{way}.{part}" for way in ("forward", "backward") for part in parts]

    queries = [
        f"next_word.{way}.{p}" for way in ("forward", "backward") for p in ("kernel", "bias")
    ]
    return [
        *([] if model["frozen_words"] else ["word_table"]),
        *(["char_table", *lstm("chars")] if model["characters"] else []),
        *(*lstm("words"), "dense.kernel", "dense.bias"),
        *(["transitions"] if model["crf"] else []),
        *(["next_word.keys", *queries] if train["next_word_weight"] else []),
    ]
