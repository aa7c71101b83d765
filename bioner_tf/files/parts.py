"""A model's later stages on disk: their names in a manifest, and their files beside it.

A model folder and an export store them alike.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bioner_tf.core.errors import BionerError
from bioner_tf.core.stage_names import in_order
from bioner_tf.files.drafts import flush_to_disk
from bioner_tf.files.output import atomic_path
from bioner_tf.files.stored import MODEL_FILES, reading

# No separator and no leading dot, so that no name in a manifest leads out of its folder. No
# capitals, so that two names stay two files on every file system.
_PART_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,99}")


def write_parts(stages: Iterable[str], parts: Mapping[str, bytes], folder: Path) -> dict[str, Any]:
    """Write each part as a file, and return the fields that the manifest must have.

    Args:
        stages: the names of those that the model runs by default.
        parts: the name and content of each file.
        folder: where the manifest will be.
    """
    checksums = {name: hashlib.sha256(parts[name]).hexdigest() for name in _checked(parts)}
    fields = {"stages": in_order(stages), "parts": checksums}
    for name, content in parts.items():
        with atomic_path(folder / name) as draft, draft.open("wb") as file:
            file.write(content)
            flush_to_disk(file)
    return fields


def read_parts(manifest: Mapping[str, Any], path: Path) -> tuple[tuple[str, ...], dict[str, bytes]]:
    """The stages and the parts that `write_parts` stored. A changed part is refused.

    Args:
        manifest: in today's format.
        path: the file that it was read from.
    """
    with reading(path):
        checksums = {name: manifest["parts"][name] for name in _checked(manifest["parts"])}
        stages = stages_in(manifest, path)
    parts = {}
    for name, checksum in checksums.items():
        with reading(path.with_name(name), "copy the model again, or make it anew") as file:
            parts[name] = file.read_bytes()
            if hashlib.sha256(parts[name]).hexdigest() != checksum:
                raise ValueError(f"it was changed, or belongs to another model than {path.name}")
    return stages, parts


def stages_in(manifest: Mapping[str, Any], path: Path) -> tuple[str, ...]:
    """The stages that a manifest names, which its owner may have edited.

    Args:
        manifest: in today's format.
        path: the file that it was read from.
    """
    try:
        return in_order(manifest["stages"])
    except BionerError as error:
        raise BionerError(str(error), path) from None


def model_files(manifest: bytes, path: Path) -> list[str]:
    """The names of all of a model's files, for copying it without opening it.

    Args:
        manifest: the content of its `model.json`, of any version.
        path: that file, for an error.
    """
    with reading(path):
        return [*MODEL_FILES, *_checked(json.loads(manifest).get("parts", ()))]


def _checked(names: Iterable[str]) -> list[str]:
    for name in (names := sorted(names)):
        if not _PART_NAME.fullmatch(name) or name in MODEL_FILES:
            raise ValueError(f"{name!r:.60} is no name for a part of a model")
    return names
