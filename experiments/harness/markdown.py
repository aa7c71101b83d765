"""Markdown's tables, lists and marked blocks."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bioner_tf.core.errors import BionerError

BEGIN = "<!-- begin: written by `make table` -->"
END = "<!-- end: written by `make table` -->"


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], words: Sequence[int] = (0,)
) -> str:
    """The columns in `words` are aligned left, and the others, of figures, right."""
    rule = "|".join("---" if column in words else "--:" for column in range(len(header)))
    first, *lines = (f"| {' | '.join(map(str, cells))} |" for cells in (header, *rows))
    return "\n".join([first, f"|{rule}|", *lines])


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def with_block(path: Path, block: str) -> str:
    """The file's text, with `block` in place of what lies between the marks."""
    before, _, rest = path.read_text("utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise BionerError(f"put the lines {BEGIN} and {END} where the table belongs", path)
    return f"{before}{BEGIN}\n\n{block}\n\n{END}{after}"
