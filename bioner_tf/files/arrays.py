"""Named arrays in one `.npz` file, without pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bioner_tf.files.output import open_output


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write the named `arrays` to `path`, whole or not at all."""
    with open_output(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """All the arrays of the file at `path`, by name."""
    with path.open("rb") as file:
        return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
