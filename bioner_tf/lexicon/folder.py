"""Where a lexicon is, and its one file: a line of JSON, then sections that are used in place.

One file can be replaced in one step, so a reader meets the old lexicon or the new one, whole.
"""

import contextlib
import hashlib
import json
import mmap
import os
import zlib
from collections.abc import Buffer, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from bioner_tf.core.errors import BionerError
from bioner_tf.files.output import open_output
from bioner_tf.files.places import cache_folder
from bioner_tf.files.stored import check_version, reading

FILE = "lexicon.bin"
# Raise it when the sections change, or the keys that `spelling.py` makes.
FORMAT_VERSION = 1
_REMEDY = "run `bioner lexicon` again"
_LONGEST_HEADER = 1 << 24
_ALIGNMENT = 8
_CHECKSUM_BYTES = 4
_CHUNK = 1 << 18


def default_folder() -> Path:
    """Where `bioner lexicon` builds, and where tagging looks, unless they are told otherwise."""
    return cache_folder() / "lexicon"


def locate(folder: str | os.PathLike[str] | None) -> Path | None:
    """The folder of the lexicon to use, or None if the user has none.

    Args:
        folder: the one that the user named, which must hold a lexicon. None is the cache's.
    """
    if folder is None:
        return default_folder() if (default_folder() / FILE).exists() else None
    if not Path(folder, FILE).exists():
        raise BionerError(
            "no finished lexicon here; build it with `bioner lexicon --output`", folder
        )
    return Path(folder)


def version_of(folder: str | os.PathLike[str]) -> str:
    """A digest of a lexicon's content. A damaged lexicon is refused.

    Args:
        folder: from `locate`.
    """
    with _checked(Path(folder)) as (header, _):
        return str(header["version"])


def labels_in(folder: Path) -> list[str]:
    """The types that a folder's lexicon has names for, or none if it has no sound lexicon."""
    with contextlib.suppress(BionerError, PermissionError), _checked(folder) as (header, _):
        return list(header["labels"])
    return []


def write_sections(folder: Path, about: Mapping[str, Any], sections: Mapping[str, Buffer]) -> None:
    """Write a lexicon's file, whole or not at all.

    Args:
        folder: the lexicon's.
        about: what the header says besides the versions and sizes.
        sections: each by its name.
    """
    views = {name: memoryview(section).cast("B") for name, section in sections.items()}
    digest = hashlib.sha256(json.dumps(about["labels"]).encode())
    for view in views.values():
        digest.update(view)
    header = {
        "format_version": FORMAT_VERSION,
        "version": digest.hexdigest()[:16],
        **about,
        "sections": {name: len(view) for name, view in views.items()},
    }
    checksum = 0
    with open_output(folder / FILE) as file:
        for piece in (memoryview(json.dumps(header).encode() + b"\n"), *views.values()):
            for data in (piece, memoryview(bytes(-len(piece) % _ALIGNMENT))):
                file.write(data)
                checksum = zlib.crc32(data, checksum)
        file.write(checksum.to_bytes(_CHECKSUM_BYTES))


def read_sections(folder: Path) -> tuple[dict[str, Any], dict[str, memoryview]]:
    """A lexicon's header and its sections, which are mapped, so that processes share them.

    Args:
        folder: the lexicon's.
    """
    with _checked(folder) as (header, file):
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        sections, end = {}, file.tell()
        for name, size in header["sections"].items():
            start = end + -end % _ALIGNMENT
            sections[name] = content[start : (end := start + size)]
        return header, sections


@contextlib.contextmanager
def _checked(folder: Path) -> Iterator[tuple[dict[str, Any], IO[bytes]]]:
    """The header, and the file just after it. All is checked: a damaged trie can crash Python."""
    with reading(folder / FILE, _REMEDY) as path, path.open("rb") as file:
        header = json.loads(line := file.readline(_LONGEST_HEADER))
        check_version(header["format_version"], FORMAT_VERSION, path)
        checksum, left = zlib.crc32(line), os.fstat(file.fileno()).st_size - len(line)
        while chunk := file.read(max(0, min(_CHUNK, left - _CHECKSUM_BYTES))):
            checksum, left = zlib.crc32(chunk, checksum), left - len(chunk)
        if file.read() != checksum.to_bytes(_CHECKSUM_BYTES):
            raise ValueError("it is cut off or was changed")
        file.seek(len(line))
        yield header, file
