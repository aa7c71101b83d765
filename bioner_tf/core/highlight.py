"""A text cut at its entities' borders, and marked up in their colours."""

import html
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

_COLOURS = ((210, 34), (130, 32), (48, 33), (300, 35), (180, 36), (5, 31))
# The bundled model's labels never share a colour.
_FIXED_COLOURS = {"protein": 0, "DNA": 1, "RNA": 2, "cell_type": 3, "cell_line": 4}

MARK_STYLE = """
.bioner-text { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.9 }
.bioner-text mark { background: hsl(var(--hue) 85% 86%); color: #111; padding: .15em 0;
  border-radius: .2em }
.bioner-text small { font: 600 .65em system-ui, sans-serif; margin: 0 .3em 0 .5em;
  user-select: none }
"""


class Colour(NamedTuple):
    """A label's colour."""

    hue: int  # for pages
    ansi: int  # the nearest that a terminal has


class Marked(Protocol):
    """What highlighting reads of an entity."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def label(self) -> str: ...
    @property
    def score(self) -> float | None: ...
    @property
    def pieces(self) -> Sequence[tuple[int, int]]: ...


def html_text(text: str, entities: Iterable[Marked]) -> str:
    """`text` as HTML, with its `entities` marked. The page must include `MARK_STYLE`."""
    parts = []
    for run, inside, ending in runs(text, entities):
        markup = html.escape(run)
        if inside:
            markup += "".join(f"<small>{html.escape(entity.label)}</small>" for entity in ending)
            score = "" if inside.score is None else f", {inside.score:.2f}"
            hint = html.escape(f"{inside.label}, {inside.start}–{inside.end}{score}")
            hue = label_colour(inside.label).hue
            markup = f'<mark style="--hue:{hue}" title="{hint}">{markup}</mark>'
        parts.append(markup)
    return f'<div class="bioner-text">{"".join(parts)}</div>'


def label_colour(label: str) -> Colour:
    """The colour of `label`, which is the same in every run."""
    checksum = zlib.crc32(label.encode(errors="replace"))
    return Colour(*_COLOURS[_FIXED_COLOURS.get(label, checksum % len(_COLOURS))])


def runs(
    text: str, entities: Iterable[Marked]
) -> Iterator[tuple[str, Marked | None, list[Marked]]]:
    """Cut a text at every border of an entity.

    Each stretch comes with the innermost entity that covers it, and those that end with it.

    Args:
        text: the document's.
        entities: may overlap, or be discontinuous.
    """
    opening: defaultdict[int, list[tuple[int, Marked]]] = defaultdict(list)
    ending: defaultdict[int, list[Marked]] = defaultdict(list)
    borders = {len(text)}
    for entity in sorted(entities, key=lambda entity: -entity.end):
        ending[entity.end].append(entity)
        for start, end in entity.pieces:
            opening[start].append((end, entity))
            borders.update((start, end))
    unclosed: list[tuple[int, Marked]] = []
    start = 0
    for end in sorted(borders - {0}):
        unclosed += opening.get(start, ())
        while unclosed and unclosed[-1][0] <= start:
            unclosed.pop()
        yield text[start:end], unclosed[-1][1] if unclosed else None, ending.get(end, [])
        start = end
