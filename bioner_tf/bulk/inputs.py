"""The files that paths, folders and patterns stand for."""

import glob
import itertools
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bioner_tf.bulk import storage
from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import brat, input_files
from bioner_tf.data.formats.listing import may_enter, paths_below, warn_if_closed

_WILDCARD = re.compile(r"[*?[]")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    path: str
    size: int
    version: str  # changes when the file does


def find_inputs(
    patterns: Iterable[str], format: str | None, is_output: Callable[[str], bool]
) -> list[Input]:
    """Each file once, however often and in whatever spelling it is named."""
    found: dict[str, Input] = {}
    for pattern in patterns:
        paths = [path for path in _expand(pattern, format, is_output) if not is_output(path)]
        if not paths:
            raise BionerError("holds only this job's own output; name the files to tag", pattern)
        found |= {path: _input(path, format) for path in paths if path not in found}
    return list(found.values())


def _expand(pattern: str, format: str | None, is_output: Callable[[str], bool]) -> list[str]:
    if pattern == "-":
        raise BionerError("standard input cannot be resumed; name files, or use `bioner tag`")

    def is_ignored(path: Path) -> bool:
        return is_output(_absolute(path))

    local = storage.is_local(pattern)
    if not (names := _local_matches(pattern, is_ignored) if local else _remote_matches(pattern)):
        raise BionerError("no file matches this name or pattern", pattern)
    if not local:
        return names
    files, faults = [], []
    for name in names:
        try:
            is_dangling = not Path(name).exists()  # for a worker to refuse
            files += [name] if is_dangling else input_files([name], format, is_ignored)
        except BionerError as error:  # One folder of figures must not stop a thousand others.
            faults.append(error)
    if not files:
        raise faults[0]
    for fault in faults:
        logger.warning("skipped %s", fault)
    return [_absolute(Path(name)) for name in files]


def _absolute(path: Path) -> str:
    """A link keeps its own name, since that tells the format."""
    return str(path.parent.resolve() / path.name)


def _local_matches(pattern: str, is_ignored: Callable[[Path], bool]) -> list[str]:
    """The files that match, and the folders that add any. Beam's own matching passes over links."""
    if Path(pattern).exists():
        return [pattern]
    spellings = _spellings(pattern, r"(?<=[^/])\*\*|\*\*(?=[^/])", ("*", "*/**/*"))
    searched: set[Path] = set()
    found = sorted({name for each in spellings for name in _glob(each, searched)})
    folders = {path for path in map(Path, found) if path.is_dir()}
    for folder in sorted(searched | folders):
        warn_if_closed(folder)
    files = set(map(Path, found)) - folders

    def adds_files(folder: Path) -> bool:
        others = (path for path in paths_below(folder) if path not in files)
        return may_enter(folder) and any(path.is_file() and not is_ignored(path) for path in others)

    return [name for name in found if Path(name) in files or adds_files(Path(name))]


def _glob(pattern: str, searched: set[Path]) -> Iterator[str]:
    """`**` must be a whole name. The library's own would follow a loop of links for hours."""
    head, crosses, rest = pattern.partition("**")
    # The library says nothing of a folder that it may not read.
    fixed = _WILDCARD.split(head)[0].rfind("/")
    for slash in (i for i, character in enumerate(head) if character == "/" and i >= fixed):
        searched.update(map(Path, glob.glob(head[: slash + 1])))  # noqa: PTH207
    names = glob.glob(head or "./")  # noqa: PTH207
    if not crosses:
        yield from names
        return
    for top in filter(may_enter, map(Path, names)):
        for folder in filter(Path.is_dir, (top, *paths_below(top))):
            yield from _glob(f"{glob.escape(str(folder))}/{rest.lstrip('/') or '*'}", searched)


def _remote_matches(pattern: str) -> list[str]:
    """Beam's `**/` needs a folder, and its `*` takes hidden files and a bucket's folder markers."""
    spellings = _spellings(pattern, r"(?<=/)\*\*/", ("", "**/"))
    found = sorted({file.path for each in spellings for file in storage.match(each)})
    fixed = _WILDCARD.split(pattern)[0].rindex("/")
    return [name for name in found if "/." not in name[fixed:] and not name.endswith("/")]


def _spellings(pattern: str, wildcard: str, meanings: tuple[str, ...]) -> Iterator[str]:
    """The pattern with each of its wildcards replaced by each meaning."""
    first, *others = re.split(wildcard, pattern)
    for choice in itertools.product(meanings, repeat=len(others)):
        yield first + "".join(map(str.__add__, choice, others, strict=False))


def _input(path: str, format: str | None) -> Input:
    parts = [path]
    if storage.is_local(path):
        if Path(path).exists() and not Path(path).is_file():
            raise BionerError("a pipe or a device cannot be resumed; save it to a file", path)
        if format in (None, "brat") and (text := brat.partner(path, ".txt")):
            parts.append(text)
    # A file that has gone is left for its worker to refuse, so that the rest goes on.
    files = list(filter(None, map(storage.describe, dict.fromkeys(parts))))
    version = ", ".join(f"{f.size_in_bytes} bytes at {f.last_updated_in_seconds}" for f in files)
    return Input(path, sum(file.size_in_bytes for file in files), version)
