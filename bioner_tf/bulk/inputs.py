"""The job's input files, each with one absolute name and a version."""

import functools
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from bioner_tf.bulk import storage
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import input_files
from bioner_tf.data.formats.corpora import brat
from bioner_tf.files.finding import as_regex, fixed_start


@dataclass(frozen=True)
class Input:
    """A file as it is now.

    Args:
        path: its absolute path or URL.
        size: its bytes, with those of a brat pair's text.
        version: its size and modification time in words, or "" if it is missing.
    """

    path: str
    size: int
    version: str


def find_inputs(
    patterns: Iterable[str], format: str | None, is_output: Callable[[str], bool]
) -> list[Input]:
    """Each file once, however often and in whatever spelling it is named.

    Args:
        patterns: files, folders and patterns, local or at URLs.
        format: the format that the user gave, if any.
        is_output: says whether an absolute path is one of the job's own files.
    """
    paths: list[str] = []
    for pattern in patterns:
        if pattern == "-":
            raise BionerError("standard input cannot be resumed; name files, or use `bioner tag`")
        if storage.is_local(pattern):
            found = _local_files(pattern, format, is_output)
        else:
            found = _remote_files(pattern)
        if not (found := [path for path in found if not is_output(path)]):
            raise BionerError("holds only this job's own output; name the files to tag", pattern)
        paths += found
    return [describe_input(path, format) for path in dict.fromkeys(paths)]


def describe_input(path: str, format: str | None) -> Input:
    """Look at a file. A missing one is left for its worker to refuse, so that the rest goes on.

    Args:
        path: its absolute path or URL.
        format: the format that the user gave, if any.
    """
    parts = [path]
    is_annotation = ".ann" in path.rpartition("/")[2].lower()
    if is_annotation and storage.is_local(path) and format in (None, "brat"):
        parts.append(brat.partner(path, ".txt") or path)
    files = list(filter(None, map(storage.describe, dict.fromkeys(parts))))
    version = ", ".join(f"{f.size_in_bytes} bytes at {f.last_updated_in_seconds}" for f in files)
    return Input(path, sum(file.size_in_bytes for file in files), version)


def _local_files(pattern: str, format: str | None, is_output: Callable[[str], bool]) -> list[str]:
    real_folder = functools.cache(os.path.realpath)

    def absolute(path: str | Path) -> str:
        # A link to a file keeps its own name, since that tells the format.
        folder, name = os.path.split(path)
        return f"{real_folder(folder).rstrip('/')}/{name}"

    names = input_files([pattern], format, lambda path: is_output(absolute(path)))
    for name in names:
        if not os.path.isfile(name) and Path(name).exists():  # noqa: PTH113
            raise BionerError("a pipe or a device cannot be resumed; save it to a file", name)
    return list(map(absolute, names))


def _remote_files(url: str) -> list[str]:
    """Beam lists the candidates, and our rules choose, so a pattern means what it does on disk."""
    pattern = f"{url}*" if url.endswith("/") else url
    start = fixed_start(pattern)
    candidates = storage.match(pattern if start == pattern else f"{start}**")
    matches = as_regex(pattern).match
    # A name that ends in "/" is a bucket's marker for a folder.
    names = [file.path for file in candidates if matches(file.path) and file.path[-1] != "/"]
    if not names:
        raise BionerError("no file matches this name or pattern", url)
    return sorted(names)
