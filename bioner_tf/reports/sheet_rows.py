"""Adds rows to a sheet that XlsxWriter has laid out, several times as fast as it writes cells."""

import itertools
import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import Any
from xml.sax.saxutils import escape

from bioner_tf.data.formats.tables.xlsx import CHARACTERS_A_CELL

_ROWS_A_CHUNK = 500
_END_OF_ROWS = b"</sheetData>"
_LAST_ROW = re.compile(rb'(?<=<dimension ref="A1:[A-Z])1')
# Excel spells a control character as _x001B_, so a text that looks like that is escaped too.
_NEEDS_CODE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def with_rows(sheet: bytes, rows: Iterable[Iterable[Any]], count: int) -> Iterator[bytes]:
    """A sheet's XML, in pieces, with rows below its header. Their text is never a formula.

    Args:
        sheet: the XML of a sheet that has only a header, of 2 to 26 columns.
        rows: of text, numbers and None.
        count: how many rows there are.
    """
    head, tail = sheet.split(_END_OF_ROWS)
    yield _LAST_ROW.sub(b"%d" % (count + 1), head)
    lines = itertools.starmap(_row, enumerate(rows, 2))
    for chunk in itertools.batched(lines, _ROWS_A_CHUNK, strict=False):
        yield "".join(chunk).encode()
    yield _END_OF_ROWS + tail


def fitting(text: str) -> str:
    """The `text` without halves of characters, and cut short if a cell cannot hold it."""
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= CHARACTERS_A_CELL else f"{text[: CHARACTERS_A_CELL - 1]}…"


def _row(number: int, cells: Iterable[Any]) -> str:
    row = str(number)
    written = [
        f'<c r="{column}{row}" t="inlineStr"><is><t xml:space="preserve">{_text(cell)}</t></is></c>'
        if isinstance(cell, str)
        else f'<c r="{column}{row}"><v>{cell}</v></c>'
        for column, cell in zip(ascii_uppercase, cells, strict=False)
        if cell is not None
    ]
    return f'<row r="{row}">{"".join(written)}</row>'


def _text(text: str) -> str:
    if "_x" in text or len(text) > CHARACTERS_A_CELL or not text.isprintable():
        text = _NEEDS_CODE.sub(lambda found: f"_x{ord(found[0]):04X}_", fitting(text))
    return escape(text) if "<" in text or ">" in text or "&" in text else text
