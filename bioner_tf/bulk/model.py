"""The job's model: told from others without TensorFlow, and loaded once in each worker."""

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
from bioner_tf.files.stored import BUNDLED, MODEL_FILES, NOT_A_MODEL

if TYPE_CHECKING:
    from bioner_tf import Tagger

_LOADING = threading.Lock()


@dataclass(frozen=True)
class StoredModel:
    folder: str | None  # None is the bundled model, wherever a worker has it installed
    sha256: str

    @classmethod
    def find(cls, folder: str | None) -> Self:
        folder = None if folder is None else storage.locate(folder)
        return cls(folder, _digest(folder))

    def tagger(self) -> Tagger:
        with _LOADING:  # A cluster's worker runs many threads.
            return _load(self)


def _digest(folder: str | None) -> str:
    folder = folder or str(BUNDLED)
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

    if model.folder is None or storage.is_local(model.folder):
        tagger = Tagger.load(model.folder)
    else:
        with tempfile.TemporaryDirectory(prefix="bioner-") as folder:
            for name in MODEL_FILES:
                source = storage.open_file(f"{model.folder}/{name}")
                with source, Path(folder, name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            tagger = Tagger.load(folder)
    if _digest(model.folder) != model.sha256:
        raise BionerError(
            "a worker found another model than the job started with; "
            "give every machine the same one, and run it again",
            model.folder,
        )
    return tagger
