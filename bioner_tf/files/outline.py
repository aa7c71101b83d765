"""What a stored model finds, read without its weights and without TensorFlow."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from bioner_tf.files import migrations
from bioner_tf.files.parts import stages_in
from bioner_tf.files.stored import MANIFEST, VOCABULARY, reading


class Outline(NamedTuple):
    """A model's labels and later stages.

    Args:
        labels: the types of entity that it finds.
        stages: those that follow the entities by default.
    """

    labels: tuple[str, ...]
    stages: tuple[str, ...]


def read_outline(folder: str | Path, open_file: Callable[[str], IO[bytes]] = io.FileIO) -> Outline:
    """Read a model's outline. Its checksums are left for whoever opens the model.

    Args:
        folder: the model's.
        open_file: opens a file in it, if it is not a local folder.
    """
    with reading(Path(folder, MANIFEST)) as path, open_file(f"{folder}/{MANIFEST}") as file:
        stored = file.read()
        stages = stages_in(migrations.model_manifest(json.loads(stored), stored), path)
    with reading(Path(folder, VOCABULARY)), open_file(f"{folder}/{VOCABULARY}") as file:
        return Outline(tuple(map(str, json.loads(file.read())["labels"])), stages)
