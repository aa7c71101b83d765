"""The files that the inputs of a command stand for."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.catalogue import READABLE, SUFFIXES, split_name
from bioner_tf.data.formats.common.records import Origin
from bioner_tf.data.formats.corpora import brat
from bioner_tf.files.finding import fixed_start, local_matches, may_enter, paths_below

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"
_BRAT_SUFFIXES = (".txt", ".ann")


def input_files(
    inputs: Iterable[StrPath],
    format: str | None = None,
    is_ignored: Callable[[Path], bool] = lambda _: False,
) -> list[str]:
    """List the files to read. A brat pair is listed once, by its `.ann` file.

    Args:
        inputs: files, folders, patterns, or `-` for standard input.
        format: the files' format. Without it, a folder's files of an unknown suffix are skipped
            with a warning.
        is_ignored: says which files of a folder or a pattern are no inputs, such as a job's own.
    """
    names: list[str] = []
    pairs: set[str] = set()
    for given in map(str, inputs):
        for name in _readable_files(given, format, is_ignored):
            if format in (None, "brat") and (annotations := brat.partner(name, ".ann")):
                if annotations not in pairs:
                    names.append(annotations)
                pairs.add(annotations)
            else:
                names.append(name)
    return names


def refuse_own_input(output: Path, inputs: Iterable[StrPath]) -> None:
    """Refuse an output that is one of the inputs, under any name, or lies in an input folder.

    Args:
        output: the file to be written.
        inputs: as for `input_files`.
    """
    if output.is_file():
        target = output.stat()
        if any(os.path.samestat(status, target) for _, _, status in input_statuses(inputs)):
            raise BionerError("is one of the inputs; choose another name for the output", output)


def input_statuses(inputs: Iterable[StrPath]) -> Iterator[tuple[Path, bool, os.stat_result]]:
    """Each file that might be read, whether the user named it, and its status now.

    Args:
        inputs: as for `input_files`.
    """
    for given in map(str, inputs):
        if given == STANDARD_STREAM:
            given = "/dev/stdin"  # It leads to the file, if the shell opened one.
        for path, is_named in _paths(given):
            pair = (brat.partner(str(path), end) for end in _BRAT_SUFFIXES) if is_named else ()
            for each in {path, *map(Path, filter(None, pair))}:
                with contextlib.suppress(OSError):  # Its reader reports that.
                    yield each, is_named and os.path.lexists(given), each.stat()


def has_readable_suffix(path: Path, format: str | None = None) -> bool:
    """Whether a file is read when its folder is an input.

    Args:
        path: the file.
        format: the format that the user gave, if any.
    """
    suffix = split_name(path.name)[1]
    if format == "brat":
        return suffix in _BRAT_SUFFIXES
    return format is not None or SUFFIXES.get(suffix) in READABLE


def _paths(given: str) -> Iterator[tuple[Path, bool]]:
    """Each path once, and whether it is `given` or matches it, rather than lying below it."""
    is_pattern = not os.path.lexists(given) and fixed_start(given) != given
    matches = local_matches(given) if is_pattern else [Path(given)]
    matched = set(matches)
    entered: set[Path] = set()
    for match in matches:
        yield match, True
        if match.is_dir() and may_enter(match) and match.resolve() not in entered:
            yield from ((p, False) for p in paths_below(match, entered) if p not in matched)


def _readable_files(
    given: str, format: str | None, is_ignored: Callable[[Path], bool]
) -> list[str]:
    if given == STANDARD_STREAM or (os.path.lexists(given) and not Path(given).is_dir()):
        return [given]
    if fixed_start(given) == given and not Path(given).exists():
        raise BionerError(os.strerror(errno.ENOENT), given)
    if Path(given).is_dir() and not may_enter(Path(given)):
        raise BionerError(os.strerror(errno.EACCES), given)
    if not (paths := list(_paths(given))):
        raise BionerError("no file matches this name or pattern", given)
    redirections = _fresh_redirections()
    names, skipped = [], []
    for path, is_named in paths:
        if path.is_dir():
            if not may_enter(path):
                Origin(str(path)).warn("skipped, since you may not read this folder")
        elif is_ignored(path) or _is_among(path, redirections):
            continue
        elif is_named or has_readable_suffix(path, format):
            names.append(str(path))
        elif path.suffix.lower() != ".conf":  # brat's settings
            skipped.append(path.name)
    if not names:
        raise BionerError("no file here has a known suffix; name files, or give --format", given)
    if skipped:
        Origin(given).warn(
            f"skipped {len(skipped)} of its files for their suffix, first {skipped[0]!r}; "
            "name a file to read it"
        )
    return names


def _fresh_redirections() -> list[os.stat_result]:
    """The empty files that the shell has just made for our own output, as in `> out.jsonl`."""
    outputs = (path for path in map(Path, ("/dev/stdout", "/dev/stderr")) if path.is_file())
    return [status for status in map(Path.stat, outputs) if not status.st_size]


def _is_among(path: Path, files: list[os.stat_result]) -> bool:
    return any(path.exists() and os.path.samestat(path.stat(), file) for file in files)
