"""A text cut at its entities' borders, and marked up in their colours."""

import html
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from bioner_tf.core.concepts import database_url
from bioner_tf.core.labels import pubmed_label

# The bundled models' labels use the first six. The others are paired with a terminal's bright ones.
_MAIN_COLOURS = ((210, 34), (130, 32), (48, 33), (300, 35), (180, 36), (5, 31))
_SPARE_COLOURS = ((255, 94), (85, 92), (27, 93), (330, 95), (155, 96), (278, 91))
_FIXED_COLOURS = {
    **{"protein": 0, "DNA": 1, "RNA": 2, "cell_type": 3, "cell_line": 4},
    **{"Gene": 0, "Chemical": 1, "Species": 2, "Variant": 3, "CellLine": 4, "Disease": 5},
}

# A caption is drawn by the style and is no part of the text, so that a browser's Find, and
# copying, see the sentence as it was written.
MARK_STYLE = """
.bioner-text { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 1.9 }
.bioner-text mark { background: hsl(var(--hue) 85% 86%); color: #111; padding: .15em 0;
  border-radius: .2em }
.bioner-text mark::after { content: attr(data-caption); font: 600 .65em system-ui, sans-serif }
.bioner-text mark[data-caption]::after { margin: 0 .3em 0 .5em }
.bioner-text mark a { color: inherit; text-decoration: underline dotted }
"""


class Colour(NamedTuple):
    """A label's colour."""

    hue: int  # for pages
    ansi: int  # the nearest that a terminal has


class Palette:
    """The colours of one page or listing. No two of its first twelve labels share one.

    Args:
        labels: those that are known to come. Any other gets its colour when first asked for.
    """

    def __init__(self, labels: Iterable[str] = ()) -> None:
        self._given: dict[str, Colour] = {}
        self._labels = list(dict.fromkeys(labels))
        for label in sorted(self._labels, key=lambda label: (label not in _FIXED_COLOURS, label)):
            self.colour(label)

    def colour(self, label: str) -> Colour:
        """A label's usual colour, or a free one if another label has that.

        Args:
            label: an entity's.
        """
        if label not in self._given:
            usual, taken = label_colour(label), set(self._given.values())
            if len(taken) == len(_MAIN_COLOURS + _SPARE_COLOURS):
                return usual
            choices = (usual, *(Colour(*each) for each in _SPARE_COLOURS + _MAIN_COLOURS))
            self._given[label] = next(each for each in choices if each not in taken)
        return self._given[label]

    def hues(self) -> list[tuple[str, int]]:
        """Each of the known labels with its hue, for a page's script."""
        return [(label, self.colour(label).hue) for label in self._labels]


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
    @property
    def text(self) -> str: ...
    @property
    def ids(self) -> Sequence[str]: ...
    @property
    def name(self) -> str | None: ...


def html_text(text: str, entities: Iterable[Marked], palette: Palette | None = None) -> str:
    """A text as HTML, with its entities marked. The page must include `MARK_STYLE`.

    Args:
        text: the document's.
        entities: those to mark.
        palette: the page's, if it shows more than this text.
    """
    palette = palette or Palette()
    parts = []
    for run, inside, ending in runs(text, entities):
        markup = html.escape(run)
        if inside:
            markup = _mark(markup, inside, ending, palette)
        parts.append(markup)
    return f'<div class="bioner-text">{"".join(parts)}</div>'


def html_link(text: str, address: str | None) -> str:
    """HTML for a link that opens in another tab.

    Args:
        text: HTML.
        address: where it leads. Without one, the text stays as it is.
    """
    if not address:
        return text
    return f'<a href="{html.escape(address)}" target="_blank" rel="noreferrer">{text}</a>'


def _mark(markup: str, inside: Marked, ending: list[Marked], palette: Palette) -> str:
    score = None if inside.score is None else f"{inside.score:.2f}"
    facts = (inside.label, f"{inside.start}–{inside.end}", score, inside.name, *inside.ids)
    attributes = {
        "style": f"--hue:{palette.colour(inside.label).hue}",
        "title": ", ".join(filter(None, facts)),
        "data-type": inside.label,
        "data-caption": ", ".join(map(_caption, ending)),
    }
    written = "".join(f' {key}="{html.escape(each)}"' for key, each in attributes.items() if each)
    address = next(filter(None, map(database_url, inside.ids)), None)
    return f"<mark{written}>{html_link(markup, address)}</mark>"


def _caption(entity: Marked) -> str:
    """The type, and the concept's name if the mention does not already spell it."""
    is_news = entity.name and entity.name.lower() != entity.text.lower()
    return f"{entity.label} · {entity.name}" if is_news else entity.label


def label_colour(label: str) -> Colour:
    """The usual colour of `label`, which is the same in every run."""
    if (place := _FIXED_COLOURS.get(pubmed_label(label))) is not None:
        return Colour(*_MAIN_COLOURS[place])
    checksum = zlib.crc32(label.encode(errors="replace"))
    return Colour(*_SPARE_COLOURS[checksum % len(_SPARE_COLOURS)])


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
