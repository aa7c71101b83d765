"""Refuse a small workbook that would fill the memory, before any sheet is loaded.

A sheet is loaded as a full rectangle of cells, each with its own copy of its text. So a workbook
can be too large in three ways: by its XML, by one far-off cell, or by one long text in many cells.
"""

import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from typing import IO

from bioner_tf.core.errors import BionerError
from bioner_tf.data.formats.common.streams import MAX_UNPACKED_BYTES

MAX_CELLS = 20_000_000
_CHUNK = 1 << 20
_SHARED_STRING_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_SHARED_STRING_USE = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
# Cells that only have a style end in "/>", and are not loaded.
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>""")
# A fault that calamine can name is left to the reader. Some systems take no limit on memory.
_TRIAL = """
import contextlib, resource, sys
from python_calamine import CalamineError, CalamineWorkbook
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
with contextlib.suppress(ValueError):
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
with contextlib.suppress(CalamineError):
    CalamineWorkbook.from_filelike(sys.stdin.buffer)
"""


def refuse_oversized(stream: IO[bytes], name: str) -> None:
    """Raise a BionerError if a workbook is past a limit.

    Args:
        stream: the file's bytes. It must be able to seek.
        name: the file's name, for the error.
    """
    if stream.read(2) == b"PK":
        _check_zipped(stream, name)
    else:
        _try_loading(stream, name)


def _try_loading(stream: IO[bytes], name: str) -> None:
    """Load an .xls file in another process first, since calamine aborts when memory runs out."""
    stream.seek(0)
    command = [sys.executable, "-P", "-c", _TRIAL, str(MAX_UNPACKED_BYTES)]
    content = stream.read(MAX_UNPACKED_BYTES)
    if subprocess.run(command, input=content, capture_output=True, check=False).returncode:
        raise BionerError(
            f"unpacks to over {MAX_UNPACKED_BYTES:,} bytes, empty cells included, or is damaged; "
            "save it as CSV",
            name,
        )


def _check_zipped(stream: IO[bytes], name: str) -> None:
    too_large = BionerError(
        f"unpacks to over {MAX_UNPACKED_BYTES:,} bytes, or has a sheet of over {MAX_CELLS:,} "
        "cells, empty ones included; save it as CSV, or split it",
        name,
    )
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise too_large
        lengths = [
            len(string)
            for member in members
            if member.filename.lower().endswith("sharedstrings.xml")
            for piece in _pieces(archive, member, b"si>")
            for string in _SHARED_STRING_END.split(piece)[:-1]
        ]
        for member in (each for each in members if "sheets/" in each.filename.lower()):
            text_size = width = height = 0
            for piece in _pieces(archive, member, b"row>"):
                used = map(int, _SHARED_STRING_USE.findall(piece))
                text_size += sum(lengths[index] for index in used if index < len(lengths))
                if cells := _FILLED_CELL.findall(piece):
                    columns, rows = map(set, zip(*cells, strict=True))
                    width = max(width, *map(_column_number, columns))
                    height = max(height, *map(int, rows))
                if text_size > MAX_UNPACKED_BYTES or width * height > MAX_CELLS:
                    raise too_large


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo, end: bytes) -> Iterator[bytes]:
    """A member's bytes in large pieces, each but the last finishing with `end`."""
    pending: list[bytes] = []
    with archive.open(member) as file:
        while chunk := file.read(_CHUNK):
            before, found, after = chunk.rpartition(end)
            if found:
                yield b"".join([*pending, before, found])
                pending.clear()
            pending.append(after)
    yield b"".join(pending)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
