"""The files below a folder, and those that a pattern matches.

In a pattern, `*`, `?` and `[abc]` stay within one name, and `**` crosses any number of folders, or
none. No wildcard matches a hidden name.
"""

import glob
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

_WILDCARD = re.compile(r"[*?[]")
# To `glob`, a `**` within a name, as in `**.xml`, is no more than `*`.
_CROSSING_WITHIN_NAME = re.compile(r"(?<=[^/])\*\*|\*\*(?=[^/])")


def paths_below(folder: Path, entered: set[Path] | None = None) -> Iterator[Path]:
    """The files and folders at any depth, in name order, but no hidden ones.

    Links are followed, but into no folder twice, so a loop of links ends.

    Args:
        folder: where to start.
        entered: the real paths of folders not to enter again. It grows with the search.
    """
    entered = set() if entered is None else entered
    entered.add(folder.resolve())
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        path = folder / entry.name
        if not (path.is_dir() if entry.is_symlink() else entry.is_dir()):
            yield path
        elif path.resolve() not in entered:
            yield path
            if may_enter(path):
                yield from paths_below(path, entered)


def may_enter(folder: Path) -> bool:
    """Whether this user may list a folder and open its files.

    Args:
        folder: the folder.
    """
    return os.access(folder, os.R_OK | os.X_OK)


def fixed_start(pattern: str) -> str:
    """The part before the first wildcard. For a plain name, that is all of it.

    Args:
        pattern: a path or a URL.
    """
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def as_regex(pattern: str) -> re.Pattern[str]:
    """An expression whose `match` accepts just the paths that a pattern stands for.

    Args:
        pattern: a path or a URL, with wildcards.
    """
    first, *others = _CROSSING_WITHIN_NAME.split(pattern)
    spellings = (
        first + "".join(stars + other for stars, other in zip(choice, others, strict=True))
        for choice in itertools.product(("*", "*/**/*"), repeat=len(others))
    )
    return re.compile("|".join(glob.translate(each, recursive=True) for each in spellings))


def local_matches(pattern: str) -> list[Path]:
    """The files and folders that a pattern matches, in name order.

    A folder that may hold matches but cannot be searched is listed too, for the caller to report.

    Args:
        pattern: a local path with wildcards.
    """
    parts = Path(pattern).parts
    found, closed = [Path()], []
    for index, part in enumerate(parts):
        folders = [path for path in found if path.is_dir()]
        closed += [path for path in folders if not os.access(path, os.X_OK)]
        if fixed_start(part) == part:
            found = [path / part for path in folders if os.path.lexists(path / part)]
            continue
        closed += [path for path in folders if not may_enter(path)]
        folders = list(filter(may_enter, folders))
        if "**" in part:  # `glob` itself would follow a loop of links for hours.
            rest = as_regex("/".join(parts[index:]))
            found = [path for top in folders for path in _matches_below(top, rest)]
            break
        found = [top / name for top in folders for name in glob.glob(part, root_dir=top)]  # noqa: PTH207
    if pattern.endswith("/"):
        found = [path for path in found if path.is_dir()]
    return sorted({*found, *closed}, key=lambda path: path.parts)


def _matches_below(top: Path, pattern: re.Pattern[str]) -> Iterator[Path]:
    depth = len(top.parts)
    for path in paths_below(top):
        if pattern.match("/".join(path.parts[depth:])) or (path.is_dir() and not may_enter(path)):
            yield path
