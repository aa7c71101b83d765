"""The building blocks of a page, as HTML. Arguments are plain text unless they say otherwise."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from bioner_tf.core.highlight import Palette


class Column(NamedTuple):
    """A column of a `table`.

    Args:
        name: its heading.
        numeric: whether it holds numbers, which stand to the right.
    """

    name: str
    numeric: bool = False


def heading(title: str, subtitle: str = "") -> str:
    """The top of a page.

    Args:
        title: what the page is.
        subtitle: a line below it, such as what it was made from.
    """
    below = f"<p>{escape(subtitle)}</p>" if subtitle else ""
    return f"<header><h1>{escape(title)}</h1>{below}</header>\n"


def figures(values: Mapping[str, int | str]) -> str:
    """A row of headline figures.

    Args:
        values: each figure by its caption.
    """
    cards = "".join(
        f"<div><dt>{escape(caption)}</dt>"
        f"<dd>{escape(value) if isinstance(value, str) else f'{value:,}'}</dd></div>"
        for caption, value in values.items()
    )
    return f'<dl class="figures">{cards}</dl>\n'


def legend(counts: Mapping[str, int], palette: Palette | None = None) -> str:
    """A button for each entity type, in its colour. A page has one legend at most.

    While any is pressed, marks of other types are plain text, and an element with
    `data-types='["Gene"]'` is hidden unless one of its types is pressed.

    Args:
        counts: the number to show beside each type.
        palette: the page's. By default, that of these types.
    """
    palette = palette or Palette(counts)
    buttons = "".join(
        f'<button type="button" aria-pressed="false" value="{escape(label)}" '
        f'style="--hue:{palette.colour(label).hue}">{escape(label)} <span>{count:,}</span></button>'
        for label, count in counts.items()
    )
    return f'<div id="legend" role="group" aria-label="Show only these types">{buttons}</div>\n'


def type_chip(label: str, palette: Palette) -> str:
    """An entity type's name on its colour.

    Args:
        label: the type.
        palette: the page's.
    """
    return f'<span class="type" style="--hue:{palette.colour(label).hue}">{escape(label)}</span>'


def table(columns: Sequence[Column], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """A table, in pieces. On a phone each row becomes a card, so that no word has to break.

    Args:
        columns: from left to right.
        rows: a cell of HTML for each column.
    """
    kinds = [' class="number"' * column.numeric for column in columns]
    names = [escape(column.name) for column in columns]
    head = "".join(f"<th{kind}>{name}</th>" for kind, name in zip(kinds, names, strict=True))
    yield f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n"
    for row in rows:
        cells = (
            f'<td{kind} data-column="{name}">{cell}</td>'
            for kind, name, cell in zip(kinds, names, row, strict=True)
        )
        yield f"<tr>{''.join(cells)}</tr>\n"
    yield "</tbody>\n</table>\n"
