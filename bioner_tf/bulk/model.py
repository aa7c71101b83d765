"""The model that a job tags with, and its lexicon.

The main process only takes their checksums, which needs no TensorFlow. Receipts record these, so
that a change of either shows. Each worker loads the model once.
"""

import contextlib
import dataclasses
import functools
import hashlib
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Self

from bioner_tf.bulk import storage
from bioner_tf.core.errors import BionerError
from bioner_tf.core.runtime import claim_tensorflow, start_tensorflow
from bioner_tf.files.outline import read_outline
from bioner_tf.files.parts import model_files
from bioner_tf.files.stored import (
    BUNDLED_MODELS,
    MANIFEST,
    MODEL_FILES,
    NOT_A_MODEL,
    bundled_name,
    model_folder,
)
from bioner_tf.lexicon.folder import FILE as LEXICON_FILE
from bioner_tf.lexicon.learnt import PART as LEARNT_NAMES
from bioner_tf.stages.plan import Names, Plan

if TYPE_CHECKING:
    from bioner_tf import Tagger

_LOADING = threading.Lock()


@dataclass(frozen=True)
class StoredModel:
    """What a worker needs to find the job's model, and to check that it is the same one.

    Args:
        location: an absolute path, a URL, or a bundled model's name. A name stands for the copy
            that is installed on the worker's own machine.
        sha256: the checksum of the model's files. Its manifest holds those of its parts.
        labels: the types of entity that it finds.
        plan: the stages to run, with the lexicon's version.
        skipped: the model's stages that do not run.
        lexicon_url: where each worker downloads the lexicon, if that is no local folder.
    """

    location: str
    sha256: str
    labels: tuple[str, ...]
    plan: Plan
    skipped: tuple[str, ...]
    lexicon_url: str | None

    @classmethod
    def find(cls, model: str | None, skip: Names = (), lexicon: str | None = None) -> Self:
        """Take the checksums of a model and its lexicon.

        Args:
            model: a folder, a URL or a bundled model's name. None is the default model.
            skip: the stages to leave out.
            lexicon: a folder or a URL. None is the one in this machine's cache, if there is one.
        """
        if model is None or storage.is_local(model):
            local = model_folder(model)
            location = bundled_name(local) or storage.locate(str(local))
        else:
            location = storage.locate(model)
        checksum = _checksum(folder := _folder(location))
        labels, stages = read_outline(folder, storage.open_file)
        url = storage.locate(lexicon) if lexicon and not storage.is_local(lexicon) else None
        with _downloaded(url, [LEXICON_FILE]) as copy:
            plan = Plan.of(stages, skip, copy or lexicon)
            if plan.lexicon:
                learnt = _read(folder, LEARNT_NAMES) if LEARNT_NAMES in _files(folder) else None
                version = plan.open_link(learnt, labels).lexicon_version
                plan = Plan(plan.stages, None if url else plan.lexicon, version)
        skipped = tuple(name for name in stages if name not in plan.stages)
        return cls(location, checksum, labels, plan, skipped, url)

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


def _read(folder: str, name: str) -> bytes:
    with _open(folder, name) as file:
        return file.read()


def _open(folder: str, name: str) -> IO[bytes]:
    if not storage.describe(f"{folder}/{name}"):
        raise BionerError(f"no {name} here; copy the whole folder", folder)
    return storage.open_file(f"{folder}/{name}")


def _files(folder: str) -> list[str]:
    return model_files(_read(folder, MANIFEST), Path(folder, MANIFEST))


@contextlib.contextmanager
def _downloaded(url: str | None, names: Iterable[str]) -> Iterator[Path | None]:
    """A temporary copy of some files of the folder at `url`, or None if there is no `url`."""
    if url is None:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="bioner-") as download:
        for name in names:
            with _open(url, name) as source, Path(download, name).open("wb") as copy:
                shutil.copyfileobj(source, copy)
        yield Path(download)


@functools.lru_cache(maxsize=1)
def _load(model: StoredModel) -> Tagger:
    start_tensorflow()
    from bioner_tf import Tagger
    from bioner_tf.model.folder import load_model
    from bioner_tf.stages.chain import Chain

    claim_tensorflow()
    folder = _folder(model.location)
    with (
        _downloaded(None if storage.is_local(folder) else folder, _files(folder)) as copy,
        _downloaded(model.lexicon_url, [LEXICON_FILE]) as lexicon,
    ):
        # An open lexicon stays mapped after its file is deleted.
        plan = dataclasses.replace(model.plan, lexicon=lexicon or model.plan.lexicon)
        tagger = Tagger(Chain.of(load_model(copy or Path(folder)), plan))
    if _checksum(folder) != model.sha256:
        raise BionerError(
            "a worker found another model than the job started with; "
            "give every machine the same one, and run it again",
            model.location,
        )
    return tagger
