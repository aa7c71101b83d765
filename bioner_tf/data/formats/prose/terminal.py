"""Coloured text for a terminal."""

import os
from collections.abc import Iterable, Iterator

from bioner_tf.core.documents import Document
from bioner_tf.core.highlight import Palette, runs
from bioner_tf.core.printable import printable


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Yield each of the documents under its id. Setting `NO_COLOR` turns colours off."""
    colour = not os.environ.get("NO_COLOR")
    palette = Palette()
    for number, document in enumerate(documents):
        gap = "\n" if number else ""
        text = terminal_text(document, colour, palette).rstrip()
        yield f"{gap}# {printable(document.id)}\n{text}\n"


def terminal_text(document: Document, colour: bool, palette: Palette | None = None) -> str:
    """A document's text, with each entity followed by its label in brackets.

    Args:
        document: with its entities.
        colour: whether to colour the entities. Otherwise they stand in brackets too.
        palette: the listing's, if it shows more than this document.
    """
    palette = palette or Palette()
    parts = []
    for text, inside, ending in runs(document.text, document.entities):
        text = printable(text)
        labels = printable("".join(f"[{entity.label}]" for entity in ending))
        if inside and colour:
            code = palette.colour(inside.label).ansi
            text = f"\x1b[1;{code}m{text}\x1b[22m{labels}\x1b[0m"
        elif inside:
            text = f"[{text}]{labels}"
        parts.append(text)
    return "".join(parts)
