"""The model that a job tags with.

The main process only takes a checksum of the model's files, which needs no TensorFlow. Receipts
record that checksum, so that a change of model shows. Each worker loads the model once.
"""

import functools
import hashlib
import shutil
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from bioner_tf.bulk import storage
from bioner_tf.core.errors import BionerError
from bioner_tf.files.stored import (
    BUNDLED_MODELS,
    MODEL_FILES,
    NOT_A_MODEL,
    bundled_name,
    model_folder,
)

if TYPE_CHECKING:
    from bioner_tf import Tagger

_LOADING = threading.Lock()


@dataclass(frozen=True)
class StoredModel:
    """What a worker needs to find the job's model, and to check that it is the same one.

    Args:
        location: an absolute path, a URL, or a bundled model's name. A name stands for the copy
            that is installed on the worker's own machine.
        sha256: the checksum of the model's files.
    """

    location: str
    sha256: str

    @classmethod
    def find(cls, model: str | None) -> Self:
        """Take the checksum of a model.

        Args:
            model: a folder, a URL or a bundled model's name. None is the default model.
        """
        if model is None or storage.is_local(model):
            folder = model_folder(model)
            location = bundled_name(folder) or storage.locate(str(folder))
        else:
            location = storage.locate(model)
        return cls(location, _checksum(_folder(location)))

    def tagger(self) -> Tagger:
        """This process's one `Tagger` for the model."""
        with _LOADING:  # A cluster's worker runs many threads.
            return _load(self)


def _folder(location: str) -> str:
    return str(BUNDLED_MODELS.get(location, location))


def _checksum(folder: str) -> str:
    digest = hashlib.sha256()
    for name in MODEL_FILES:
        if not storage.describe(f"{folder}/{name}"):
            raise BionerError(f"no {name} here; {NOT_A_MODEL}", folder)
        with storage.open_file(f"{folder}/{name}") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    return digest.hexdigest()


@functools.lru_cache(maxsize=1)
def _load(model: StoredModel) -> Tagger:
    from bioner_tf import Tagger

    folder = _folder(model.location)
    if storage.is_local(folder):
        tagger = Tagger.load(folder)
    else:
        with tempfile.TemporaryDirectory(prefix="bioner-") as download:
            for name in MODEL_FILES:
                source = storage.open_file(f"{folder}/{name}")
                with source, Path(download, name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            tagger = Tagger.load(download)
    if _checksum(folder) != model.sha256:
        raise BionerError(
            "a worker found another model than the job started with; "
            "give every machine the same one, and run it again",
            model.location,
        )
    return tagger
