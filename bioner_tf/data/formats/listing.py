"""The files that the inputs of a command stand for."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats import brat
from bioner_tf.data.formats.catalogue import READABLE, SUFFIXES, split_name
from bioner_tf.data.formats.records import Origin

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"


def input_files(
    inputs: Iterable[StrPath],
    format: str | None = None,
    is_ignored: Callable[[Path], bool] = lambda _: False,
) -> list[str]:
    """A folder stands for the files below it. A brat pair is listed once, by its `.ann` file.

    Files of an unknown suffix are skipped with a warning, unless `is_ignored` expects them.
    """
    names: list[str] = []
    pairs: set[str] = set()
    for given in map(str, inputs):
        if given != STANDARD_STREAM and not Path(given).exists():
            raise BionerError(os.strerror(errno.ENOENT), given)
        is_folder = given != STANDARD_STREAM and Path(given).is_dir()
        for name in _readable_files(Path(given), format, is_ignored) if is_folder else [given]:
            if format in (None, "brat") and (annotations := brat.partner(name, ".ann")):
                if annotations not in pairs:
                    names.append(annotations)
                pairs.add(annotations)
            else:
                names.append(name)
    return names


def refuse_own_input(output: Path, inputs: Iterable[StrPath]) -> None:
    if not output.is_file():
        return
    target = output.resolve()
    for given in map(str, inputs):
        if given == STANDARD_STREAM:
            given = "/dev/stdin"  # It leads to the file, if the shell opened one.
        pair = filter(None, (brat.partner(given, suffix) for suffix in (".txt", ".ann")))
        files = paths_below(Path(given)) if Path(given).is_dir() else [given, *pair]
        if any(Path(file).resolve() == target for file in files):
            raise BionerError("is one of the inputs; choose another name for the output", output)


def _readable_files(
    folder: Path, format: str | None, is_ignored: Callable[[Path], bool]
) -> list[str]:
    names, skipped = [], []
    for path in paths_below(folder):
        if path.is_dir():
            warn_if_closed(path)
            continue
        suffix = split_name(path.name)[1]
        if format == "brat":
            wanted = suffix in (".txt", ".ann")
        else:
            wanted = format is not None or SUFFIXES.get(suffix) in READABLE
        if wanted:
            names.append(str(path))
        elif suffix != ".conf" and not is_ignored(path):  # .conf is brat's settings
            skipped.append(path.name)
    if not names:
        raise BionerError("no file here has a known suffix; name files, or give --format", folder)
    if skipped:
        Origin(str(folder)).warn(
            f"skipped {len(skipped)} of its files for their suffix, first {skipped[0]!r}; "
            "name a file to read it"
        )
    return names


def paths_below(folder: Path, entered: set[Path] | None = None) -> Iterator[Path]:
    """Files and folders in name order, but no hidden ones. Links lead into no folder twice."""
    entered = entered or {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in entered:
            entered.add(path.resolve())
            yield path
            if may_enter(path):
                yield from paths_below(path, entered)


def warn_if_closed(folder: Path) -> None:
    if not may_enter(folder):
        Origin(str(folder)).warn("skipped, since you may not read this folder")


def may_enter(folder: Path) -> bool:
    return os.access(folder, os.R_OK | os.X_OK)
